test_that("two genomes with each other's names are named, in profiles and in counts", {
  set.seed(2)
  tree <- ape::rtree(25L)
  profiles <- slow_profiles(tree, 500L)
  expect_null(attr(labels_from_profiles(profiles, tree, 2L), "misfits"))
  two <- tree$tip.label[c(1L, 25L)]
  profiles[two, ] <- profiles[rev(two), ]
  expect_warning(labels <- labels_from_profiles(profiles, tree, 2L), "swapped names")
  expect_setequal(attr(labels[, 1:9], "misfits")$genome, two)
  expect_warning(labels <- labels_from_counts(profiles + 2L, tree, simulations = 2L), "swapped")
  expect_setequal(attr(labels, "misfits")$genome, two)
})
