test_that("an extended fit is the unbroken run", {
  fit <- function(iterations) short_coevrj(planted$alignment, iterations = iterations, max_draws = 200)
  until <- coevrj_until(ess = Inf, iterations = 260)
  expect_identical(unconverged(coevrj_resume(fit(15), until)), fit(260))
  expect_identical(coevrj_resume(planted_fit), planted_fit)
})
