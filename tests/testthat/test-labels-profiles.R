test_that("labels are the CCM's gains less its losses", {
  set.seed(1)
  tree <- ape::rtree(30L)
  profiles <- ccm_simulate(tree, c(x = -1, y = -1), c(0, 0))
  history <- ccm_history(ccm_fit(profiles[, "x", drop = FALSE], tree))
  labels <- labels_from_profiles(profiles, tree, simulations = 2L)
  expect_equal(unname(labels[, "x"]), as.vector(history$gains - history$losses), tolerance = 1e-3)
  expect_message(labels <- labels_from_profiles(profiles[-1L, ], tree, simulations = 0L))
  expect_identical(names(which(is.na(labels[, "x"]))), rownames(profiles)[[1L]])
})

test_that("simulated genes keep each gene's prevalence", {
  set.seed(1)
  tree <- ape::rtree(200L)
  profiles <- ccm_simulate(tree, c(rare = 0, common = 0), c(-1, 1))
  history <- trace_history(ccm_data(profiles, tree), threads = 1L)
  simulated <- simulate_alike(history, history$tree, 1L)
  expect_equal(colMeans(simulated), colMeans(profiles), tolerance = 0.25)
})
