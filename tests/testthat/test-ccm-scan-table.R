test_that("q-values count every test, whatever is kept", {
  data <- simulated_genes(14L)
  profiles <- cbind(data$profiles, z = data$profiles[, "c"])
  for (adjust in c("BH", "BY")) {
    all <- ccm_scan(profiles, data$tree, adjust = adjust)
    expect_equal(all$q, stats::p.adjust(all$p, adjust))
    for (max_p in c(0, 0.01, 0.3)) {
      some <- ccm_scan(profiles, data$tree, adjust = adjust, max_p = max_p)
      expect_equal(by_pair(some), by_pair(all[all$p <= max_p, ]))
    }
  }
})

test_that("a scan that would not fit in memory is refused, naming max_p", {
  data <- simulated_genes(26L, 40L)
  withr::local_options(coevrs.memory = 200 * bytes_per_row)
  expect_error(quietly(ccm_scan(data$profiles, data$tree)), "max_p", class = "coevrs_error_limit")
  expect_lt(nrow(quietly(ccm_scan(data$profiles, data$tree, max_p = 0.01))), 10L)
})
