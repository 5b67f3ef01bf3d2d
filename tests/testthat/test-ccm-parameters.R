test_that("named parameters are matched to the genes", {
  beta <- structure(tiny_beta[2:1, 2:1], dimnames = list(c("y", "x"), c("y", "x")))
  expect_equal(
    ccm_loglik(tiny_profiles, tiny_tree, c(y = -0.4, x = 0.3), beta),
    ccm_loglik(tiny_profiles, tiny_tree, tiny_alpha, tiny_beta)
  )
})

test_that("parameters of the wrong shape are refused", {
  loglik <- function(alpha, beta) ccm_loglik(tiny_profiles, tiny_tree, alpha, beta)
  expect_error(loglik(1, tiny_beta), "alpha", class = "coevrs_error_argument")
  expect_error(loglik(tiny_alpha, matrix(1:4, 2L)), "symmetric", class = "coevrs_error_argument")
  expect_error(loglik(c(x = 0, z = 0), tiny_beta), "\"y\"", class = "coevrs_error_names")
})
