test_that("with many changes, the bootstrap's error is near the Hessian's", {
  data <- simulated_genes(2L, 400L, strength = 0.5)
  fit <- ccm_fit(data$profiles, data$tree)
  boot <- withr::with_seed(1L, ccm_bootstrap(fit, 200L))
  expect_equal(boot$std.error[[5L]] / boot$hessian.se[[5L]], 1, tolerance = 0.2)
  table <- simulate(fit, 200L, seed = 1L)[[7L]]
  expect_equal(attr(boot, "draws")[7L, ], coef(ccm_fit(table, data$tree)))
})
