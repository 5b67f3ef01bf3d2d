#' When CoevRJ stops
#'
#' [coevrj()] stops when all the tests of convergence pass, or at a limit. With one run, its two
#' halves are compared in the place of independent runs.
#'
#' @param ess The least bulk effective sample size, over all runs together, of any variable that is
#'   sampled. `Inf` runs to the limit, and the result is then judged by the default.
#' @param asdsf The largest average standard deviation of split frequencies between runs, over the
#'   splits that reach 0.1 in some run.
#' @param seconds,iterations The limits: the seconds that this call may take, and the iterations of
#'   each run, warm-up included. One iteration visits every branch and parameter. By default there
#'   is no limit on iterations if `seconds` is given, and one of 100,000 otherwise.
#' @param rhat The largest rank-normalised split R-hat of any variable.
#' @param pair_difference,pair_agreement Of the pairs that some run puts above 0.5, the share
#'   `pair_agreement` must have probabilities within `pair_difference` in all runs.
#' @return A list of class `coevrj_until`.
#' @examples
#' coevrj_until(ess = 1000, asdsf = 0.01)
#' coevrj_until(ess = Inf, seconds = 3600)
#' @export
coevrj_until <- function(ess = 200, asdsf = 0.05, seconds = Inf, iterations = NULL, rhat = 1.05,
                         pair_difference = 0.1, pair_agreement = 0.98) {
  seconds <- check_number(seconds, 0, infinite = TRUE)
  iterations <- iterations %||% if (is.finite(seconds)) Inf else 1e5
  until <- list(
    ess = check_number(ess, 0, infinite = TRUE),
    asdsf = check_number(asdsf, 0, infinite = TRUE),
    seconds = seconds,
    iterations = check_number(iterations, 1, whole = TRUE, infinite = TRUE),
    rhat = check_number(rhat, 1, infinite = TRUE),
    pair_difference = check_number(pair_difference, 0, 1),
    pair_agreement = check_number(pair_agreement, 0, 1)
  )
  structure(until, class = "coevrj_until")
}

#' @export
print.coevrj_until <- function(x, ...) {
  print_settings(x, "CoevRJ stopping rule")
}

# Fewer draws than this from a run say nothing about convergence.
least_draws <- 20L

# The draws of each run that follow the burn-in, as `kept`. All runs keep the same iterations.
with_burn_in <- function(fit) {
  common <- min(vapply(fit$runs, function(run) length(run$draws$iteration), 0L))
  iterations <- fit$runs[[1L]]$draws$iteration[seq_len(common)]
  warm <- which(iterations > max(vapply(fit$runs, `[[`, 0, "warm_up")))
  fit$warmed_up <- length(warm) >= least_draws
  fit$kept <- if (fit$warmed_up) warm else which(seq_len(common) > common / 2)
  if (fit$warmed_up) {
    # A chain that is still drifting has fewer effective draws with its start than without.
    watched <- intersect(c("log_lik", "tree_length", "n_pairs"), fit$variables)
    traces <- scalar_draws(fit)[, , watched, drop = FALSE]
    starts <- 1L + floor(length(warm) * c(0, 0.1, 0.25, 0.5))
    ess <- vapply(starts, function(start) {
      later <- traces[start:length(warm), , , drop = FALSE]
      min(Inf, by_variable(later, posterior::ess_basic), na.rm = TRUE)
    }, 0)
    fit$kept <- warm[starts[[which.max(ess)]]:length(warm)]
  }
  fit$burn_in <- c(0, iterations)[[c(fit$kept, 1L)[[1L]]]]
  fit
}

# posterior warns when it caps the ESS of draws that are better than independent.
by_variable <- function(draws, diagnostic) {
  suppressWarnings(apply(draws, 3L, diagnostic))
}

# Adds the burn-in, the diagnostics and `unmet`, the tests that fail. With `thorough = FALSE`, the
# dearer tests are skipped once one has failed.
judge <- function(fit, thorough = TRUE) {
  fit <- with_burn_in(fit)
  until <- fit$until
  found <- list(ess = NA_real_, rhat = NA_real_, asdsf = NA_real_, pair_agreement = NA_real_)
  unmet <- "warm_up"
  if (fit$warmed_up) {
    draws <- scalar_draws(fit)
    # A variable that never varies has neither diagnostic.
    found$ess <- min(Inf, by_variable(draws, posterior::ess_bulk), na.rm = TRUE)
    unmet <- if (found$ess < if (is.finite(until$ess)) until$ess else coevrj_until()$ess) "ess"
  }
  if (fit$warmed_up && (thorough || is.null(unmet))) {
    found$rhat <- max(1, by_variable(draws, posterior::rhat), na.rm = TRUE)
    found$asdsf <- split_disagreement(fit)
    found$pair_agreement <- pair_agreement(fit)
    unmet <- c(
      unmet,
      if (found$rhat > until$rhat) "rhat",
      if (found$asdsf > until$asdsf) "asdsf",
      if (found$pair_agreement < until$pair_agreement) "pair_agreement"
    )
  }
  fit[c("diagnostics", "unmet", "converged")] <- list(found, as.character(unmet), is.null(unmet))
  fit
}

# One field of the kept draws, in the groups that are compared: the runs, or the halves of one.
compared_draws <- function(fit, field) {
  groups <- kept_draws(fit, field)
  if (length(groups) > 1L) {
    return(groups)
  }
  half <- length(fit$kept) %/% 2L
  list(utils::head(groups[[1L]], half), utils::tail(groups[[1L]], half))
}

split_disagreement <- function(fit) {
  trees <- tree_sample(fit, compared_draws)
  size <- length(trees$nodes) / trees$n_runs
  shares <- matrix(rs_rj_splits(trees, 0.1 * size)$counts, trees$n_runs) / size
  if (ncol(shares) == 0L) 0 else mean(apply(shares, 2L, stats::sd))
}

pair_agreement <- function(fit) {
  groups <- compared_draws(fit, "pairs")
  tables <- lapply(groups, pair_table, n_sites = fit$n_sites)
  likely <- unique(unlist(lapply(tables, function(table) table$key[table$probability > 0.5])))
  if (length(likely) == 0L) {
    return(1)
  }
  shares <- lapply(tables, function(table) {
    c(0, table$probability)[1L + match(likely, table$key, 0L)]
  })
  mean(do.call(pmax, shares) - do.call(pmin, shares) <= fit$until$pair_difference)
}

# What is still wanting, as plain sentences.
unmet_reasons <- function(fit) {
  found <- lapply(fit$diagnostics, signif, 3L)
  c(
    warm_up = "It has too few draws after its warm-up.",
    ess = paste0("The smallest effective sample size is ", round(found$ess), "."),
    rhat = paste0("The largest R-hat is ", found$rhat, "."),
    asdsf = paste0("The runs' split frequencies differ by ", found$asdsf, " (ASDSF)."),
    pair_agreement = paste0("The runs agree on ", 100 * found$pair_agreement, "% of likely pairs.")
  )[fit$unmet]
}
