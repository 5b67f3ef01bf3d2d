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
  dir <- withr::local_tempfile()
  script <- text_file(sprintf(
    "f <- function() coevrs:::open_run_folder(%s, 'test', 1L, list(x = 1))
     cat(tryCatch(f()$kind, coevrs_error_folder = function(e) 'locked'))", deparse(dir)
  ))
  other <- function() system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  while_open <- function() {
    open_run_folder(dir, "test", 1L, list(x = 1))
    other()
  }
  expect_identical(c(while_open(), other()), c("locked", "test"))
})

test_that("every damaged byte and every cut of a folder is refused", {
  skip_if_not_installed("testthat", "3.1.7")
  dir <- withr::local_tempfile()
  write_part(open_and_close(dir), "part.rds", c(1.5, 2))
  read <- function() read_part(read_run_folder(dir, "test", 1L), "part.rds")
  # Wording a thousand errors would take a minute.
  refuse <- function(kind, ...) rlang::abort("", kind, trace = data.frame())
  local_mocked_bindings(stop_coevrs = refuse)
  for (path in file.path(dir, c(folder_manifest, "part.rds"))) {
    bytes <- readBin(path, "raw", 1e4)
    flipped <- lapply(seq_along(bytes), function(i) replace(bytes, i, xor(bytes[i], as.raw(1L))))
    cut <- lapply(seq_along(bytes) - 1L, utils::head, x = bytes)
    refused <- vapply(c(flipped, cut), function(damaged) {
      writeBin(damaged, path)
      isTRUE(tryCatch(read(), folder = function(cause) TRUE))
    }, NA)
    expect_true(all(refused))
    writeBin(bytes, path)
  }
  expect_identical(read(), c(1.5, 2))
  expect_identical(readRDS(file.path(dir, "part.rds")), c(1.5, 2))
})

test_that("a part of another run, or under another name, is refused", {
  own <- open_and_close(withr::local_tempfile())
  other <- open_and_close(withr::local_tempfile(), list(x = 2))
  write_part(other, "first", 1)
  copies <- file.path(c(own$path, other$path), c("first", "second"))
  file.copy(file.path(other$path, "first"), copies)
  expect_error(read_part(own, "first"), "another run", class = "coevrs_error_folder")
  expect_error(read_part(other, "second"), "Delete it", class = "coevrs_error_folder")
})

test_that("a folder from 0.3.0 is read, and what is added to it is checked", {
  dir <- withr::local_tempdir()
  file.copy(list.files(test_path("stored", "0.3.0", "scan"), full.names = TRUE), dir)
  folder <- open_run_folder(dir, "ccm_scan", 1L, readRDS(file.path(dir, folder_manifest))$input)
  expect_identical(read_part(folder, "block-000002.rds")$index, 2L)
  write_part(folder, "new", 1:100 + 0.5)
  folder <- read_run_folder(dir, "ccm_scan", 1L)
  expect_identical(read_part(folder, "new"), 1:100 + 0.5)
  path <- file.path(dir, "new")
  writeBin(replace(readBin(path, "raw", 1e4), 200:300, as.raw(0L)), path)
  expect_error(read_part(folder, "new"), "damaged", class = "coevrs_error_folder")
})

test_that("a folder's name may hold any letter in the C locale", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  withr::with_locale(c(LC_CTYPE = "C"), {
    write_part(open_and_close("r\xc3\xa9sultats"), "part", 1)
    expect_identical(read_part(open_and_close("r\u00e9sultats"), "part"), 1)
    expect_identical(lapply(list.files(), charToRaw), list(charToRaw("r\u00e9sultats")))
  })
})
