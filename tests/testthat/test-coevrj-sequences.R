test_that("a sequence without data is named and left out, from a given tree too", {
  alignment <- read_alignment(case_file("empty-sequence", "aln.fa"))
  expect_message(fit <- short_coevrj(alignment), "empty", class = "coevrs_message_dropped")
  expect_identical(fit$dropped$sequence, "empty")
  expect_identical(fit$runs, short_coevrj(alignment[rownames(alignment) != "empty", ])$runs)
  expect_output(print(fit), "Left out, without data: \"empty\"")

  tree <- withr::with_seed(1L, ape::rtree(8L, tip.label = rownames(alignment)))
  held <- suppressMessages(short_coevrj(alignment, tree, fixed = list(topology = TRUE)))
  expected <- ape::unroot(ape::drop.tip(tree, "empty"))
  expect_equal(c(ape::dist.topo(coevrj_consensus(held), expected)), 0)
  few <- sequences(a = "A", b = "C", c = "G", d = "N")
  expect_error(coevrj(few), "4 sequences with data", class = "coevrs_error_data")
})

test_that("a gap is told from an N in every kind of alignment", {
  skip_if_not_installed("phangorn")
  cells <- sequences(a = "a-n", b = "nc-")
  for (alignment in list(cells, ape::as.DNAbin(cells), phangorn::phyDat(cells))) {
    expect_identical(unname(alignment_gaps(alignment)), unname(cells == "-"))
  }
})
