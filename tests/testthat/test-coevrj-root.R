test_that("trees are rooted on an outgroup, and keep their distances and support", {
  plain <- coevrj_consensus(coevolved_fit)
  splits <- coevrj_splits(coevolved_fit, 1)
  outgroup <- splits$taxa[[which.min(lengths(splits$taxa))]]
  rooted <- coevrj_consensus(coevolved_fit, outgroup)
  expect_equal(stats::cophenetic(rooted), stats::cophenetic(plain))
  expect_setequal(rooted$node.label, plain$node.label)
  for (tree in list(rooted, coevrj_trees(coevolved_fit, outgroup)[[3L]])) {
    ancestor <- ape::getMRCA(tree, outgroup)
    expect_true(ape::is.rooted(tree))
    expect_setequal(ape::extract.clade(tree, ancestor)$tip.label, outgroup)
    expect_identical(tree$edge[tree$edge[, 2L] == ancestor, 1L], 25L)
  }
  prefix <- file.path(withr::local_tempdir(), "fit")
  coevrj_write(coevolved_fit, prefix, outgroup = outgroup)
  expect_true(all.equal(ape::read.nexus(paste0(prefix, ".consensus.tre")), rooted))
})

test_that("an outgroup that is no clade gives a warning, and an unknown one an error", {
  distances <- stats::cophenetic(coevolved$tree)
  apart <- rownames(which(distances == max(distances), arr.ind = TRUE))
  expect_warning(coevrj_consensus(coevolved_fit, apart), class = "coevrs_warning_outgroup")
  expect_error(coevrj_trees(coevolved_fit, "nobody"), "nobody", class = "coevrs_error_names")
  expect_error(coevrj_trees(coevolved_fit, coevolved_fit$taxa), "every sequence")
})
