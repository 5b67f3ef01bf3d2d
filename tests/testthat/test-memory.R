# A folder that stands for the root of the file system, with the given files.
fake_root <- function(files, env = parent.frame()) {
  root <- withr::local_tempdir(.local_envir = env)
  for (path in names(files)) {
    dir.create(dirname(file.path(root, path)), showWarnings = FALSE, recursive = TRUE)
    writeLines(files[[path]], file.path(root, path))
  }
  root
}

test_that("the least limit of a control group and its parents counts, less what is in use", {
  expect_identical(process_room(fake_root(list())), Inf)
  second <- fake_root(list(
    "proc/self/cgroup" = "0::/slurm/job/step", "proc/self/status" = "RssAnon:\t  1000 kB",
    "sys/fs/cgroup/slurm/memory.max" = "9000000000",
    "sys/fs/cgroup/slurm/job/memory.max" = "4000000000",
    "sys/fs/cgroup/slurm/job/step/memory.max" = "max"
  ))
  expect_identical(process_room(second), 4e9 - 1024000)
  # A container sees its own group at the mount, whatever path it is told.
  first <- fake_root(list(
    "proc/self/cgroup" = c("5:cpu,cpuacct:/other", "4:memory:/docker/abc"),
    "sys/fs/cgroup/memory/memory.limit_in_bytes" = "2000000000",
    "sys/fs/cgroup/memory/other/memory.limit_in_bytes" = "1"
  ))
  expect_identical(process_room(first), 2e9)
})

test_that("a job that is too large for ulimit is refused", {
  skip_if_not(file.exists("/proc/self/limits"))
  script <- text_file(
    "tree <- ape::rtree(20000)",
    "simulate <- function() coevrs::ccm_simulate(tree, rep(0, 20000), rep(0, 20000))",
    "cat(tryCatch(simulate(), coevrs_error_limit = function(e) 'refused'))"
  )
  command <- paste("ulimit -v 3000000;", shQuote(file.path(R.home("bin"), "Rscript")), script)
  withr::local_envvar(OPENBLAS_NUM_THREADS = "1")
  expect_identical(system(command, intern = TRUE), "refused")
})
