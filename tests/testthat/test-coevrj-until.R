test_that("each test of convergence can fail alone", {
  unmet <- function(...) {
    fit <- coevolved_fit
    fit$until <- coevrj_until(...)
    judge(fit)$unmet
  }
  expect_identical(unmet(), character())
  expect_identical(unmet(ess = 1e5), "ess")
  expect_identical(unmet(rhat = 1), "rhat")
  expect_identical(unmet(asdsf = 0), "asdsf")

  fit <- coevolved_fit
  fit$runs[[2L]]$draws$pairs <- lapply(fit$runs[[2L]]$draws$pairs, function(x) c(x, 1L, 2L, 33L))
  expect_identical(judge(fit)$unmet, "pair_agreement")
  expect_equal(judge(fit)$diagnostics$pair_agreement, 6 / 7)
})

test_that("a drift after the warm-up is dropped as burn-in", {
  fit <- short_coevrj(coevolved$alignment[1:6, ], pair_model = "none", iterations = 420)
  drifting <- fit$runs[[1L]]$draws$iteration <= 100
  fit$runs[[1L]]$draws$scalars[drifting] <- lapply(fit$runs[[1L]]$draws$scalars[drifting], `-`, 50)
  expect_lt(fit$burn_in, 100)
  expect_gte(judge(fit)$burn_in, 100)
})

test_that("there is a limit unless the user lifts it", {
  expect_identical(coevrj_until()$iterations, 1e5)
  expect_identical(coevrj_until(seconds = 10)$iterations, Inf)
  expect_error(coevrj_until(ess = -1), class = "coevrs_error_argument")
})
