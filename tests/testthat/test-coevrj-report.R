test_that("a report holds the pairs and the tree, and names stay text", {
  skip_if_not_installed("DT")
  skip_if_not(rlang::is_installed("rmarkdown") && rmarkdown::pandoc_available())
  alignment <- rbind(ape::as.character.DNAbin(coevolved$alignment), `<b>none` = "n")
  file <- withr::local_tempfile(fileext = ".html")
  page <- function(fit, ...) paste(readLines(write_report(fit, file, ...)), collapse = "")
  full <- page(suppressMessages(short_coevrj(alignment)), reference = "t1")
  for (text in c("position1", "The tree", "NOT CONVERGED", "&lt;b&gt;none", "pnas.1813836116")) {
    expect_true(grepl(text, full, fixed = TRUE), label = text)
  }
  expect_false(grepl("<b>none", full, fixed = TRUE))
  warming <- page(short_coevrj(coevolved$alignment, iterations = 5))
  expect_true(grepl("ended in its warm-up", warming, fixed = TRUE))
})
