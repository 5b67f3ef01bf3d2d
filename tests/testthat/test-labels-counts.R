counts <- cbind(
  same = c(a = 2, b = 2, c = 2, d = 2, e = 2), clade = c(1, 1, 1, 4, 4), lost = c(1, 0, 1, 1, 1),
  unknown = c(NA, 3, 3, 3, 3)
)

test_that("changes fall on the branch that explains them", {
  labels <- labels_from_counts(counts[5:1, ], five_tips())
  expect_equal(labels[c("d..e", "b", "a"), "clade"], c(d..e = 3, b = 0, a = 0), tolerance = 0.4)
  expect_equal(unname(colSums(labels[, c("same", "lost")] != 0)), c(0, 1))
  expect_equal(labels["b", "lost"], -1)
  expect_identical(names(which(is.na(labels[, "unknown"]))), "a")
  nodes <- labels_from_counts(counts, five_tips(), on = "nodes")
  expect_equal(nodes[1:5, ], counts)
})

test_that("results do not depend on threads, and oversized families are listed", {
  run <- function(threads) {
    set.seed(1)
    labels_from_counts(cbind(counts, huge = 5000), five_tips(), threads = threads)
  }
  expect_message(labels <- run(1L), "huge")
  expect_identical(suppressMessages(run(2L)), labels)
  expect_length(attr(labels, "simulated"), 10L)
})

test_that("a planted expansion is found, and independent families give nothing", {
  set.seed(1)
  tree <- ape::rcoal(10L)
  tree$edge.length <- rep(1, 18L)
  nodes <- matrix(sample(3L, 1500L, TRUE), 19L, 1500L, byrow = TRUE)
  edges <- random_subtree(tree, c(4L, 4L), path = TRUE)
  evolve <- function(planted) {
    for (e in rev(ape::postorder(tree))) {
      above <- nodes[tree$edge[e, 1L], ]
      change <- rbinom(1500L, above, 0.04) - rbinom(1500L, above, 0.04)
      nodes[tree$edge[e, 2L], ] <- above + replace(change, planted, 2L * (e %in% edges))
    }
    labels_from_counts(structure(nodes[1:10, ], dimnames = list(tree$tip.label, NULL)), tree)
  }
  expect_equal(nrow(local_search(evolve(integer()))), 0L)
  expect_gt(mean(local_search(evolve(1:60))$genes[[1L]] %in% paste0("gene", 1:60)), 0.9)
})
