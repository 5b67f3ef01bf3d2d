test_that("names of clades are unique, and do not depend on order", {
  tree <- newick("((b,(a)),(e,d,c));")
  expect_setequal(clade_names(tree), c(letters[1:5], "a^1", "a..b", "c..d", "a..c"))
  set.seed(1)
  tree <- ape::rtree(40L)
  expect_setequal(clade_names(ape::ladderize(tree)), clade_names(tree))
  expect_equal(anyDuplicated(clade_names(tree)), 0L)
})
