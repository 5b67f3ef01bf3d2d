# Fits as they are stored. docs/stored.md describes the format.

# The version of a fit and of its folder.
coevrj_format <- 3L

# A fit of this version, from one of any.
check_fit <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  if (!inherits(fit, "coevrj") || !all(c("version", "spec", "runs", "kept") %in% names(fit))) {
    stop_argument(fit, "a fit from coevrj()", arg, call)
  }
  if (!isTRUE(fit$version %in% 2:coevrj_format)) {
    stop_coevrs("argument", c("{.arg {arg}} is from a later coevrs.", i = "Update coevrs."), call)
  }
  upgrade_fit(fit)
}

# A fit of 0.3.0 carries on under the prior and the stopping rule that it began with.
upgrade_fit <- function(fit) {
  if (fit$version == 2L) {
    spec <- fit$spec
    spec$parameters <- model_parameters(spec, spec$values)
    spec[c("part_of", "stacking", "min_sequences", "min_overlap", "longest_warm_up")] <-
      list(rep(1L, fit$n_sites), FALSE, 0L, 0, 16 * spec$warm_up)
    fit$spec <- spec[names(spec) != "values"]
    fit$runs <- upgrade_runs(fit$runs, fit$variables)
    fit$until <- do.call("coevrj_until", unclass(fit$until))
    fit$tree_converged <- fit$converged
    fit$diagnostics$pair_error <- NA_real_
    fit$version <- coevrj_format
  }
  fit
}

# Each draw of 0.3.0 holds all of these, whatever its model.
format_2_variables <- c(
  "log_lik", "tree_length", "n_pairs", "shape", "rate_AC", "rate_AG", "rate_AT", "rate_CG",
  "rate_CT", "rate_GT", "freq_A", "freq_C", "freq_G", "freq_T", "nu", "pair_shape", "r", "d", "s",
  "doublet_GC", "doublet_AU", "doublet_GU", "doublet_mismatch", "kappa", "double"
)

upgrade_runs <- function(runs, variables) {
  columns <- match(drawn_variables(variables), format_2_variables)
  lapply(runs, function(run) {
    if (!is.null(run$draws)) {
      run$draws$scalars <- lapply(run$draws$scalars, `[`, columns)
    }
    run
  })
}

# What a folder's checkpoint holds. That of 0.3.0 has no version.
checkpoint_fields <- c("version", "runs", "thin", "until")

# The folder's unstarted `fit`, taken to where `checkpoint` left it.
restore_checkpoint <- function(fit, checkpoint) {
  if (is.null(checkpoint[["version"]])) {
    checkpoint$version <- 2L
  } else {
    fit <- upgrade_fit(fit)
  }
  fit[checkpoint_fields] <- checkpoint[checkpoint_fields]
  upgrade_fit(fit)
}
