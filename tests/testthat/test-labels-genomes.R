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

test_that("two swapped genomes are named even if they are close relatives", {
  set.seed(1)
  tree <- ape::compute.brlen(ape::stree(32L, "balanced"), 0.5)
  profiles <- slow_profiles(tree, 1000L)
  expect_false(any(place_genomes(tree, profiles)$is_misplaced))
  profiles[c(1L, 3L), ] <- profiles[c(3L, 1L), ]
  expect_equal(place_genomes(tree, profiles)$places, c(3:1, 4:32))
})

test_that("species that the gene trees put elsewhere are named", {
  sim <- rate_trees(1L, 30L)
  genes <- lapply(sim$genes, function(gene) ape::drop.tip(gene, sample.int(30L, 3L)))
  expect_no_warning(labels_from_trees(genes, sim$tree))
  sim$tree$tip.label[c(2L, 20L)] <- sim$tree$tip.label[c(20L, 2L)]
  two <- paste0('"', sim$tree$tip.label[c(2L, 20L)], '"', collapse = ".{1,6}")
  expect_warning(quietly(labels_from_trees(genes, sim$tree)), paste0("does:\\s", two, "\\."))
})
