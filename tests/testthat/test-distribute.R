local_workers <- function(frame = parent.frame()) {
  skip_on_cran()
  skip_if_not_installed("future")
  old <- future::plan(future::multisession, workers = 2L)
  withr::defer(future::plan(old), frame)
}

test_that("workers and forked children give the plain result", {
  data <- simulated_genes(10L)
  scan <- function(...) ccm_scan(data$profiles, data$tree, block_size = 20L)
  expected <- scan()
  if (.Platform$OS.type == "unix") {
    expect_identical(parallel::mclapply(1:2, scan, mc.cores = 2L), list(expected, expected))
  }
  local_workers()
  expect_identical(scan(), expected)
})

test_that("a worker that dies costs only its task", {
  # future leaves the dead worker's connection open.
  before <- getAllConnections()
  withr::defer(for (id in setdiff(getAllConnections(), before)) close(getConnection(id)))
  local_workers()
  work <- function(task, run) {
    if (task$i == 2L && Sys.getpid() != task$main) tools::pskill(Sys.getpid(), tools::SIGKILL)
    Sys.getpid()
  }
  environment(work) <- baseenv()
  pids <- integer(3L)
  task <- function(i) list(i = i, main = Sys.getpid())
  compute <- function(run) map_tasks(1:3, task, work, function(i, pid) pids[[i]] <<- pid, run)
  quietly(with_run(compute, 1L, "Testing"))
  expect_identical(pids[1:2] == Sys.getpid(), c(FALSE, TRUE))
  expect_gt(pids[[3L]], 0L)
})
