test_that("a folder gives the plain result, and only its missing blocks are fitted again", {
  data <- simulated_genes(10L)
  dir <- withr::local_tempfile()
  scan <- function(...) ccm_scan(data$profiles, data$tree, block_size = 10L, ...)
  expect_identical(scan(dir = dir), scan())
  blocks <- file.path(dir, block_file(1:5))
  file.remove(blocks[c(2L, 5L)])
  writeLines("half a block", paste0(blocks[[2L]], ".partial"))
  Sys.setFileTime(blocks[[1L]], "2001-01-01")
  expect_error(ccm_read_scan(dir), "3 of its 5", class = "coevrs_error_folder")
  expect_identical(ccm_scan(data$profiles, data$tree, dir = dir), scan())
  expect_lt(file.mtime(blocks[[1L]]), as.POSIXct("2002-01-01"))
})

test_that("a part of a folder has the whole scan's q-values", {
  data <- simulated_genes(10L)
  dir <- withr::local_tempfile()
  all <- ccm_scan(data$profiles, data$tree, dir = dir)
  part <- all[all$p <= 0.5 & (all$gene1 == "b" | all$gene2 == "b"), ]
  expect_equal(by_pair(ccm_read_scan(dir, "b", 0.5)), by_pair(part))
})

test_that("the screen of the paper's test keeps the true pairs, fits its share, and counts all", {
  data <- simulated_genes(26L, 200L, cbind(1:5, 6:10))
  all <- ccm_scan(data$profiles, data$tree, background = FALSE)
  screened <- ccm_scan(
    data$profiles, data$tree, screen = 0.1, block_size = 13L, background = FALSE
  )
  expect_identical(by_pair(screened[1:5, ])[1:6], by_pair(all[1:5, ])[1:6])
  expect_true(nrow(screened) %in% 28:32)
  expect_identical(summary(screened)$n_screened_out, 325 - nrow(screened))
  expect_equal(screened$q, stats::p.adjust(screened$p, "BH", 325L))
})

test_that("the screen keeps the best pairs even when their ties exceed its share", {
  data <- simulated_genes(5L)
  profiles <- structure(
    data$profiles[, c(rep(1L, 6L), 2:5)], dimnames = list(data$tree$tip.label, 1:10)
  )
  expect_gte(sum(ccm_scan(profiles, data$tree, screen = 0.01)$gene2 %in% 2:6), 15L)
})

test_that("a scan too large for memory is saved whole, and returned in part", {
  data <- simulated_genes(20L)
  dir <- withr::local_tempfile()
  all <- ccm_scan(data$profiles, data$tree, dir = dir, block_size = 50L)
  file.remove(file.path(dir, block_file(2:3)))
  withr::with_options(list(coevrs.memory = 100 * bytes_per_row), {
    expect_message(part <- ccm_scan(data$profiles, data$tree, dir = dir), "0.1")
    expect_error(ccm_read_scan(dir), "max_p", class = "coevrs_error_limit")
  })
  expect_equal(by_pair(part), by_pair(all[all$p <= 0.1, ]))
  expect_identical(ccm_read_scan(dir), all)
  file.copy(file.path(dir, block_file(1L)), file.path(dir, block_file(2L)), overwrite = TRUE)
  expect_error(ccm_read_scan(dir), "000002.*damaged", class = "coevrs_error_folder")
})
