test_that("lengths are recovered for a tree that has none, at any number of threads", {
  withr::local_seed(1L)
  tree <- ape::unroot(ape::rtree(16L))
  profiles <- ccm_simulate(tree, stats::rnorm(1500L, -1.5, 0.3), rep(0, 1500L))
  bare <- tree
  bare$edge.length <- NULL
  expect_error(ccm_fit(profiles[, 1:2], bare), "ccm_branch_lengths", class = "coevrs_error_tree")
  found <- ccm_branch_lengths(profiles, bare)
  expect_gt(stats::cor(found$edge.length, tree$edge.length), 0.93)
  expect_equal(sum(found$edge.length), nrow(tree$edge))
  expect_identical(ccm_branch_lengths(profiles, bare, threads = 1L), found)
})
