# Do big scans survive, and give the same result anywhere? Sections: kills, plans.
source("validation/ccm-helpers.R")

kills <- function(n_kills = 20L) {
  data <- real_data("human", 900L)
  dir <- tempfile()
  scan <- function(...) scan_quietly(data, block_size = 1000L, threads = 1L, ...)
  whole <- seconds(expected <- scan())
  blocks <- integer()
  while (length(blocks) < n_kills) {
    child <- parallel::mcparallel(scan(dir = dir))
    Sys.sleep(stats::runif(1L, 0, 0.1 + whole / n_kills))
    tools::pskill(child$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(child))
    blocks <- c(blocks, length(list.files(dir, "^block.*rds$")))
  }
  resumed <- scan(dir = dir)
  report(
    blocks_at_kills = toString(blocks), of = length(list.files(dir, "^block.*rds$")),
    identical = identical(resumed, expected)
  )
}

plans <- function() {
  data <- real_data("vtec")
  scan <- function(threads = 1L) scan_quietly(data, block_size = 2000L, threads = threads)
  expected <- scan()
  under <- function(...) {
    old <- future::plan(...)
    on.exit(future::plan(old))
    identical(scan(), expected)
  }
  report(
    two_threads = identical(scan(2L), expected),
    mclapply = identical(parallel::mclapply(1:2, scan, mc.cores = 2L), list(expected, expected)),
    multisession = under(future::multisession, workers = 2L),
    cluster = under(future::cluster, workers = rep("localhost", 2L)),
    batchtools = if (requireNamespace("future.batchtools", quietly = TRUE)) {
      withr::with_dir(tempdir(), under(future.batchtools::batchtools_local))
    } else {
      "not installed"
    }
  )
}

run_sections(kills = kills, plans = plans)
