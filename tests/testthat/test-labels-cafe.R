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
