# A run that is killed and resumed, or spread over threads and workers, is the unbroken run.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

set.seed(1)
alignment <- coevrj_simulate(help$paper_tree(20L), 200L, 10L)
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

under_plan <- function(...) {
  old <- future::plan(...)
  on.exit(future::plan(old))
  same(analyse(alignment, threads = 1))
}
cluster <- parallel::makeCluster(2L, master = "127.0.0.1")
print(c(
  two_threads = same(analyse(alignment, threads = 2)),
  multisession = under_plan(future::multisession, workers = 2L),
  cluster = under_plan(future::cluster, workers = cluster),
  mclapply = all(unlist(parallel::mclapply(1:2, function(i) same(analyse(alignment)))))
))
parallel::stopCluster(cluster)

# One of two workers is killed in the middle of the analysis.
cluster <- parallel::makeCluster(2L, master = "127.0.0.1")
worker <- parallel::clusterCall(cluster, Sys.getpid)[[1L]]
killer <- parallel::mcparallel({
  Sys.sleep(unbroken$wall / 3 + 1)
  tools::pskill(worker, tools::SIGKILL)
})
print(c(worker_killed = under_plan(future::cluster, workers = cluster)))
invisible(parallel::mccollect(killer))

# The share of the time that checkpoints take, on an alignment of the paper's size.
writing <- 0
invisible(suppressMessages(trace(
  "write_part",
  tracer = quote(started <- Sys.time()), where = asNamespace("coevrs"), print = FALSE,
  exit = quote(writing <<- writing + as.numeric(Sys.time() - started, units = "secs"))
)))
large <- coevrj_simulate(help$paper_tree(), 1000L, 100L)
until <- coevrj_until(ess = Inf, iterations = 3000)
run <- help$timed(coevrj(large, dir = tempfile(), until = until))
cat(sprintf("Checkpoints took %.2f of %.1f s\n", writing, run$wall))
