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

test_that("groups of similar profiles are those of a search of all pairs", {
  withr::local_seed(1L)
  founders <- matrix(stats::runif(130L * 8L) < rep(1:8 / 9, each = 130L), 130L)
  present <- xor(founders[, rep(1:8, 6L)], stats::runif(130L * 48L) < 0.03)
  present[sample(length(present), 20L)] <- NA
  for (share in c(0, 0.1, 0.2)) {
    similar <- outer(1:48, 1:48, Vectorize(function(i, j) {
      a <- present[, i]
      b <- present[, j]
      differences <- sum(a != b, na.rm = TRUE) + sum(is.na(a) != is.na(b)) / 2
      differences <= share * min(sum(a & b, na.rm = TRUE), sum(!a & !b, na.rm = TRUE))
    }))
    expected <- igraph::components(igraph::graph_from_adjacency_matrix(similar + 0))$membership
    found <- similar_profiles(as_states(present), share, 2L)
    expect_identical(match(found, found), match(expected, expected))
  }
})
