test_that("a network holds the strong, significant pairs of the wanted sign", {
  data <- simulated_genes(6L, 400L, cbind(c(1L, 3L), c(2L, 4L)), c(1.3, -1.3))
  scan <- ccm_scan(data$profiles, data$tree)
  expect_identical(links_of(ccm_network(scan, 0.7, sign = "both")), c("ab", "cd"))
  expect_identical(links_of(ccm_network(scan)), "ab")
  expect_identical(links_of(ccm_network(scan, max_q = 0.001, sign = "both")), c("ab", "cd"))
  scan$status[] <- "single_origin"
  expect_message(empty <- ccm_network(scan), "empty")
  expect_equal(igraph::vcount(ccm_cluster(ccm_prune(empty, data$profiles, data$tree))), 0L)
})

test_that("a link needs a good rank at one of its ends, and equal links share a rank", {
  ranks <- best_rank(
    c("a", "a", "a", "b", "b"), c("b", "c", "d", "c", "d"), rep(0, 5L), c(3, 2, 2, 1, 0.5)
  )
  expect_identical(ranks, c(1L, 1L, 1L, 2L, 2L))
})

test_that("odd names survive GraphML", {
  data <- simulated_genes(2L, 400L, strength = 1.3)
  colnames(data$profiles) <- c("<a> \"50%\"", "=b, {c}")
  network <- ccm_prune(ccm_network(ccm_scan(data$profiles, data$tree)), data$profiles, data$tree)
  file <- withr::local_tempfile()
  expect_silent(igraph::write_graph(ccm_cluster(network), file, "graphml"))
  expect_identical(igraph::V(igraph::read_graph(file, "graphml"))$name, colnames(data$profiles))
})
