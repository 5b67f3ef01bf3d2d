test_that("there is a limit unless the user lifts it", {
  expect_identical(coevrj_until()$iterations, 1e5)
  expect_identical(coevrj_until(seconds = 10)$iterations, Inf)
  expect_error(coevrj_until(ess = -1), class = "coevrs_error_argument")
})
