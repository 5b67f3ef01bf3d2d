test_that("pairs that may be one gene, or lie side by side, are flagged", {
  half <- rep(1:0, each = 10L)
  other <- rep(0:1, 10L)
  profiles <- cbind(
    a = half, copy = 2L * half, opposite = 1L - half, variant = replace(1L - half, 20L, 0L),
    piece = other, near = rev(other) * half, far = replace(other, 1L, NA),
    rare1 = 1:20 %in% 1:2, rare2 = 1:20 %in% 3:4
  )
  rownames(profiles) <- paste0("t", 1:20)
  gene_annotations(profiles) <- data.frame(
    gene = c("a", "variant", "piece", "near", "far", "rare1", "rare2"),
    annotation = c(rep("kinase", 3L), rep("hypothetical protein", 2L), rep("transposase", 2L)),
    fragment = c(1L, 2L, 1L, 1L, 1L, NA, NA), position = c(10L, 10L, 11L, 15L, 16L, NA, NA)
  )
  expect_identical(
    pair_flags(profiles, rep("a", 6L), c("copy", "opposite", "variant", "piece", "near", "far")),
    c("identical", "complement", "variants", "fragments", "neighbours", NA)
  )
  expect_identical(pair_flags(profiles, c("near", "rare1"), c("far", "rare2")), c("neighbours", NA))
  expect_identical(pair_flags(profiles, character(), character()), character())
})
