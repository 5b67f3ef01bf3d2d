test_that("modules are counted in the clade that holds them", {
  set.seed(1)
  tree <- ape::stree(16L, "balanced")
  labels <- matrix(runif(30L * 400L), 30L)
  labels[2:8, 1:50] <- runif(7L) + runif(350L, 0, 0.03)
  modules <- local_search(labels, tree)
  clades <- list(left = c("t1", "t8"), right = c("t9", "t16"), tip = "t1")
  expect_equal(local_clades(modules, clades)$n_modules, c(1L, 0L, 0L))
  expect_equal(local_clades(modules, clades)$n_edges, c(15L, 15L, 1L))
  by_gene <- local_clades(modules, clades, by_gene = TRUE)
  expect_equal(by_gene$gene[by_gene$n_modules > 0L], paste0("gene", 1:50))
  expect_error(local_clades(modules, list(x = "zz")), "zz", class = "coevrs_error_names")
  expect_output(print(modules), "1 local module by distance")
  expect_output(print(modules[0L, ]), "No local modules")
})

test_that("tidy() ranks each module's genes by membership, which is a leave-one-out correlation", {
  set.seed(1)
  labels <- matrix(rnorm(126L * 300L), 126L)
  labels[, 1:12] <- labels[, 1:12] + outer(rnorm(126L), rep(c(0.8, 2), each = 6L))
  modules <- local_search(labels, ape::stree(64L, "balanced"), "correlation")
  genes <- tidy(modules)
  expect_setequal(genes$gene[1:6], paste0("gene", 7:12))
  scores <- t(qnorm((apply(labels, 1L, rank) - 0.5) / 300))
  own <- scale(scores[modules$edges[[1L]], 1:12])
  expected <- vapply(1:12, function(i) cor(own[, i], rowMeans(own[, -i])), 1)
  # The residuals also lose what the fitted model predicts by chance.
  expect_gt(cor(modules$membership[[1L]], expected), 0.98)
  expect_lt(max(abs(modules$membership[[1L]] - expected)), 0.1)
  expect_named(tidy(modules[0L, ]), c("module", "gene", "membership", "n_genes", "n_edges", "p"))
})

test_that("a search that finds nothing names its null, and a module that it would have found", {
  set.seed(1)
  tree <- ape::rtree(40L)
  labels <- matrix(rnorm(78L * 300L), 78L)
  none <- local_search(labels, tree, "correlation")
  expect_output(print(none), "Null \\(rates\\).*would have found about 10 genes")
  plant <- function(r) {
    labels[, 1:10] <- sqrt(1 - r) * labels[, 1:10] + sqrt(r) * c(scale(rnorm(78L)))
    nrow(local_search(labels, tree, "correlation"))
  }
  expect_identical(plant(1.5 * attr(none, "info")$reach), 1L)
  expect_identical(plant(0.5 * attr(none, "info")$reach), 0L)
})

test_that("what 0.3.0 stored opens, and what a later version stored is refused", {
  old <- readRDS(test_path("stored", "0.3.0", "local.rds"))
  expect_output(print(old$modules), "local modules by")
  for (labels in old[c("counts", "nodes", "profiles", "rates")]) {
    again <- as_labels(labels, old$tree)
    expect_identical(label_values(again), label_values(labels))
    expect_identical(attr(again, "simulated"), attr(labels, "simulated"))
    expect_identical(attr(again, "version"), 1L)
    expect_s3_class(local_search(labels[, 1:20]), "coevrs_modules")
  }
  modules <- local_search(planted(1L)$labels)
  as_before <- structure(
    as.data.frame(modules)[names(old$modules)],
    labels = attr(modules, "labels"), measure = "distance", class = class(old$modules)
  )
  expect_identical(tidy(as_before)$gene, modules$genes[[1L]])
  expect_s3_class(ggplot2::ggplot_build(plot(as_before))$plot, "ggplot")
  expect_error(tidy(structure(modules, version = 2L)), "later version")
  expect_error(local_search(structure(old$rates, version = 2L)), "later version")
})
