test_that("the summary's inflation is that of all tests", {
  data <- simulated_genes(14L)
  scan <- ccm_scan(data$profiles, data$tree)
  summary <- summary(ccm_scan(data$profiles, data$tree, max_p = 0.01))
  expect_equal(summary$inflation, stats::median(abs(scan$z)) / stats::qnorm(0.75))
  expect_identical(summary$n_tests, 91)
  expect_output(print(summary), "1 positive")
})

test_that("a scan prints briefly, and its columns as any data frame", {
  data <- simulated_genes(14L)
  scan <- ccm_scan(data$profiles, data$tree)
  expect_output(print(scan), "and 81 more")
  expect_output(print(scan[1:2, c("gene1", "rate1")]), "rate1")
})

test_that("identical genes are counted and shown once, with their annotations", {
  data <- planted_elements(c(6L, 3L), 3L, miscalls = 0)
  gene_annotations(data$profiles) <- c(g01 = "urease")
  scan <- ccm_scan(data$profiles, data$tree)
  expect_identical(c(summary(scan)$n_profiles, summary(scan)$n_distinct), c(5L, 2L))
  lines <- utils::capture.output(print(scan))
  expect_length(grep("^ *g01 +g02 \\(\\+4\\)", lines), 1L)
  expect_length(grep("g0[3-6]", lines), 0L)
  expect_match(lines, "g01 +urease", all = FALSE)
})

test_that("in a document, printouts fit 80 columns and give no hints", {
  modules <- awkward_modules()
  data <- simulated_genes(4L)
  colnames(data$profiles) <- strrep(letters[1:4], 60L)
  scan <- ccm_scan(data$profiles, data$tree)
  results <- list(modules, ccm_history(modules), scan, summary(scan), tidy(modules, "pairs"))
  printed <- function() utils::capture.output(for (x in results) print(x))
  expect_match(printed(), "Next:", all = FALSE)
  withr::local_options(knitr.in.progress = TRUE)
  expect_lte(max(nchar(printed(), "width")), 77L)
  expect_false(any(grepl("Next:", printed())))
})
