test_that("rooting for display keeps distances, and each split's support", {
  tree <- ape::read.tree(text = "((a:1,b:1)0.6:1,(c:1,(d:1,e:9)0.7:1)0.8:1,f:1)1;")
  tree$node.label <- as.numeric(tree$node.label)
  rooted <- root_on_split(tree, central_split(tree))
  expect_equal(stats::cophenetic(rooted), stats::cophenetic(tree))
  layout <- tree_layout(rooted)
  key_above <- function(nodes) split_keys(tree)[match(nodes, tree$edge[, 2L])]
  expect_identical(layout$key[layout$x_parent == 0], key_above(c(5L, 5L)))
  expect_equal(layout$support[match(key_above(8:10), layout$key)], c(0.6, 0.8, 0.7))
  expect_setequal(layout$y[!is.na(layout$name)], 1:6)
})

test_that("two trees are compared by their names, not their order", {
  withr::local_pdf(NULL)
  fit <- function(rows, tree) {
    short_coevrj(coevolved$alignment[rows, ], tree, "none", fixed = list(lengths = TRUE))
  }
  marked <- function(figure) sum(ggplot2::layer_data(figure, 1L)$colour != "black")
  first <- fit(1:24, coevolved$tree)
  expect_identical(marked(coevrj_compare_trees(first, fit(24:1, coevolved$tree))), 0L)
  other <- withr::with_seed(1L, ape::rtree(24L, rooted = FALSE))
  figure <- coevrj_compare_trees(first, fit(24:1, other))
  expect_equal(marked(figure), c(ape::dist.topo(coevolved$tree, other)))
  expect_silent(print(figure))
  fewer <- fit(-1L, ape::drop.tip(coevolved$tree, 1L))
  expect_error(coevrj_compare_trees(first, fewer), class = "coevrs_error_names")
})

test_that("a large tree names only the sequences that have room", {
  withr::local_seed(1L)
  tree <- ape::rtree(300L, rooted = FALSE)
  fit <- short_coevrj(coevrj_simulate(tree, 4L), tree, "none", "jc", list(lengths = TRUE), runs = 1)
  names <- ggplot2::layer_data(plot(fit), 3L)
  expect_length(names$label, 75L)
  expect_gte(min(diff(sort(names$y))), 4)
})
