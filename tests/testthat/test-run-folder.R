open_and_close <- function(dir, input = list(x = 1), kind = "test", version = 1L) {
  open_run_folder(dir, kind, version, input)
}

test_that("a folder of other data, another kind or other files is refused untouched", {
  dir <- withr::local_tempfile()
  open_and_close(dir)
  before <- tools::md5sum(list.files(dir, full.names = TRUE))
  expect_error(open_and_close(dir, list(x = 2)), "other data.*x", class = "coevrs_error_folder")
  expect_error(open_and_close(dir, kind = "other"), "another kind", class = "coevrs_error_folder")
  expect_identical(open_and_close(dir, version = 2L)$version, 1L)
  newer <- open_and_close(withr::local_tempfile(), version = 2L)$path
  expect_error(open_and_close(newer), "format 2", class = "coevrs_error_folder")
  expect_identical(tools::md5sum(list.files(dir, full.names = TRUE)), before)
  own <- withr::local_tempdir()
  file.create(file.path(own, "thesis.tex"))
  expect_error(open_and_close(own), "thesis", class = "coevrs_error_folder")
  expect_identical(list.files(own), "thesis.tex")
})

test_that("a second process cannot write to an open folder", {
  skip_on_os("windows")
  dir <- withr::local_tempfile()
  script <- text_file(sprintf(
    "f <- function() coevrs:::open_run_folder('%s', 'test', 1L, list(x = 1))
     cat(tryCatch(f()$kind, coevrs_error_folder = function(e) 'locked'))", dir
  ))
  other <- function() system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  while_open <- function() {
    open_run_folder(dir, "test", 1L, list(x = 1))
    other()
  }
  expect_identical(c(while_open(), other()), c("locked", "test"))
})

test_that("a full disk leaves what was written", {
  skip_if_not(file.exists("/dev/full"))
  folder <- open_and_close(withr::local_tempfile())
  write_part(folder, "part", "first")
  file.symlink("/dev/full", file.path(folder$path, "part.partial"))
  expect_error(write_part(folder, "part", "second"), "safe", class = "coevrs_error_folder")
  expect_identical(read_part(folder, "part"), "first")
})
