test_that("structures are written in three formats, which say if they have not converged", {
  fit <- with_pairs(gappy_fit, list(rbind(c(1, 6), c(2, 5), c(3, 7))))
  files <- structure_files(fit, reference_sequence(fit, "b"), pairs_note(fit))
  expect_identical(files$dbn[2:3], c("GNACC", "([.)]"))
  ct <- utils::read.table(text = files$ct[-1L])
  expect_identical(ct[[5L]], c(4L, 5L, 0L, 1L, 2L))
  expect_identical(paste(ct[[2L]], collapse = ""), "GNACC")

  read <- read_alignment_text(files$sto)
  expect_identical(unname(check_alignment(read)), unname(fit$spec$bases))
  expect_identical(attr(read, "pairs"), data.frame(site1 = 1:3, site2 = c(6L, 5L, 7L)))
  expect_match(files$sto, "SS_cons <<A.>>a$", all = FALSE)

  for (path in coevrj_write(gappy_fit, file.path(withr::local_tempdir(), "fit"))) {
    expect_match(readLines(path), "NOT CONVERGED|\tconverged$", all = FALSE)
  }
})
