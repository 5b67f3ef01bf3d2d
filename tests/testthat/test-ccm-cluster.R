dense_markov_clusters <- function(weights, inflation) {
  diag(weights) <- apply(weights, 2L, max)
  flow <- prop.table(weights, 2L)
  for (round in 1:100) flow <- prop.table((flow %*% flow)^inflation, 2L)
  igraph::components(igraph::graph_from_adjacency_matrix((flow > 0.01) + 0), "weak")$membership
}

test_that("clusters are those of the dense algorithm, numbered by size", {
  withr::local_seed(1L)
  for (inflation in c(1.5, 2, 3)) {
    network <- igraph::sample_islands(5L, 12L, 0.5, 2L)
    network <- igraph::set_vertex_attr(igraph::simplify(network), "name", value = paste0("g", 1:60))
    network <- igraph::set_edge_attr(
      network, "weight", value = stats::runif(igraph::ecount(network), 1, 2)
    )
    cluster <- igraph::V(ccm_cluster(network, inflation))$cluster
    weights <- igraph::as_adjacency_matrix(network, attr = "weight", sparse = FALSE)
    expect_equal(
      igraph::compare(cluster, dense_markov_clusters(weights, inflation), "adjusted.rand"), 1
    )
    expect_false(is.unsorted(-tabulate(cluster)))
  }
})

test_that("a network without names or with negative weights is refused", {
  expect_error(ccm_cluster(igraph::make_ring(3L)), class = "coevrs_error_names")
  expect_error(ccm_cluster(network_of(c("a", "b"), weight = -1)), class = "coevrs_error_data")
})

test_that("clusters print as a table, and a flow that outgrows the memory is refused", {
  expect_output(print(ccm_cluster(network_of(c("a", "b"), c("c", "d")))), "in 2 clusters")
  withr::local_seed(1L)
  network <- igraph::set_vertex_attr(igraph::sample_gnm(400L, 2000L), "name", value = paste(1:400))
  withr::local_options(coevrs.memory = 1e6)
  expect_error(ccm_cluster(network), class = "coevrs_error_limit")
})
