test_that("a miscalled clone is named, and does not turn the real branches into outsize ones", {
  data <- with_clones(simulated_genes(8L, 40L))
  miscalled <- c(1L, 50L, 90L)
  data$profiles[miscalled, ] <- 1L - data$profiles[miscalled, ]
  expect_warning(scan <- ccm_scan(data$profiles, data$tree), class = "coevrs_warning_genomes")
  expect_identical(paste(scan$gene1, scan$gene2)[scan$q < 0.05], "a b")

  # The penalty is centred on the changes over the whole length of the tree.
  fit <- ccm_fit(data$profiles[, c("a", "b")], data$tree)
  expect_lt(max(abs(slope_of(objective_of(fit), unname(coef(fit))))), 1e-3)
  expect_equal(c(scan$rate1[[1L]], scan$rate2[[1L]]), unname(fit$alpha), tolerance = 1e-4)

  # Changes on branches of 1e-6 truly imply high rates, until the genes set the lengths.
  refitted <- ccm_branch_lengths(data$profiles, data$tree)
  expect_lt(max(suppressWarnings(ccm_scan(data$profiles, refitted))$rate1), 6)
})
