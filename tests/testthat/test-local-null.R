n_found <- function(labels, tree, measures = c("distance", "correlation", "trend")) {
  count <- function(measure) nrow(local_search(labels, tree, measure))
  vapply(measures, count, 1L, USE.NAMES = FALSE)
}

# Values at the nodes, each made from its parent's by `step`.
inherit <- function(tree, root, step) {
  values <- matrix(root, nrow(tree$edge) + 1L, length(root), byrow = TRUE)
  for (e in seq_len(nrow(tree$edge))) {
    values[tree$edge[e, 2L], ] <- step(values[tree$edge[e, 1L], ])
  }
  values
}

test_that("rates that miss a quarter of the branches are no modules, and hide none", {
  set.seed(1)
  tree <- ape::rtree(17L)
  labels <- matrix(rnorm(32L * 1000L, 0, 0.5), 32L) + outer(1:32 %% 4L > 0L, rnorm(1000L))
  expect_equal(n_found(labels, tree), c(0L, 0L, 0L))
  expect_equal(n_found(labels > 0.5, tree, "state"), 0L)
  labels[1:8, 1:80] <- rnorm(8L) + rnorm(640L, 0, 0.05)
  expect_equal(local_search(labels, tree)$genes, list(paste0("gene", 1:80)))
})

test_that("what nodes inherit is no module, and hides none", {
  set.seed(2)
  tree <- ape::rtree(16L)
  labels <- inherit(tree, rnorm(1000L), function(x) x + rnorm(1000L))
  expect_equal(n_found(labels, tree), c(0L, 0L, 0L))
  expect_equal(n_found(labels > 0, tree, "state"), 0L)
  nodes <- unique(c(tree$edge[1:8, ]))
  labels[nodes, 1:80] <- rnorm(9L) + rnorm(720L, 0, 0.05)
  expect_equal(local_search(labels, tree)$genes, list(paste0("gene", 1:80)))
  change <- function(x) pmax(0, x + sample(-1:1, 3000L, TRUE, c(0.04, 0.92, 0.04)) * (x > 0))
  expect_equal(n_found(inherit(tree, sample(3L, 3000L, TRUE), change), tree), c(0L, 0L, 0L))
})

test_that("short genes, with their many zeros, are no module on a large tree", {
  set.seed(3)
  expected <- outer(rlnorm(598L, -4, 1), rlnorm(400L, 6, 1))
  labels <- matrix(rpois(length(expected), expected), 598L) / expected
  expect_equal(n_found(labels, ape::rtree(300L), "correlation"), 0L)
})
