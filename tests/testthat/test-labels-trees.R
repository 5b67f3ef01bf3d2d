test_that("lengths go to their own branch, whatever the root and the missing species", {
  genes <- list(
    whole = newick("(d:4,e:5,(c:3,(a:1,b:2):7):6);"),
    part = newick("(a:1,c:3,(d:4,e:5):6);")
  )
  labels <- labels_from_trees(genes, five_tips(), relative = FALSE)
  branches <- c(letters[1:5], "d..e", "a..b", "c..d")
  expect_equal(unname(labels[branches, ]), cbind(c(1:7, 7), c(NA, NA, 3:6, NA, NA)))
})

test_that("relative rates remove the gene's rate and the branch's length", {
  genes <- lapply(1:30, function(rate) replace(five_tips(), "edge.length", list(rate * (1:8))))
  genes[[1L]] <- ape::drop.tip(genes[[1L]], "a")
  expect_equal(range(labels_from_trees(genes, five_tips()), na.rm = TRUE), c(1, 1))
})

test_that("a length that spans several branches gives one label, on the longest", {
  sim <- rate_trees(1L, 40L, 12L)
  exact <- function(rate) replace(sim$tree, "edge.length", list(rate * sim$tree$edge.length))
  genes <- c(lapply(1:30, exact), list(ape::drop.tip(exact(2), c("t1", "t5"))))
  labels <- labels_from_trees(genes, ape::unroot(sim$tree))
  expect_identical(sum(!is.na(labels[, 31L])), 2L * 10L - 3L)
  expect_equal(range(labels, na.rm = TRUE), c(1, 1), tolerance = 1e-6)
  usual <- ape::unroot(sim$tree)$edge.length
  expect_equal(attr(labels, "weights"), usual / (usual + mean(usual)), tolerance = 1e-6)
})

test_that("the noise of a very long branch does not show in the other labels", {
  set.seed(1)
  tree <- ape::rtree(20L, rooted = FALSE, br = function(n) c(1, rep(0.02, n - 1L)))
  estimate <- function(i) replace(tree, "edge.length", list(rpois(37L, 500 * tree$edge.length)))
  noisy <- function(gene) replace(gene, "edge.length", list(gene$edge.length * rlnorm(37L, 0, 0.2)))
  labels <- labels_from_trees(lapply(lapply(1:300, estimate), noisy), tree)
  # Lengths that are divided by their total give 0.12.
  expect_lt(sd(colMeans(labels[-which.max(tree$edge.length), ])), 0.03)
})

test_that("a saturated length changes hardly any other label", {
  sim <- rate_trees(1L, 30L)
  clean <- labels_from_trees(sim$genes, sim$tree)
  sim$genes[[1L]]$edge.length[[5L]] <- 50
  ratios <- (labels_from_trees(sim$genes, sim$tree) / clean)[-5L, ]
  expect_lt(max(abs(ratios - 1), na.rm = TRUE), 0.02)
})

test_that("a few genes are compared with the species tree, and not with each other", {
  file <- case_file("few-gene-trees", "genes.tre")
  tree <- ape::read.tree(case_file("few-gene-trees", "species.nwk"))
  expect_message(labels <- labels_from_trees(file, tree), "only 2 genes")
  expect_equal(cor(labels[, 1L], labels[, 2L], method = "spearman"), 0.9, tolerance = 0.02)
  tree$edge.length <- NULL
  expect_error(labels_from_trees(file, tree), "branch lengths", class = "coevrs_error_data")
  genes <- ape::read.tree(file)[c(1L, 2L, 1L)]
  expect_warning(labels_from_trees(unname(genes), tree), "-0.5", class = "coevrs_warning_rates")
})

test_that("conflicts and unusable trees are named", {
  file <- withr::local_tempfile(lines = c(
    "gene\ttree", "ok\t((a:1,b:1):1,c:1,(d:1,e:1):1);", "",
    "odd {1}\t((a:1,c:1):1,b:1,(d:1,e:1):1);",
    "twice\t((a:1,a:1):1,c:1);"
  ))
  labels <- suppressMessages(labels_from_trees(file, five_tips()))
  expect_equal(attr(labels, "dropped")$name, c("twice", "odd {1}"))
  expect_equal(names(which(!is.na(labels[, "odd {1}"]))), c("d", "e"))
  strangers <- ape::rtree(5L)
  expect_error(suppressMessages(labels_from_trees(file, strangers)), class = "coevrs_error_names")
  writeLines("cut\t((a:1,b:1):1,c", file)
  expect_error(labels_from_trees(file, five_tips()), "cut", class = "coevrs_error_file")
})

test_that("quoted names may hold quotes and brackets, and comments may hold apostrophes", {
  tree <- five_tips()
  tree$tip.label[1:2] <- c("O'Brien's", "b (2), x")
  file <- withr::local_tempfile(
    lines = "(('O''Brien''s':1,'b (2), x':2)'a''b':7,c[it's rare]:3,(d:4,e:5):6);"
  )
  labels <- labels_from_trees(file, tree, relative = FALSE)
  expect_equal(unname(labels[tree$tip.label, 1L]), 1:5)
  quoted <- tree
  quoted$tip.label[[2L]] <- "'b (2), x'"
  labels <- labels_from_trees(tree, quoted, relative = FALSE)
  expect_equal(unname(labels[tree$tip.label, 1L]), c(1, 1, 1.5, 1, 1))
})
