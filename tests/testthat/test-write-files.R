test_that("a disk that fills at any point leaves the old files, and nothing else", {
  skip_on_os("windows")
  dir <- withr::local_tempdir()
  paths <- file.path(dir, c("small", "50% {x}"))
  write_files(list("old", "old"), paths, NULL)
  # With a limit on the size of files, a write fails as it does on a full disk.
  script <- text_file(
    "paths <- commandArgs(TRUE)",
    "for (n in c(500, 5000, 50000)) for (gzip in c(FALSE, TRUE)) cat(tryCatch(",
    "  coevrs:::write_files(list('new', data.frame(x = runif(n))), paths, NULL, gzip = gzip),",
    "  coevrs_error_file = function(e) grepl('{x}', conditionMessage(e), fixed = TRUE)), '')"
  )
  command <- shQuote(c(file.path(R.home("bin"), "Rscript"), script, paths))
  said <- system(paste(c("trap '' XFSZ; ulimit -f 2;", command), collapse = " "), intern = TRUE)
  expect_identical(said, strrep("TRUE ", 6L))
  left <- list.files(dir, all.files = TRUE, full.names = TRUE, no.. = TRUE)
  expect_identical(lapply(left, readLines), list("old", "old"))
})

test_that("a table comes back with its numbers exact and its text as text", {
  path <- withr::local_tempfile()
  table <- new_frame(
    name = c("=sum(1)", "a\t\"b\"", "caf\u00e9", NA, "-"), x = c(1 / 3, 1e-300, NA, NaN, -Inf),
    n = c(100000L, 0L, NA, -2L, 1L), genes = list(c("a", "b"), "c", "d", "e", "f")
  )
  for (gzip in c(FALSE, TRUE)) {
    write_files(list(table), path, NULL, gzip = gzip)
    back <- utils::read.delim(path, encoding = "UTF-8")
    expect_identical(back$name, c("'=sum(1)", table$name[2:4], "'-"))
    expect_identical(back[c("x", "n")], table[c("x", "n")])
    expect_identical(back$genes[1:2], c("a|b", "c"))
  }
})

test_that("only a file is replaced, and it keeps its mode and the links to it", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  write_files(list("old"), "file", NULL)
  Sys.chmod("file", "600")
  file.symlink("file", "link")
  refused <- function(...) expect_error(write_files(list("new"), ...), class = "coevrs_error_file")
  refused("link", NULL, overwrite = FALSE)
  refused(".", NULL)
  refused(file.path("no", "folder"), NULL)
  close(fifo("pipe", "w+"))
  refused("pipe", NULL)
  write_files(list("new"), "link", NULL)
  expect_identical(c(readLines("file"), format(file.mode("file"))), c("new", "600"))
})
