test_that("fixing every interaction gives the separate fits, and anova() compares", {
  data <- simulated_genes(3L)
  fit <- function(j = 1:3, ...) ccm_fit(data$profiles[, j, drop = FALSE], data$tree, ...)
  none <- fit(zero = t(utils::combn(c("c", "b", "a"), 2L)))
  expect_equal(none$objective, sum(vapply(1:3, function(j) fit(j)$objective, 0)))
  expect_identical(tidy(none)$status[7:9], rep("fixed", 3L))
  true <- fit(zero = list(c("a", "c"), c("b", "c")))
  table <- anova(fit(), none, true)
  expect_identical(table$Parameters, c(6L, 7L, 9L))
  expect_equal(table$Chisq[[2L]], 2 * (none$objective - true$objective))
  expect_identical(table$`Pr(>Chisq)` < 0.01, c(NA, TRUE, FALSE))
  expect_error(anova(true, fit(1:2)), "nested", class = "coevrs_error_argument")
})

test_that("the usual generics agree with each other", {
  data <- simulated_genes(2L)
  fit <- ccm_fit(data$profiles, data$tree)
  terms <- tidy(fit)
  expect_equal(unname(confint(fit)[, 2L]), terms$estimate + stats::qnorm(0.975) * terms$std.error)
  expect_equal(glance(fit)$AIC, 10 - 2 * fit$log_lik)
  expect_output(print(fit), "2 genes in 120 genomes")
  expect_output(print(summary(fit)), "bias")
})

test_that("simulations keep the shape and the unknown cells of the table", {
  fit <- ccm_fit(tiny_profiles, tiny_tree)
  tables <- simulate(fit, 2L, seed = 1L)
  expect_identical(is.na(tables[[2L]]), is.na(tiny_profiles))
  expect_identical(simulate(fit, 2L, seed = 1L), tables)
})

test_that("anova() gives singletons no p-value either", {
  tree <- simulated_genes()$tree
  singletons <- matrix(1:120 == 1L, 120L, 2L, dimnames = list(tree$tip.label, c("x", "y")))
  table <- anova(ccm_fit(singletons, tree, zero = c("x", "y")), ccm_fit(singletons, tree))
  expect_identical(table$`Pr(>Chisq)`, c(NA_real_, NA_real_))
})

test_that("an interaction's p-value is that of the fit without it", {
  data <- simulated_genes(4L, linked = cbind(1:2, 2:3))
  for (profiles in list(data$profiles[, 1:2], data$profiles[, 1:3], data$profiles)) {
    fit <- ccm_fit(profiles, data$tree)
    without <- ccm_fit(profiles, data$tree, zero = c("a", "b"))
    terms <- tidy(fit)[2L * ncol(profiles) + 1L, ]
    expect_equal(log(terms$p.value), log(anova(without, fit)$`Pr(>Chisq)`[[2L]]), tolerance = 0.005)
  }
})
