test_that("an interrupt stops a long call at once", {
  skip_on_cran()
  skip_on_os("windows")
  data <- simulated_genes(12L, 400L)
  system(paste("sleep 0.5 && kill -INT", Sys.getpid()), wait = FALSE)
  outcome <- tryCatch(ccm_fit(data$profiles, data$tree), interrupt = function(cause) "interrupted")
  expect_identical(outcome, "interrupted")
})

test_that("idle cores are mentioned, and bad settings refused", {
  withr::local_options(rlib_message_verbosity = "verbose")
  expect_message(mention_idle_cores(2L, 8L), "coevrs.threads = 8", class = "coevrs_message_threads")
  expect_error(with_run(identity, 0L, ""), "threads", class = "coevrs_error_argument")
  withr::local_options(coevrs.simd = "mmx")
  expect_error(with_run(identity, 1L, ""), "coevrs.simd", class = "coevrs_error_argument")
})
