test_that("the files are read back as the fit", {
  prefix <- file.path(withr::local_tempdir(), "fit")
  paths <- coevrj_write(coevolved_fit, prefix)
  log <- utils::read.delim(paste0(prefix, ".run2.log"))
  expect_equal(log$nu, scalar_draws(coevolved_fit)[, 2L, "nu"])
  expect_equal(log$state, kept_iterations(coevolved_fit))
  trees <- ape::read.nexus(paste0(prefix, ".run1.trees"))
  expect_length(trees, nrow(log))
  expect_true(all.equal(trees[[5L]], coevrj_trees(coevolved_fit)[[5L]]))
  consensus <- paste0(prefix, ".consensus.tre")
  expect_true(all.equal(ape::read.nexus(consensus), coevrj_consensus(coevolved_fit)))
  expect_match(readLines(consensus), "[&posterior=1]", fixed = TRUE, all = FALSE)
  expect_equal(utils::read.delim(paste0(prefix, ".pairs.tsv")), coevrj_pairs(coevolved_fit))

  expect_error(coevrj_write(coevolved_fit, prefix), "overwrite", class = "coevrs_error_file")
  expect_identical(coevrj_write(coevolved_fit, prefix, overwrite = TRUE), paths)
  expect_error(coevrj_write(coevolved_fit, file.path(prefix, "x")), class = "coevrs_error_file")
})

test_that("names are quoted, not altered", {
  lines <- nexus_trees(c("plain_1", "it's (a:b), [c];", "12"), "t", "(1,2,3);", NULL)
  expect_true(all(c("    1 plain_1,", "    2 'it''s (a:b), [c];',", "    3 '12'") %in% lines))
})
