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
#'   is no limit on iterations if `seconds` is given, and one of 100,000 otherwise. A call always
#'   finishes its first iteration, which in a resumed warm-up may hold a search of some seconds.
#' @param rhat The largest rank-normalised split R-hat of any variable.
#' @param pair_difference,pair_agreement Of the pairs that some run puts above 0.5, the share
#'   `pair_agreement` must have probabilities within `pair_difference` in all runs.
#' @param split_error A goal, not a test, for a tree without pairs. A small analysis converges
#'   in a moment, long before its splits are known to two decimals. So it goes on until no split's
#'   probability has a Monte Carlo standard error above this, or until each run has had about 15
#'   seconds' worth of iterations (up to a minute's if the error is still twice the goal). A goal
#'   below 0.01 needs a larger `max_draws` in [coevrj()]. `Inf` stops at convergence.
#' @param goal What must settle. With `"all"`, every test above must pass. The tree of many short
#'   sequences takes longer than their pairs, so `"pairs"` has a short warm-up, and stops when
#'   no pair's probability has a Monte Carlo standard error above `1 / sqrt(2 * ess)`, which is
#'   0.05. The trees and parameters of such a fit come with a warning, unless they have converged.
#' @return A list of class `coevrj_until`.
#' @examples
#' coevrj_until(goal = "pairs")
#' coevrj_until(ess = 1000, asdsf = 0.01)
#' coevrj_until(ess = Inf, seconds = 3600)
#' @export
coevrj_until <- function(ess = 200, asdsf = 0.05, seconds = Inf, iterations = NULL, rhat = 1.05,
                         pair_difference = 0.1, pair_agreement = 0.98, split_error = 2 / ess,
                         goal = c("all", "pairs")) {
  seconds <- check_number(seconds, 0, infinite = TRUE)
  iterations <- iterations %||% if (is.finite(seconds)) Inf else 1e5
  until <- list(
    ess = check_number(ess, 0, infinite = TRUE),
    asdsf = check_number(asdsf, 0, infinite = TRUE),
    seconds = seconds,
    iterations = check_number(iterations, 1, whole = TRUE, infinite = TRUE),
    rhat = check_number(rhat, 1, infinite = TRUE),
    pair_difference = check_number(pair_difference, 0, 1),
    pair_agreement = check_number(pair_agreement, 0, 1),
    split_error = check_number(split_error, 0, infinite = TRUE),
    goal = check_choice(goal, c("all", "pairs"))
  )
  structure(until, class = "coevrj_until")
}

#' @export
print.coevrj_until <- function(x, ...) {
  print_settings(x, "CoevRJ stopping rule")
}
