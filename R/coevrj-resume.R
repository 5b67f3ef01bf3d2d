#' Carry on with a CoevRJ analysis
#'
#' Continues an analysis that was interrupted or killed, or extends one that has finished. The
#' draws are those of one unbroken run with the first call's seed.
#'
#' @param dir The folder that was given to [coevrj()], or a fit.
#' @param until When to stop, from [coevrj_until()]; by default as before. A limit in `seconds`
#'   counts from now, and one in `iterations` from the start of the analysis.
#' @inheritParams coevrj
#' @return A fit, as from [coevrj()].
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), pair_model = "none")
#' coevrj_resume(fit, coevrj_until(ess = 1000))
#' @export
coevrj_resume <- function(dir, until = NULL, threads = getOption("coevrs.threads", 2L)) {
  fit <- check_fit(dir)
  fit$until <- check_until(until %||% fit$until, fit)
  run_rounds(fit, threads)
}
