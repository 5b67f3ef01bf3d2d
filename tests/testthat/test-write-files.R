test_that("a write that fails leaves the old file, and nothing else", {
  path <- file.path(withr::local_tempdir(), "50% {x}.txt")
  write_lines("old", path, NULL)
  fail <- function(partial) {
    writeLines("half", partial)
    stop("The disk is full.")
  }
  expect_error(write_through(path, NULL, fail), "[{]x[}]", class = "coevrs_error_file")
  expect_identical(lapply(list.files(dirname(path), full.names = TRUE), readLines), list("old"))
})
