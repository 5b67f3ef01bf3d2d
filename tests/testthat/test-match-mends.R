test_that("the lines that an error shows do mend the names", {
  withr::local_options(cli.condition_width = Inf)
  ids <- paste0("s", c(1:3, 10:12))
  cases <- list(
    list(paste0(ids, ".velvet"), paste0(ids, "_", 2001:2006), "suffix"),
    list(paste0("RS_", ids), ids, "prefix"),
    list(paste0("GCF_", ids, ".1"), paste0("GCF_", ids, ".1_ASM", 1:6, "v1_genomic"), "suffix"),
    list(ids, paste0(month.name[1:6], "|", ids), "prefix"),
    list(paste0("X", 1:6), as.character(1:6), "prefix")
  )
  for (case in cases) {
    profiles <- matrix(0L, 6L, dimnames = list(case[[1L]], "x"))
    tree <- ape::stree(6L, tip.label = case[[2L]])
    error <- expect_error(match_tips(rownames(profiles), tree), case[[3L]])
    eval(str2expression(grep("<-", strsplit(conditionMessage(error), "\n")[[1L]], value = TRUE)))
    expect_identical(rownames(profiles), tree$tip.label)
  }
})

test_that("names that have nothing in common get no mend", {
  expect_null(mismatch_cause(c("cat", "dog"), c("oak", "elm")))
})
