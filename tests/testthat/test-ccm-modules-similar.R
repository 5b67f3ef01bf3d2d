test_that("groups of similar profiles are those of a search of all pairs", {
  withr::local_seed(1L)
  founders <- matrix(stats::runif(130L * 8L) < rep(1:8 / 9, each = 130L), 130L)
  present <- xor(founders[, rep(1:8, 6L)], stats::runif(130L * 48L) < 0.03)
  present[sample(length(present), 20L)] <- NA
  for (share in c(0, 0.04, 0.2)) {
    similar <- outer(1:48, 1:48, Vectorize(function(i, j) {
      a <- present[, i]
      b <- present[, j]
      differences <- sum(a != b, na.rm = TRUE) + sum(is.na(a) != is.na(b)) / 2
      differences <= min(share * 130, sum(a & b, na.rm = TRUE) / 4, sum(!a & !b, na.rm = TRUE) / 4)
    }))
    expected <- igraph::components(igraph::graph_from_adjacency_matrix(similar + 0))$membership
    found <- similar_profiles(as_states(present), share, 2L)
    expect_identical(match(found, found), match(expected, expected))
  }
})

test_that("a lone gene joins the nearest module, and never another lone gene", {
  has <- function(...) 1:100 %in% c(...)
  present <- cbind(
    has(1:20), has(1:20), has(1:26), has(1:26), has(1:20, 90:93), has(2:25, 99L), has(1:20, 80:86),
    has(50:70), has(50:74)
  )
  cluster <- c(1L, 1L, 2L, 2L, 3:7)
  expect_identical(
    adopt_lone_genes(cluster, present, 0.03, 2L, NULL), c(1L, 1L, 2L, 2L, 1L, 2L, 5:7)
  )
  expect_identical(adopt_lone_genes(cluster, present, 0, 2L, NULL), cluster)
})
