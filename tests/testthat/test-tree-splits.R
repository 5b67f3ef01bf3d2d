test_that("two trees share the keys of just the splits that they share", {
  withr::local_seed(1L)
  tree <- ape::rtree(60L, rooted = FALSE)
  other <- ape::root(ape::unroot(ape::multi2di(ape::di2multi(tree, 0.3))), "t7")
  expect_identical(other$tip.label, tree$tip.label)
  differing <- sum(!split_keys(tree) %in% split_keys(other))
  expect_equal(2 * differing, c(ape::dist.topo(tree, other)))
})

test_that("the central split halves the longest path", {
  withr::local_seed(1L)
  tree <- ape::rtree(30L, rooted = FALSE)
  distances <- unname(ape::dist.nodes(tree))
  expect_equal(distances_from(tree, 3L), distances[3L, ])
  edge <- match(central_split(tree), split_keys(tree))
  reach <- apply(distances[tree$edge[edge, ], ], 1L, max)
  expect_equal(sum(reach) - tree$edge.length[[edge]], max(distances))
})
