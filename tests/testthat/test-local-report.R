test_that("a report holds the modules' genes as text, and says so when there are none", {
  skip_if_not_installed("DT")
  skip_if_not(rmarkdown::pandoc_available())
  sim <- planted(1L, module_edges = 6L)
  colnames(sim$labels)[colnames(sim$labels) == sim$truth$genes[[1L]][[1L]]] <- "<b>mine</b>"
  file <- withr::local_tempfile(fileext = ".html")
  page <- function(modules) paste(readLines(write_report(modules, file)), collapse = "")
  text <- page(local_search(sim$labels))
  for (part in c("Module 1: its branches", sim$truth$genes[[1L]][[2L]], "Tuller", "Null (rates)")) {
    expect_true(grepl(part, text, fixed = TRUE), label = part)
  }
  expect_false(grepl("<b>mine</b>", text, fixed = TRUE))
  expect_true(grepl("would have found", page(local_search(planted(1L, n_modules = 0L)$labels))))
})
