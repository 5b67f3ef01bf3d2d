#' Methods for a fit of the Community Coevolution Model
#'
#' Besides these, [coef()], [confint()] and [AIC()] work as usual, and [plot()][ccm_plot_matrix]
#' draws the interactions. Intervals are Wald's, and are too narrow for genes of few changes.
#'
#' @param x,object A result of [ccm_fit()].
#' @param ... Not used.
#' @return
#' * `tidy()`: a data frame with a row for each parameter: `term` (`"rate"`, `"bias"` or
#'   `"interaction"`), `gene1`, `gene2`, `estimate`, `std.error`, `statistic`, `p.value` and
#'   `status`. The status is one of those in [ccm_fit()], or `"fixed"`. `statistic` is the
#'   estimate over its standard error, but an interaction's `p.value` is from a likelihood ratio.
#' * `glance()`: a data frame with one row that describes the fit.
#' * `summary()`: both, which print in full.
#' * `simulate()`: a list of `nsim` matrices like the fit's profiles, unknown in the same cells.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(100)
#' fit <- ccm_fit(ccm_simulate(tree, c(x = -1, y = -1), matrix(c(0, 1, 1, 0), 2)), tree)
#' tidy(fit)
#' glance(fit)
#' confint(fit)
#' @name ccm_fit-methods
NULL

#' @rdname ccm_fit-methods
#' @export
tidy.ccm_fit <- function(x, ...) {
  genes <- x$genes$gene
  terms <- ccm_terms(length(genes))
  severity <- match(x$genes$status, gene_statuses)
  status <- gene_statuses[pmax(severity[terms$i], severity[terms$h], na.rm = TRUE)]
  status[!x$converged] <- "not_converged"
  status[x$fixed] <- "fixed"
  estimate <- unname(x$coefficients)
  se <- replace(sqrt(diag(x$vcov, names = FALSE)), x$fixed, NA)
  z <- replace(estimate / se, status %in% c("singleton", "constant"), NA)
  p <- 2 * stats::pnorm(-abs(z))
  tested <- which(!is.na(x$p_values + z))
  p[tested] <- x$p_values[tested]
  new_frame(
    term = terms$term, gene1 = genes[terms$i], gene2 = genes[terms$h], estimate = estimate,
    std.error = se, statistic = z, p.value = p, status = status
  )
}

#' @rdname ccm_fit-methods
#' @export
glance.ccm_fit <- function(x, ...) {
  new_frame(
    n_genes = ncol(x$profiles), nobs = stats::nobs(x), df = attr(stats::logLik(x), "df"),
    logLik = x$log_lik, AIC = stats::AIC(x), BIC = stats::BIC(x), objective = x$objective,
    penalty = x$penalty, condition = x$condition, converged = x$converged, status = x$status
  )
}

#' @rdname ccm_fit-methods
#' @importFrom stats vcov
#' @export
vcov.ccm_fit <- function(object, ...) {
  object$vcov
}

#' @rdname ccm_fit-methods
#' @importFrom stats logLik
#' @export
logLik.ccm_fit <- function(object, ...) {
  df <- length(object$coefficients) - length(object$fixed)
  structure(object$log_lik, df = df, nobs = stats::nobs(object), class = "logLik")
}

#' @rdname ccm_fit-methods
#' @importFrom stats nobs
#' @export
nobs.ccm_fit <- function(object, ...) {
  nrow(object$profiles)
}

#' @rdname ccm_fit-methods
#' @param nsim The number of tables to simulate.
#' @param seed If given, a seed for this call alone.
#' @importFrom stats simulate
#' @export
simulate.ccm_fit <- function(object, nsim = 1L, seed = NULL, ...) {
  nsim <- check_count(nsim)
  if (!is.null(seed)) {
    withr::local_seed(check_count(seed, -.Machine$integer.max))
  }
  tables <- simulate_fit(object, nsim, getOption("coevrs.threads", 2L))
  lapply(seq_len(nsim), function(k) {
    array(tables[, , k], dim(object$profiles), dimnames(object$profiles))
  })
}

# An array of genomes by genes by replicates.
simulate_fit <- function(fit, replicates, threads, call = caller_env()) {
  root <- list(rule = fit$rust$root, states = fit$rust$root_states)
  states <- simulate_states(fit$tree, fit[c("alpha", "beta")], root, replicates, threads, call)
  states[rep(is.na(fit$profiles), replicates)] <- NA
  array(states, c(dim(fit$profiles), replicates))
}

#' @rdname ccm_fit-methods
#' @export
summary.ccm_fit <- function(object, ...) {
  structure(list(terms = tidy(object), fit = glance(object)), class = "summary.ccm_fit")
}

#' @export
print.summary.ccm_fit <- function(x, ...) {
  cat_fit_heading(x$fit)
  print_table(x$terms)
  invisible(x)
}

#' @rdname ccm_fit-methods
#' @export
print.ccm_fit <- function(x, ...) {
  cat_fit_heading(glance(x))
  terms <- tidy(x)
  if (ncol(x$profiles) > 1L) {
    terms <- terms[terms$term == "interaction", -1L]
    terms <- terms[order(terms$p.value), ]
  }
  print_table(terms, 10L)
  print_hint("summary() or tidy() for every term, plot(), ccm_history(), ccm_bootstrap().")
  invisible(x)
}

cat_fit_heading <- function(fit) {
  notes <- c(
    single_origin = "One change explains a gene: its p-values rest on a single event.",
    singleton = "A gene differs in only one genome, so it has no p-values.",
    constant = "A gene is the same in every genome, so it has no p-values.",
    not_converged = "The fit did NOT converge."
  )
  writeLines(c(
    cli::pluralize("Community Coevolution Model: {fit$n_genes} gene{?s} in {fit$nobs} genomes"),
    sprintf(
      "Log-likelihood %.2f, penalty %s, condition number %.0f",
      fit$logLik, format(fit$penalty), fit$condition
    ),
    notes[names(notes) == fit$status], ""
  ))
}

#' Compare nested fits of the Community Coevolution Model
#'
#' Tests whether the interactions that one fit holds at zero improve the next, by twice the fall in
#' the penalised objective against a chi-squared distribution. The penalty makes the test slightly
#' conservative.
#'
#' @param object,... Two or more results of [ccm_fit()] that differ only in `zero`.
#' @return An `anova` table with a row for each fit, from the smallest to the largest.
#' @inherit ccm_fit examples
#' @importFrom stats anova
#' @export
anova.ccm_fit <- function(object, ...) {
  fits <- list(object, ...)
  for (fit in fits) check_ccm_fit(fit, "...")
  fits <- fits[order(-lengths(lapply(fits, `[[`, "fixed")))]
  is_nested <- function(small, large) {
    identical(small$rust, large$rust) && all(large$fixed %in% small$fixed) &&
      length(large$fixed) < length(small$fixed)
  }
  if (length(fits) < 2L || !all(mapply(is_nested, fits[-length(fits)], fits[-1L]))) {
    stop_coevrs("argument", c(
      "{.fn anova} needs two or more nested fits.",
      i = "They must share their genes, tree and settings, and each must free some of the
           interactions that the one before holds at {.arg zero}."
    ))
  }
  rows <- do.call(rbind, lapply(fits, glance))
  df <- c(NA, diff(rows$df))
  statistic <- c(NA, pmax(-2 * diff(replace(rows$objective, !rows$converged, NA)), 0))
  is_blind <- function(small, large) {
    any(tidy(large)$status[small$fixed] %in% c("singleton", "constant"))
  }
  blind <- c(FALSE, mapply(is_blind, fits[-length(fits)], fits[-1L]))
  statistic[blind] <- NA
  heading <- c(
    "Penalised likelihood-ratio tests",
    if (any(blind)) "There is no test of a gene that differs in one genome or none.", ""
  )
  table <- new_frame(
    Parameters = rows$df, logLik = rows$logLik, Objective = rows$objective, Df = df,
    Chisq = statistic, `Pr(>Chisq)` = stats::pchisq(statistic, df, lower.tail = FALSE)
  )
  structure(table, heading = heading, class = c("anova", class(table)))
}
