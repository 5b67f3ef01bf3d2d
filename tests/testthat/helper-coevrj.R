# A character matrix from one string for each sequence.
sequences <- function(...) {
  do.call(rbind, strsplit(c(...), ""))
}

# The sequences of a DNAbin matrix, as named strings.
as_strings <- function(alignment) {
  toupper(apply(ape::as.character.DNAbin(alignment), 1L, paste, collapse = ""))
}

read_alignment_text <- function(...) {
  read_alignment(withr::local_tempfile(lines = c(...)))
}

unconverged <- function(code) {
  suppressWarnings(code, classes = "coevrs_warning_convergence")
}

# A fit that stops after `iterations`, whatever its state.
short_coevrj <- function(alignment, ..., iterations = 60, seed = 1L) {
  until <- coevrj_until(ess = Inf, iterations = iterations)
  withr::with_seed(seed, unconverged(coevrj(alignment, ..., warm_up = 20, until = until)))
}

coevolved <- withr::with_seed(1L, {
  tree <- ape::rtree(24L, rooted = FALSE, br = function(n) stats::runif(n, 0.06, 0.2))
  list(tree = tree, alignment = coevrj_simulate(tree, 120L, 6L))
})

delayedAssign("coevolved_fit", withr::with_seed(2L, coevrj(coevolved$alignment)))

# A copy of `fit` whose draws hold the given pairs: a list of matrices with two columns.
with_pairs <- function(fit, draws, profile = 33L) {
  fit$kept <- seq_along(draws)
  fit$runs <- fit$runs[1L]
  fit$runs[[1L]]$draws$pairs <- lapply(draws, function(x) if (!is.null(x)) t(cbind(x, profile)))
  fit
}

# An N has a place in its sequence, and a gap has none.
delayedAssign("gappy_fit", short_coevrj(
  sequences(`#a 1` = "GGAAACC", b = "G-N-ACC", c = "CRAAAUG", d = "CAAAAUG"),
  pair_model = "rna"
))

# The likelihood of a kept draw of the first run, computed afresh from what the fit reports.
fresh_log_lik <- function(fit, alignment, draw, ...) {
  spec <- fit$spec
  scalars <- scalar_draws(fit)[draw, 1L, ]
  values <- lapply(spec$parameters, function(parameter) unname(scalars[parameter$variables]))
  values <- split(values, vapply(spec$parameters, `[[`, "", "name"))
  values <- lapply(values, function(x) if (length(x) == 1L) x[[1L]] else x)
  if (!is.null(values$rds)) {
    values <- c(values[names(values) != "rds"], as.list(scalars[c("r", "d", "s")]))
  }
  pairs <- pair_columns(kept_draws(fit, "pairs")[[1L]][[draw]])
  pairs$profile <- profile_names(pairs$profile)
  pair_model <- if (spec$pair_model == "rna") "rna" else "coev"
  rlang::inject(coevrj_loglik(
    alignment, sampled_trees(fit)[[draw]], if (nrow(pairs) > 0L) pairs, !!!values,
    pair_model = pair_model, ...
  ))
}
