test_that("a table fits the width, on one line a row, and names what it leaves out", {
  withr::local_options(width = 80L, knitr.in.progress = TRUE)
  long <- strrep(c("a", "b", "c"), 60L)
  table <- new_table(list(gene = long, genes = list(long, "x", NULL), p = c(1e-200, 0, NA)))
  lines <- utils::capture.output(print(table))
  expect_length(lines, 4L)
  expect_true(all(nchar(lines) %in% 76:77))
  expect_identical(sub(".* ", "", lines), c("p", "1e-200", "<1e-300", "NA"))
  table[paste0("number", 1:9)] <- 12345
  lines <- utils::capture.output(print(table, n = 1L))
  expect_lte(max(nchar(lines)), 77L)
  expect_match(lines[[2L]], " 12345$")
  expect_match(paste(lines, collapse = ""), "2 more, with the columns .*number9")
  expect_output(print(table[0L, 1:3]), "gene genes p\n(no rows)", fixed = TRUE)
})

test_that("hints are for the console", {
  expect_output(print_hint("plot()."), "Next: plot().", fixed = TRUE)
  withr::local_options(knitr.in.progress = TRUE)
  expect_silent(print_hint("plot()."))
})

test_that("slow work says what it is doing on a terminal, but not in a log or a document", {
  work <- function() show_status("Working")
  withr::local_options(cli.dynamic = TRUE, knitr.in.progress = NULL)
  expect_match(capture_messages(work()), "Working", all = FALSE)
  expect_silent(withr::with_options(list(cli.dynamic = FALSE), work()))
  expect_silent(withr::with_options(list(knitr.in.progress = TRUE), work()))
})
