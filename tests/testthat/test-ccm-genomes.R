ordinary_genomes <- function() {
  withr::local_seed(1L)
  tree <- ape::rtree(80L)
  list(tree = tree, profiles = ccm_simulate(tree, rep(-3, 400L), rep(0.3, 400L)))
}

test_that("ordinary genomes are not flagged, and their changes follow their branches", {
  data <- ordinary_genomes()
  genomes <- ccm_genomes(data$profiles, data$tree)
  expect_identical(genomes$flag, rep(NA_character_, 80L))
  expect_equal(genomes$genes, unname(rowSums(data$profiles)[genomes$genome]))
  tips <- match(match(genomes$genome, data$tree$tip.label), data$tree$edge[, 2L])
  expect_gt(stats::cor(genomes$gains + genomes$losses, data$tree$edge.length[tips]), 0.8)
})

test_that("empty, incomplete and swapped genomes are told apart", {
  data <- ordinary_genomes()
  profiles <- data$profiles
  profiles[20L, ] <- 0L
  profiles[40L, 1:200] <- 0L
  apart <- ape::cophenetic.phylo(data$tree)
  two <- unname(which(apart == max(apart), TRUE)[1L, ])
  profiles[two, ] <- profiles[rev(two), ]
  genomes <- ccm_genomes(profiles, data$tree)
  rows <- match(rownames(profiles)[c(20L, 40L, two)], genomes$genome)
  expect_identical(genomes$flag[rows], c("empty", "incomplete", "misplaced", "misplaced"))
  expect_identical(which(!is.na(genomes$flag)), 1:4)
  expect_lt(apart[genomes$resembles[rows[[3L]]], two[[2L]]], max(apart) / 4)
})

test_that("in a table of a few rare genes, having none is ordinary", {
  data <- ordinary_genomes()
  rare <- 1L - data$profiles[, order(-colSums(data$profiles))[1:12]]
  genomes <- ccm_genomes(rare, data$tree)
  expect_gt(sum(genomes$genes == 0L), 10L)
  expect_identical(genomes$flag, rep(NA_character_, 80L))
})
