#' Standard errors by the parametric bootstrap
#'
#' Simulates tables from a fit and fits each again. Where the spread of those estimates differs from
#' the Hessian's standard error, as it does for genes that change only a few times, trust neither
#' closely.
#'
#' @inheritParams ccm_history
#' @inheritParams ccm_fit
#' @param n The number of tables.
#' @param level The coverage of the percentile intervals.
#' @return A data frame with a row for each parameter: `term`, `gene1`, `gene2` and `estimate`, as
#'   in [tidy()][tidy.ccm_fit]; `std.error`, the bootstrap's, and `hessian.se`, the fit's; `bias`;
#'   and `conf.low` and `conf.high`. Its attribute `draws` holds the estimates, with a row for each
#'   table whose fit converged.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(200)
#' profiles <- ccm_simulate(tree, c(x = -1, y = -1), matrix(c(0, 0.7, 0.7, 0), 2))
#' ccm_bootstrap(ccm_fit(profiles, tree), n = 200)
#' @export
ccm_bootstrap <- function(fit, n = 1000L, level = 0.95, threads = getOption("coevrs.threads", 2L)) {
  check_ccm_fit(fit)
  n <- check_count(n, 2L, 1e6)
  level <- check_number(level, 0, 1)
  genes <- colnames(fit$profiles)
  check_memory(48 * n * length(fit$coefficients)^2, "The bootstrap", "Use a smaller {.arg n}.")
  tables <- matrix(simulate_fit(fit, n, threads), nrow(fit$profiles))
  rust <- fit$rust
  rust$states <- as_states(tables[order_names(rownames(fit$profiles)), , drop = FALSE])
  rust$root_states <- rep(rust$root_states, n)
  sets <- matrix(seq_len(ncol(tables)), length(genes))
  found <- fit_sets(rust, sets, rep(genes, n), fit$fixed, threads)
  draws <- matrix(found$estimate, n, byrow = TRUE, dimnames = list(NULL, names(fit$coefficients)))
  draws <- draws[found$converged, , drop = FALSE]
  if (nrow(draws) < n) {
    inform_coevrs("dropped", "Leaving out {n - nrow(draws)} of {n} fits, which did not converge.")
  }
  terms <- tidy(fit)
  by_term <- function(statistic, ...) unname(apply(draws, 2L, statistic, ...))
  structure(draws = draws, new_frame(
    term = terms$term, gene1 = terms$gene1, gene2 = terms$gene2, estimate = terms$estimate,
    std.error = by_term(stats::sd), hessian.se = terms$std.error,
    bias = by_term(mean) - terms$estimate,
    conf.low = by_term(stats::quantile, (1 - level) / 2),
    conf.high = by_term(stats::quantile, (1 + level) / 2)
  ))
}
