test_that("correlations follow those of the normal scores, on the branches that both genes have", {
  set.seed(1)
  labels <- matrix(rnorm(198L * 200L), 198L, dimnames = list(NULL, paste0("g", 1:200)))
  labels[, 2L] <- labels[, 2L] + labels[, 1L]
  labels[, 4L] <- labels[, 4L] - labels[, 3L]
  labels[sample.int(length(labels), 8000L)] <- NA
  pairs <- local_pairs(exp(labels), ape::rtree(100L))
  at <- cbind(pairs$gene1, pairs$gene2)
  expect_identical(nrow(pairs), 19900L)
  expect_equal(pairs$n, crossprod(!is.na(labels))[at])
  expect_gt(cor(pairs$correlation, cor(labels, use = "pairwise")[at]), 0.97)
  expect_equal(at[c(1L, 19900L), ], rbind(c("g1", "g2"), c("g3", "g4")))
  expect_equal(pairs$q, p.adjust(pairs$p, "BH"))
  expect_identical(sum(pairs$q < 0.01), 2L)
  expect_true(mean(pairs$p < 0.01) > 0.004 && mean(pairs$p < 0.01) < 0.012)
})

test_that("a pair's clade is named, can be given back, and does not depend on the query", {
  set.seed(1)
  tree <- ape::stree(128L, "balanced")
  labels <- matrix(rnorm(254L * 100L), 254L)
  labels[2:64, 50L] <- labels[2:64, 1L] + rnorm(63L, 0, 0.3)
  labels[, 60L] <- labels[, 60L] + labels[, 2L]
  all <- local_pairs(labels, tree)
  mine <- local_pairs(labels, tree, query = "gene50")
  expect_identical(unique(mine$gene1), "gene50")
  expect_identical(mine$gene2[[1L]], "gene1")
  expect_equal(clade_edges(tree, clade_top(tree, mine$clade[[1L]])), 2:64)
  expect_gt(mine$clade_correlation[[1L]], 0.85)
  expect_identical(all$clade[all$gene1 == "gene2" & all$gene2 == "gene60"], "whole tree")
  expect_equal(mine$strength, all$strength[all$gene1 == "gene50" | all$gene2 == "gene50"])
  within <- local_pairs(labels, tree, clade = mine$clade[[1L]])
  expect_identical(c(within$gene2[[1L]], within$n[[1L]]), c("gene50", "63"))
  expect_lt(within$p[[1L]], mine$p[[1L]])
})

test_that("pairs that co-vary in one clade alone are found there, without `clade`", {
  set.seed(1)
  tree <- ape::stree(128L, "balanced")
  labels <- matrix(rnorm(254L * 200L), 254L)
  expect_gt(min(local_pairs(labels, tree)$q), 0.05)
  labels[3:33, 11:20] <- labels[3:33, 1:10] + rnorm(310L, 0, 0.3)
  pairs <- local_pairs(labels, tree)
  expect_setequal(pairs$gene2[1:10], paste0("gene", 11:20))
  expect_identical(which(pairs$q < 0.01), 1:10)
  expect_lt(max(pairs$correlation[1:10]), 0.3)
  links <- igraph::as_data_frame(ccm_network(pairs, max_q = 0.01))
  expect_equal(clade_edges(tree, clade_top(tree, unique(links$clade))), 3:33)
  expect_setequal(links$correlation, pairs$correlation[1:10])
})

test_that("reconstructed labels give no false pair, and still give true ones", {
  set.seed(1)
  tree <- ape::rtree(60L)
  profiles <- slow_profiles(tree, 150L)
  expect_gt(min(local_pairs(labels_from_profiles(profiles, tree))$q), 0.05)
  profiles[, 1:5] <- ccm_simulate(tree, 0, 0)[, 1L]
  pairs <- local_pairs(labels_from_profiles(profiles, tree))
  expect_setequal(unlist(pairs[pairs$q <= 0.05, 1:2]), colnames(profiles)[1:5])
})

test_that("pairs of rates feed networks, clusters and enrichment", {
  sim <- rate_trees(1L, 120L, 60L, shared = 8L)
  pairs <- local_pairs(labels_from_trees(sim$genes, sim$tree))
  expect_output(print(subset(pairs, q < 1e-4)), "of 7,140 pairs among 120 genes")
  network <- ccm_cluster(ccm_network(pairs, max_q = 0.001))
  expect_setequal(igraph::V(network)$name, paste0("gene", 1:8))
  terms <- list(together = paste0("gene", 1:8), rest = paste0("gene", 9:120))
  expect_equal(enrich(network, terms)$p[[1L]], 1 / choose(120, 8))
  expect_s3_class(ccm_plot_network(network), "ggplot")
})

test_that("a few chosen genes are refused, and copies among gene trees are not", {
  sim <- rate_trees(1L, 60L)
  labels <- labels_from_trees(c(sim$genes, copy = unname(sim$genes[1:12])), sim$tree)
  expect_error(local_pairs(labels[, 1:7]), "query", class = "coevrs_error_data")
  pairs <- local_pairs(labels)[1:12, ]
  expect_identical(sub("gene", "copy", pairs$gene1), pairs$gene2)
})
