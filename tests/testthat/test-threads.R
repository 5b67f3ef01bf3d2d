test_that("an interrupt stops a long call", {
  skip_on_cran()
  skip_on_os("windows")
  is_stopped <- function(code) {
    system(paste("sleep 0.5 && kill -INT", Sys.getpid()), wait = FALSE)
    isTRUE(tryCatch(code, interrupt = function(cause) TRUE))
  }
  # A busy loop, because Sys.sleep() hears the signal even where the rest of R does not.
  spin <- function(end = Sys.time() + 3) while (Sys.time() < end) NULL
  skip_if_not(is_stopped(spin()), "R ignores interrupts as a background job")
  data <- simulated_genes(12L, 400L)
  expect_true(is_stopped(ccm_fit(data$profiles, data$tree)))
})

test_that("idle cores are mentioned, and bad settings refused", {
  withr::local_options(rlib_message_verbosity = "verbose")
  expect_message(mention_idle_cores(2L, 8L), "coevrs.threads = 8", class = "coevrs_message_threads")
  expect_error(with_run(identity, 0L, ""), "threads", class = "coevrs_error_argument")
  withr::local_options(coevrs.simd = "mmx")
  expect_error(with_run(identity, 1L, ""), "coevrs.simd", class = "coevrs_error_argument")
})

test_that("a time limit is an error that can be caught, and the next call works", {
  data <- simulated_genes(12L, 400L)
  limited <- function() {
    setTimeLimit(elapsed = 0.5)
    on.exit(setTimeLimit())
    ccm_fit(data$profiles, data$tree)
  }
  seconds <- system.time(expect_error(limited(), "time limit"))[["elapsed"]]
  expect_lt(seconds, 10)
  expect_s3_class(ccm_fit(data$profiles[, 1:2], data$tree), "ccm_fit")
})
