test_that("CAFE's columns are matched to the tree by their numbers", {
  dir <- withr::local_tempdir()
  tree <- "  TREE 1 = ((cat<2>_2:1,dog_x<1>*_5:1)<4>*_3:1,rat<0>_1:2)<3>_2;"
  writeLines(c("#nexus", "BEGIN TREES;", tree, "END;"), file.path(dir, "Gamma_asr.tre"))
  expect_error(read_cafe(dir), "count.tab", class = "coevrs_error_file")
  rows <- c("FamilyID\trat<0>\tdog_x<1>\tcat<2>\t<3>\t<4>", "OG1\t1\t5\t2\t2\t3")
  writeLines(rows, file.path(dir, "Gamma_count.tab"))
  expect_message(labels <- read_cafe(dir), "differ")
  expect_equal(labels[, 1L], c(cat..dog_x = 1, cat = -1, dog_x = 2, rat = -1))
  writeLines(sub("\t5", "\tfive", rows), file.path(dir, "Gamma_count.tab"))
  expect_error(read_cafe(dir), "five", class = "coevrs_error_data")
})

test_that("the families' names need not come first", {
  dir <- withr::local_tempdir()
  writeLines("TREE 1 = (cat<0>_2:1,rat<1>_1:2)<2>_2;", file.path(dir, "Base_asr.tre"))
  rows <- c("cat<0>\trat<1>\t<2>\tFamilyID", "2\t1\t2\tOG1")
  writeLines(rows, file.path(dir, "Base_count.tab"))
  expect_equal(colnames(quietly(read_cafe(dir))), "OG1")
})

test_that("the null of CAFE's labels has every family at the root, as CAFE has", {
  dir <- withr::local_tempdir()
  tree <- "TREE 1 = (((a<0>_1:1,b<1>_1:1)<4>_1:1,c<2>_1:2)<5>_1:1,d<3>_1:3)<6>_1;"
  young <- paste0("y", 1:100, "\t1\t0\t0\t0\t1\t1\t1")
  old <- paste0("o", 1:100, strrep("\t1", 7L))
  rows <- c("FamilyID\ta<0>\tb<1>\tc<2>\td<3>\t<4>\t<5>\t<6>", young, old)
  at_root <- function(labels) mean(vapply(attr(labels, "simulated"), \(x) mean(x[5L, ] > 0), 1))
  set.seed(1)
  for (model in c("Base", "Gamma")) {
    writeLines(tree, file.path(dir, paste0(model, "_asr.tre")))
    writeLines(rows, file.path(dir, paste0(model, "_count.tab")))
    labels <- quietly(read_cafe(dir, "nodes", model))
    expect_identical(at_root(labels), 1)
  }
  expect_warning(own <- labels_from_counts(labels[1:4, ], attr(labels, "tree"), "nodes"), "\"a\"")
  expect_lt(at_root(own), 0.8)
})
