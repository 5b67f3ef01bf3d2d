#' Posterior draws of a CoevRJ fit
#'
#' The draws after burn-in, with one chain for each run.
#'
#' The variables are `log_lik`, `tree_length`, `n_pairs` and the parameters of the model: `shape`,
#' `rate_*` and `freq_*` under GTR+Gamma; `nu`; `r`, `d` and `s` under `"coev"`; `doublet_*`,
#' `kappa` and `double` under `"rna"`; and `pair_shape` where rates vary across pairs. Each group of
#' rates or frequencies sums to 1. In a draw without pairs, the pairs' parameters come from their
#' prior. In an alignment with parts, each has its own `part_rate`, `shape`, `rate_*` and `freq_*`,
#' named like `shape[codon3]`. The mean of `part_rate` over all sites is 1.
#'
#' @param x A fit from [coevrj()].
#' @param ... Not used.
#' @return A `draws_array` or `draws_df` of the posterior package, or an `mcmc.list` of coda.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), until = coevrj_until(ess = 50))
#' posterior::as_draws_df(fit)
#' @name coevrj_draws
#' @importFrom posterior as_draws as_draws_df
#' @export
as_draws.coevrj <- function(x, ...) {
  posterior::as_draws_array(scalar_draws(check_fit(x)))
}

#' @rdname coevrj_draws
#' @export
as_draws_df.coevrj <- function(x, ...) {
  posterior::as_draws_df(as_draws.coevrj(x))
}

#' @rdname coevrj_draws
#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.coevrj <- function(x, ...) {
  x <- check_fit(x)
  draws <- scalar_draws(x)
  coda::mcmc.list(lapply(seq_along(x$runs), function(run) {
    values <- matrix(draws[, run, ], ncol = length(x$variables), dimnames = list(NULL, x$variables))
    coda::mcmc(values, start = kept_iterations(x)[[1L]], thin = x$thin)
  }))
}

check_variables <- function(x, fit, arg = caller_arg(x), call = caller_env()) {
  if (!is.character(x) || length(x) == 0L || !all(x %in% fit$variables)) {
    stop_argument(x, paste("among", examples(fit$variables, 30L)), arg, call)
  }
  unique(x)
}

# For each run, one field of its draws after burn-in.
kept_draws <- function(fit, field) {
  if (length(fit$kept) == 0L) {
    stop_coevrs("data", c(
      "The fit has no draws: it ended in its warm-up.",
      i = "{.fn coevrj_resume} carries on from it."
    ), NULL)
  }
  lapply(fit$runs, function(run) run$draws[[field]][fit$kept])
}

kept_iterations <- function(fit) {
  kept_draws(fit, "iteration")[[1L]]
}

# What Rust lists for each draw.
drawn_variables <- function(variables) {
  union(c("log_lik", "tree_length", "n_pairs"), variables)
}

# An array of draws by runs by variables.
scalar_draws <- function(fit) {
  all <- drawn_variables(fit$variables)
  draws <- array(
    unlist(kept_draws(fit, "scalars")), c(length(all), length(fit$kept), length(fit$runs)),
    list(all, NULL, NULL)
  )
  aperm(draws[fit$variables, , , drop = FALSE], c(2L, 3L, 1L))
}
