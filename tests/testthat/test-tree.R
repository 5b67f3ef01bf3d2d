test_that("faulty lengths are refused, naming the tips below them", {
  tree <- ape::read.tree(text = "((a:1,b:-1):1,c:1);")
  expect_error(check_tree(tree), "negative.*\"b\"", class = "coevrs_error_tree")
  tree$edge.length[[3L]] <- NA
  expect_error(check_tree(tree), "missing.*\"b\"", class = "coevrs_error_tree")
  tree$edge.length <- NULL
  expect_error(check_tree(tree), "no branch lengths", class = "coevrs_error_tree")
  expect_identical(check_tree(tree, lengths = FALSE), tree)
})

test_that("a malformed phylo is refused", {
  tree <- ape::read.tree(text = "((a:1,b:1):1,(c:1,d:1):1);")
  damaged <- list(
    list(edge = NULL), list(edge = tree$edge[-1L, ]), list(edge = tree$edge[, 2:1]),
    list(edge = replace(tree$edge, 1L, NA)), list(edge = replace(tree$edge, 1L, 6L)),
    list(Nnode = 9L), list(Nnode = NULL), list(tip.label = 1:4), list(edge.length = 1:2)
  )
  for (damage in damaged) {
    expect_error(check_tree(modifyList(tree, damage)), "malformed", class = "coevrs_error_tree")
  }
  expect_error(check_tree("tree.nwk"), "read.tree", class = "coevrs_error_argument")
})

test_that("duplicate tips are named", {
  tree <- ape::read.tree(text = "((a:1,b:1):1,a:1);")
  expect_error(check_tree(tree), "Duplicated: \"a\"", class = "coevrs_error_names")
  tree$tip.label[[1L]] <- NA
  expect_error(check_tree(tree), "apostrophe", class = "coevrs_error_names")
})

test_that("orders, depths and heights are ape's", {
  withr::local_seed(1L)
  tree <- ape::reorder.phylo(ape::di2multi(ape::rtree(40L), 0.2), "postorder")
  expect_identical(cladewise(tree), ape::reorder.phylo(tree))
  expect_equal(node_depths(tree), ape::node.depth.edgelength(tree))
  expect_equal(sum_below(tree, rep(1, 40L)), ape::node.depth(tree)[tree$edge[, 2L]])
  tree <- cladewise(tree)
  expect_equal(edge_coordinates(tree)$y, ape::node.height(tree)[tree$edge[, 2L]])
})

test_that("a ladder of 50,000 tips is pruned and laid out", {
  ladder <- structure(ape::stree(50000L, "left"), order = NULL)
  tree <- quietly(match_tips(ladder$tip.label[-1L], ladder))$tree
  expect_identical(max(edge_coordinates(tree)$x), 49998)
})

test_that("a root edge roots no tree", {
  expect_false(is_rooted(ape::read.tree(text = "(a:1,b:1,c:1):0.0;")))
  expect_false(is_rooted(ape::read.tree(text = "((a:1,b:1,c:1):1);")))
  expect_true(is_rooted(ape::read.tree(text = "(a:1,(b:1,c:1,d:1):1):0.5;")))
  fits <- lapply(c("unrooted_iqtree.nwk", "unrooted_raxml8.nwk"), function(name) {
    tree <- ape::read.tree(case_file("trees", name))
    quietly(ccm_fit(read_profiles(case_file("trees", "two_genes.tsv"), tree), tree))
  })
  expect_identical(coef(fits[[2L]]), coef(fits[[1L]]))
  expect_equal(fits[[2L]]$beta[[1L, 2L]], 0.936, tolerance = 1e-3)
})
