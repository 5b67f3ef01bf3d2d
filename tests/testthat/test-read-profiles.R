test_that("the tree shows which way round the table is", {
  by_rows <- text_file("id,a,b,c", "x,1,0,2", "y,0,1,1")
  by_columns <- text_file("id,x,y", "a,1,0", "b,0,1", "c,2,1")
  expect_identical(read_profiles(by_rows, small_tree), small_table)
  expect_identical(read_profiles(by_columns, small_tree), small_table)
  expect_identical(read_profiles(by_rows, genes = "rows"), small_table)
  expect_message(read_profiles(by_rows), "as genomes", class = "coevrs_message_layout")
})

test_that("genomes that the tree lacks are left out and listed", {
  file <- text_file("id,a,b,c,d", "x,1,0,2,1", "y,0,1,1,1")
  expect_message(counts <- read_profiles(file, small_tree), "\"d\"")
  expect_identical(rownames(counts), c("a", "b", "c"))
  expect_identical(attr(counts, "dropped")$name, "d")
})

test_that("duplicate genomes and unmatched names are errors", {
  duplicate <- text_file("genome,x", "a,1", "b,0", "a,2")
  expect_error(read_profiles(duplicate), "Duplicated: \"a\"", class = "coevrs_error_names")
  unmatched <- text_file("genome,x", "A,1", "B,0", "C,2")
  expect_error(read_profiles(unmatched, small_tree), "case", class = "coevrs_error_names")
})

test_that("a damaged file gives a result or a classed error", {
  withr::local_seed(1L)
  clean <- charToRaw("Gene,Total,a,b,c\nx,3,1,0,2\ny,2,0,1,1\n")
  long <- charToRaw("gene,genome\nx,a\nx,c\ny,b\ny,c\n")
  file <- withr::local_tempfile()
  outcomes <- replicate(300L, {
    bytes <- if (runif(1L) < 0.7) clean else long
    bytes[sample(length(bytes), 3L)] <- sample(c(charToRaw(",\n\"; 0a-"), as.raw(c(0, 255))), 3L)
    writeBin(head(bytes, sample(50L, 1L)), file)
    tree <- if (runif(1L) < 0.5) small_tree
    tryCatch(typeof(read_counts(file, tree)), coevrs_error = function(error) "refused")
  })
  expect_setequal(outcomes, c("integer", "refused"))
})
