test_that("names of clades are unique, and do not depend on order", {
  tree <- newick("((b,(a)),(e,d,c));")
  expect_setequal(clade_names(tree), c(letters[1:5], "a^1", "a..b", "c..d", "a..c"))
  set.seed(1)
  tree <- ape::rtree(40L)
  expect_setequal(clade_names(ape::ladderize(tree)), clade_names(tree))
  expect_equal(anyDuplicated(clade_names(tree)), 0L)
})

test_that("damaged Newick gives a tree or nothing", {
  set.seed(1)
  symbols <- strsplit("((a:1,b:2)x:1,(c:1,(d:1,e:1):1):1);", "")[[1L]]
  for (i in 1:300) {
    damaged <- replace(symbols, sample(length(symbols), 2L), sample(c(symbols, "", "'", "["), 2L))
    tree <- parse_newick(paste(damaged, collapse = ""))
    expect_true(is.null(tree) || inherits(tree, "phylo"))
  }
})
