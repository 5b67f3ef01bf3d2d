test_that("the summary's inflation is that of all tests", {
  data <- simulated_genes(14L)
  scan <- ccm_scan(data$profiles, data$tree)
  summary <- summary(ccm_scan(data$profiles, data$tree, max_p = 0.01))
  expect_equal(summary$inflation, stats::median(abs(scan$z)) / stats::qnorm(0.75))
  expect_identical(summary$n_tests, 91)
  expect_output(print(summary), "1 positive")
})

test_that("a scan prints briefly, and its columns as any data frame", {
  data <- simulated_genes(14L)
  scan <- ccm_scan(data$profiles, data$tree)
  expect_output(print(scan), "and 81 more")
  expect_output(print(scan[1:2, c("gene1", "rate1")]), "rate1")
})
