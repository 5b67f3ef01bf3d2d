test_that("splits and the consensus match ape's", {
  fit <- short_coevrj(coevolved$alignment[1:9, 1:25], pair_model = "none", iterations = 200)
  trees <- coevrj_trees(fit)
  expect_length(trees, glance(fit)$draws)
  expect_output(ape::checkValidPhylo(trees[[1L]]), "^((?!FATAL|MODERATE)[\\s\\S])*$", perl = TRUE)

  # Every tree is rooted beside its first tip, so ape's clades are our splits.
  clades <- ape::prop.part(trees)
  key <- function(taxa) paste(sort(taxa), collapse = " ")
  shares <- attr(clades, "number") / length(trees)
  names(shares) <- vapply(clades, function(tips) key(fit$taxa[tips]), "")
  splits <- coevrj_splits(fit, 0)
  expect_identical(nrow(splits), length(shares) - 1L)
  expect_equal(splits$probability, unname(shares[vapply(splits$taxa, key, "")]))

  consensus <- coevrj_consensus(fit)
  held <- vapply(ape::prop.part(consensus), function(tips) key(fit$taxa[tips]), "")
  expect_setequal(held, names(shares)[shares > 0.5])
  expect_equal(consensus$node.label, unname(shares[held]), tolerance = 1e-3)
  tip_length <- function(tree) tree$edge.length[tree$edge[, 2L] == 3L]
  expect_equal(tip_length(consensus), mean(vapply(unclass(trees), tip_length, 0)))
})
