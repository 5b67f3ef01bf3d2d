test_that("an indirect link goes, with the gene that explains it", {
  data <- simulated_genes(3L, 500L, cbind(1:2, 2:3))
  network <- ccm_network(ccm_scan(data$profiles, data$tree), min_score = 0)
  pruned <- ccm_prune(network, data$profiles, data$tree)
  expect_identical(links_of(pruned), c("ab", "bc"))
  p <- tidy(ccm_fit(data$profiles, data$tree))$p.value[[8L]]
  expected <- data.frame(gene1 = "a", gene2 = "c", explained_by = "b", p = p)
  expect_equal(attr(ccm_cluster(pruned), "removed"), expected, tolerance = 1e-4)
})

test_that("identical and complementary genes keep their links and add no work", {
  data <- simulated_genes(3L, 500L, cbind(1:2, 2:3))
  profiles <- cbind(data$profiles, d = data$profiles[, "b"], e = 1L - data$profiles[, "b"])
  network <- ccm_network(ccm_scan(profiles, data$tree), min_score = 0, sign = "both")
  pruned <- ccm_prune(network, profiles, data$tree)
  expect_identical(setdiff(links_of(network), links_of(pruned)), "ac")
  expect_identical(attr(pruned, "cliques_fitted"), 1)
})

test_that("the result is that of visiting the links one by one", {
  data <- simulated_genes(7L, 150L, cbind(1:6, 2:7), 1.2)
  network <- ccm_network(ccm_scan(data$profiles, data$tree), min_score = 0, max_q = 1)
  naive <- network
  for (link in asplit(igraph::as_edgelist(network)[order(igraph::E(network)$weight), ], 1L)) {
    linked <- igraph::as_adjacency_matrix(naive, sparse = FALSE)
    thirds <- names(which(colSums(linked[link, ]) == 2))
    p <- vapply(
      thirds,
      function(third) tidy(ccm_fit(data$profiles[, c(link, third)], data$tree))$p.value[[7L]], 0
    )
    if (any(p > 0.05)) naive <- igraph::delete_edges(naive, paste(link, collapse = "|"))
  }
  expect_lt(igraph::ecount(naive), igraph::ecount(network))
  expect_identical(links_of(ccm_prune(network, data$profiles, data$tree)), links_of(naive))
})

test_that("a link that takes two genes to explain needs a clique of four", {
  linked <- rbind(c(1L, 2L), c(1L, 3L), c(2L, 4L), c(3L, 4L), c(2L, 3L))
  data <- simulated_genes(4L, 4000L, linked, 0.6)
  network <- ccm_network(ccm_scan(data$profiles, data$tree), min_score = 0)
  prune <- function(size) attr(ccm_prune(network, data$profiles, data$tree, 0.01, size), "removed")
  expect_identical(nrow(prune(3L)), 0L)
  expect_setequal(strsplit(prune(4L)$explained_by, " + ", fixed = TRUE)[[1L]], c("b", "c"))
})

test_that("twins that are not linked make no triangle", {
  data <- simulated_genes(3L, 500L, cbind(1:2, 2:3))
  profiles <- cbind(data$profiles, d = 1L - data$profiles[, "a"])
  path <- network_of(c("a", "c"), c("c", "b"), c("b", "d"), weight = 1:3)
  expect_identical(links_of(ccm_prune(path, profiles, data$tree)), links_of(path))
})
