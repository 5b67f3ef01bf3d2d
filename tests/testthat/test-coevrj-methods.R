test_that("summaries agree with the posterior package", {
  peer <- suppressWarnings(posterior::summarise_draws(coevolved_fit, "mean", "sd", "ess_bulk"))
  ours <- tidy(coevolved_fit)
  expect_equal(ours$estimate, as.numeric(peer$mean))
  expect_equal(ours$ess, as.numeric(peer$ess_bulk))
  expect_equal(sqrt(diag(vcov(coevolved_fit))), as.numeric(peer$sd), ignore_attr = TRUE)
  expect_equal(glance(coevolved_fit)$ess, min(ours$ess, na.rm = TRUE))
  nu <- posterior::as_draws_df(coevolved_fit)$nu
  expect_equal(confint(coevolved_fit, "nu", 0.5)[1L, ], stats::quantile(nu, c(0.25, 0.75)))
  expect_error(confint(coevolved_fit, "kappa"), class = "coevrs_error_argument")
})

test_that("printing says whether the fit has converged", {
  expect_output(print(coevolved_fit), "Converged.*: 6 with .* 0.95 \\(6 of the 6 known")
  fit <- short_coevrj(coevolved$alignment)
  expect_output(print(fit), "NOT CONVERGED")
  branch <- summary(fit)$moves[1L, ]
  percent <- round(100 * branch$accepted / branch$proposed)
  expect_output(print(summary(fit)), paste0("NOT CONVERGED.*branch length ", percent, "%"))
})

test_that("a fit gives the probability that there are no pairs", {
  withr::local_seed(1L)
  fit <- short_coevrj(coevrj_simulate(coevolved$tree, 60L), iterations = 120)
  none <- mean(lengths(do.call(c, kept_draws(fit, "pairs"))) == 0L)
  expect_true(none > 0 && none < 1)
  expect_equal(glance(fit)$no_pairs, none)
  expect_output(print(fit), paste("no pairs:", signif(none, 2L)))
  expect_output(print(coevolved_fit), "no pairs: seen in none of")
})

test_that("a run that ends in its warm-up says so, and has no draws", {
  fit <- short_coevrj(coevolved$alignment, iterations = 10)
  expect_identical(glance(fit)$draws, 0L)
  expect_output(print(summary(fit)), "10 iterations\\s+NOT CONVERGED.*ended in its warm-up")
  for (accessor in list(coevrj_pairs, coevrj_trees, tidy, coef, plot, posterior::as_draws_df)) {
    expect_error(accessor(fit), "warm-up", class = "coevrs_error_data")
  }
})
