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
