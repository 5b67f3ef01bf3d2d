# A run that is killed and resumed is the unbroken run.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

alignment <- help$small_alignment()
analyse <- function(alignment, ...) {
  set.seed(2)
  coevrs::coevrj(alignment, until = coevrs::coevrj_until(ess = 3000), max_draws = 5000, ...)
}
unbroken <- help$timed(analyse(alignment, threads = 1))
cat("Unbroken:", glance(unbroken$value)$iterations, "iterations in", unbroken$wall, "s\n")
same <- function(fit) identical(fit, unbroken$value)

# Children are forked, so that the time before a kill is spent on the analysis.
kills <- 0L
checkpoints <- character()
outcomes <- logical()
delays <- runif(200L, 0, unbroken$wall / 4)
while (kills < 20L) {
  dir <- tempfile()
  repeat {
    child <- parallel::mcparallel(analyse(alignment, dir = dir, threads = 1))
    ended <- parallel::mccollect(child, wait = FALSE, timeout = delays[[1L]])
    delays <- delays[-1L]
    if (!is.null(ended)) break
    tools::pskill(child$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(child))
    kills <- kills + 1L
    checkpoints <- c(checkpoints, tools::md5sum(file.path(dir, "checkpoint.rds")))
  }
  outcomes <- c(outcomes, same(ended[[1L]]))
}
cat(kills, "kills, at", length(unique(checkpoints)), "checkpoints; identical:", outcomes, "\n")
