#' Carry on with a CoevRJ analysis
#'
#' Continues an analysis that was interrupted or killed, or extends one that has finished. The
#' draws are those of one unbroken run with the first call's seed. After a quick answer for the
#' pairs, `until = coevrj_until()` goes on until the tree has converged too.
#'
#' @param dir The folder that was given to [coevrj()], or a fit.
#' @param until When to stop, from [coevrj_until()]; by default as before. A limit in `seconds`
#'   counts from now, and one in `iterations` from the start of the analysis.
#' @inheritParams coevrj
#' @return A fit, as from [coevrj()].
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), until = coevrj_until(ess = 50))
#' coevrj_resume(fit, coevrj_until(ess = 100))
#' @export
coevrj_resume <- function(dir, until = NULL, threads = getOption("coevrs.threads", 2L)) {
  folder <- if (!is.list(dir)) read_run_folder(dir, "coevrj", coevrj_format)
  fit <- if (is.list(dir)) check_fit(dir) else upgrade_fit(folder$extra)
  until <- if (!is.null(until)) check_until(until, fit)
  check_coevrj_memory(fit, environment())
  if (!is.list(dir)) {
    return(run_in_folder(fit, dir, folder$input, until, threads))
  }
  fit$until <- until %||% fit$until
  run_rounds(fit, threads)
}

checkpoint_file <- "checkpoint.rds"

# A checkpoint waits until this many times the cost of the last one has passed.
checkpoint_patience <- 100

# Carries on from the folder's checkpoint, if it has one. `fit` has not started. Without an
# `until`, the saved one holds.
run_in_folder <- function(fit, dir, input, until, threads, call = caller_env()) {
  folder <- open_run_folder(
    dir, "coevrj", coevrj_format, input, fit,
    advice = "{.fn coevrj_resume} carries on with its own settings.", call = call
  )
  fit <- if (has_part(folder, checkpoint_file)) {
    restore_checkpoint(folder$extra, read_part(folder, checkpoint_file, call))
  } else {
    upgrade_fit(folder$extra)
  }
  fit$until <- until %||% fit$until
  due <- 0
  saved <- fit[checkpoint_fields]
  save <- function(fit, last) {
    started <- elapsed_seconds()
    if ((last || started >= due) && !identical(fit[checkpoint_fields], saved)) {
      write_part(folder, checkpoint_file, fit[checkpoint_fields], call)
      saved <<- fit[checkpoint_fields]
      due <<- started + checkpoint_patience * (elapsed_seconds() - started)
    }
  }
  run_rounds(fit, threads, save, call)
}

# What must be the same for a call to carry on in a folder, under the names of its arguments.
folder_input <- function(fit, priors) {
  spec <- fit$spec
  c(spec[c("pair_model", "site_model", "pair_gamma", "tree", "chains", "warm_up")], list(
    alignment = list(spec$bases, fit$structure),
    fixed = spec[c("held", "free_topology", "free_lengths")],
    priors = spec[c("priors", "branch_rate", "pair_rate", "power")],
    profiles = if (spec$profiles == "shared") "shared",
    stacking = priors$stacking,
    min_sequences = priors$min_sequences,
    min_overlap = priors$min_overlap,
    partition = if (!is.null(spec[["part_names"]])) spec[c("part_of", "part_names")],
    runs = length(fit$runs),
    max_draws = fit$max_draws
  ))
}
