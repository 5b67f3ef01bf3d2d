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
