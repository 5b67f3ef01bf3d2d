# A run that is spread over threads or workers is the run of one thread.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

alignment <- help$small_alignment()
analyse <- function(alignment, ...) {
  set.seed(2)
  coevrs::coevrj(alignment, until = coevrs::coevrj_until(ess = Inf, iterations = 800), ...)
}
alone <- help$timed(analyse(alignment, threads = 1))
cat("One thread:", glance(alone$value)$iterations, "iterations in", alone$wall, "s\n")
same <- function(fit) identical(fit, alone$value)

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
  Sys.sleep(alone$wall / 3 + 1)
  tools::pskill(worker, tools::SIGKILL)
})
print(c(worker_killed = under_plan(future::cluster, workers = cluster)))
invisible(parallel::mccollect(killer))
