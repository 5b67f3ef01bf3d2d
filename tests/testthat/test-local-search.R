test_that("the paper's simulation is recovered with errors near 0.1%", {
  errors <- vapply(1:4, function(seed) {
    sim <- planted(seed, n_genes = 1000L, n_modules = 2L, module_genes = 150L, module_edges = 8:9)
    local_accuracy(local_search(sim$labels), sim$truth)
  }, double(4L))
  # One wrong gene among these 1,200 is 0.08%.
  expect_lt(max(rowMeans(errors)), 0.001)
})

test_that("each method finds a planted module of each measure, to the gene and the branch", {
  thresholds <- c(distance = 0.3, correlation = 0.02, state = 0, trend = 0.3)
  for (measure in names(thresholds)) {
    sim <- planted(1L, measure = measure, module_edges = 12L, noise_sd = 0.03)
    for (method in c("auto", "grower", "splitter")) {
      threshold <- if (method != "auto") thresholds[[measure]]
      modules <- local_search(sim$labels, sim$tree, measure, method, threshold)
      errors <- local_accuracy(modules[1L, ], sim$truth)
      # Grower adds one branch, and one gene, to this trend.
      slack <- if (method == "grower" && measure == "trend") c(1 / 60, 0, 0, 1 / 13) else 0
      expect_true(all(errors <= slack + 1e-9), label = paste(method, measure))
      best <- lapply(modules, `[[`, 1L)
      again <- local_measure(sim$labels, sim$tree, best$genes, best$edges, measure)
      expect_equal(modules$value[[1L]], again)
    }
  }
})

test_that("labels on nodes, missing labels and shared genes are handled", {
  sim <- planted(2L, on = "nodes", missing = 0.1, module_edges = 8L)
  expect_lt(max(local_accuracy(local_search(sim$labels), sim$truth)), 0.05)
  tree <- ape::stree(16L, "balanced")
  labels <- matrix(runif(30L * 600L, 0, 3), 30L)
  labels[2:8, 1:80] <- runif(7L, 0, 3) + runif(560L, -0.1, 0.1)
  labels[17:23, 41:120] <- runif(7L, 0, 3) + runif(560L, -0.1, 0.1)
  genes <- list(paste0("gene", 1:80), paste0("gene", 41:120))
  expect_setequal(as.list(local_search(labels, tree)$genes), genes)
})

test_that("genes' own rates give modules under the shuffle null alone", {
  labels <- planted(3L, n_modules = 0L)$labels
  expect_equal(nrow(local_search(labels)), 0L)
  labels <- labels * rep(rlnorm(600L), each = 30L)
  expect_equal(nrow(local_search(labels)), 0L)
  expect_gt(nrow(local_search(labels, null = "shuffle")), 0L)
})

test_that("a threshold is met exactly", {
  sim <- planted(4L, module_edges = 6L)
  for (method in c("auto", "grower", "splitter")) {
    modules <- local_search(sim$labels, method = method, threshold = 0.15)
    expect_true(nrow(modules) > 0L && all(modules$value <= 0.15 * modules$n_edges))
  }
})

test_that("a burst on one branch is found on request", {
  labels <- planted(5L, measure = "state", n_modules = 0L)$labels
  labels[7L, 1:300] <- 1
  expect_equal(nrow(local_search(labels, measure = "state", state = 1)), 0L)
  expect_equal(unlist(local_search(labels, state = 1, min_edges = 1L)$edges), 7L)
})

test_that("the result is the same for any seed, threads, plan and order of the genes", {
  sim <- planted(6L, module_edges = 6L)
  run <- function(threads, labels = sim$labels) {
    tidy(local_search(labels, permutations = 9L, threads = threads))
  }
  modules <- run(1L)
  expect_equal(modules$p, rep(0.1, 60L))
  expect_identical(run(2L), modules)
  expect_identical(run(2L, sim$labels[, sample.int(600L)]), modules)
  skip_if_not_installed("future")
  skip_if_not(future::supportsMulticore())
  old <- future::plan(future::multicore, workers = 2L)
  withr::defer(future::plan(old))
  expect_identical(run(1L), modules)
})

test_that("degenerate labels give a table, or the error that they call for", {
  set.seed(1)
  trees <- list(five_tips(), ape::stree(9L), ape::stree(8L, "left"), newick("(((a)),(b,c));"))
  draws <- list(
    runif, function(n) rep(1, n), function(n) rep(NA, n), function(n) rbinom(n, 1L, 0.5),
    function(n) sample(c(NA, NA, 0, 1e300, -1e300, 1e-310), n, TRUE)
  )
  for (i in 1:200) {
    tree <- sample(trees, 1L)[[1L]]
    n_rows <- nrow(tree$edge) + sample(0:1, 1L)
    labels <- matrix(sample(draws, 1L)[[1L]](n_rows * sample(c(1L, 2L, 5L, 60L), 1L)), n_rows)
    method <- sample(c("auto", "grower", "splitter"), 1L)
    measure <- sample(local_measures, 1L)
    search <- function() local_search(labels, tree, measure, method, min_genes = 2L, alpha = 1)
    if (all(is.na(labels))) {
      expect_error(search(), "Every label is `NA`", class = "coevrs_error_data")
    } else if (measure == "state" && length(unique(stats::na.omit(c(labels)))) > 20L) {
      expect_error(search(), "too many to be states", class = "coevrs_error_argument")
    } else {
      expect_true(all(search()$p <= 1))
      expect_true(ncol(labels) < 20L || all(local_pairs(labels, tree)$p <= 1))
    }
  }
})

test_that("a fluctuation in one clade is reported on that clade, however strong", {
  tree <- ape::stree(64L, "balanced")
  for (sd in c(1, 5)) {
    set.seed(1)
    labels <- matrix(rnorm(126L * 200L), 126L)
    labels[2:32, 1:20] <- labels[2:32, 1:20] + rnorm(31L, 0, sd)
    modules <- local_search(labels, tree, "correlation")
    expect_gte(jaccards(modules$edges[1L], list(2:32)), 0.9)
    expect_gte(jaccards(modules$genes[1L], list(paste0("gene", 1:20))), 0.85)
  }
})

test_that("`query` and `clade` choose among modules, and a clade keeps the whole tree's rates", {
  set.seed(1)
  tree <- ape::stree(32L, "balanced")
  labels <- matrix(rbinom(62L * 500L, 1L, 0.2), 62L)
  labels[2:16, 1:40] <- 1
  labels[33:47, 41:80] <- 1
  expect_identical(nrow(local_search(labels, tree)), 2L)
  expect_equal(unlist(local_search(labels, tree, query = "gene50")$genes), paste0("gene", 41:80))
  expect_identical(nrow(local_search(labels, tree, query = "gene400")), 0L)
  within <- local_search(labels, tree, clade = c("t1", "t8"))
  expect_equal(unlist(within$genes), paste0("gene", 1:40))
  expect_equal(unlist(within$edges), 2:16)
  expect_equal(unlist(local_search(labels, tree, clade = c("t1", "t4"))$edges), 3:9)
  expect_identical(nrow(local_search(labels, tree, clade = c("t9", "t16"))), 0L)
  expect_error(local_search(labels, tree, query = "nope"), "nope", class = "coevrs_error_names")
  expect_error(local_search(labels, tree, clade = "t1"), "too small", class = "coevrs_error_tree")
})

test_that("the default measure suits the labels", {
  labels <- planted(1L, n_modules = 0L, n_genes = 50L)$labels
  measure_of <- function(labels) attr(local_search(labels), "measure")
  expect_identical(measure_of(labels), "distance")
  expect_identical(measure_of(labels > 1), "state")
  expect_identical(default_measure(labels > 1, NULL, threshold = 0.8), "distance")
  expect_identical(measure_of(labels_discretise(labels, 1:2)), "state")
  rates <- with(rate_trees(1L, 30L), labels_from_trees(genes, tree))
  expect_identical(measure_of(cbind(log1p(rates[, 1:10]), rates[, 11:30])), "correlation")
})

test_that("labels too large for the memory are refused before the work starts", {
  withr::local_options(coevrs.memory = 1e6)
  expect_error(local_search(planted(1L)$labels), "memory", class = "coevrs_error_limit")
  expect_error(local_pairs(planted(1L)$labels), "memory", class = "coevrs_error_limit")
})

test_that("two states or trends on mostly the same branches are told apart", {
  tree <- ape::stree(18L, "right")
  path <- which(tree$edge[, 2L] > 18L)
  truth <- data.frame(module = 1:2)
  truth$genes <- list(paste0("gene", 1:150), paste0("gene", 151:300))
  truth$edges <- list(path[1:12], path[3:14])
  for (measure in c("state", "trend")) {
    set.seed(1)
    labels <- local_simulate(NULL, 1500L, 0L, measure, tree = tree)$labels
    rising <- function() apply(matrix(runif(1800L, 0, 3), 12L), 2L, sort) + runif(1800L, -0.1, 0.1)
    for (i in 1:2) {
      labels[truth$edges[[i]], truth$genes[[i]]] <- if (measure == "state") 1 else rising()
    }
    expect_lt(max(local_accuracy(local_search(labels, measure = measure), truth)), 0.06)
  }
})

test_that("a faint correlation over the whole tree is found", {
  set.seed(1)
  labels <- matrix(rnorm(598L * 200L), 598L)
  labels[, 1:10] <- labels[, 1:10] + rnorm(598L, 0, 0.45)
  modules <- local_search(labels, ape::rtree(300L), "correlation")
  expect_equal(unlist(modules$genes), paste0("gene", 1:10))
  expect_equal(modules$n_edges, 598L)
})

test_that("too many rows, or states, are refused", {
  expect_error(local_search(matrix(0, 10001L), ape::stree(10001L)), class = "coevrs_error_limit")
  labels <- planted(1L)$labels
  expect_error(local_search(labels, measure = "state"), "more than 20 different values")
})

test_that("reconstructions without their simulated genes are refused, but copied genes are not", {
  withr::local_seed(1L)
  tree <- ape::rtree(16L)
  labels <- labels_from_profiles(slow_profiles(tree, 300L), tree)
  expect_identical(nrow(local_search(labels, measure = "correlation")), 0L)
  expect_error(local_search(label_values(labels), tree), "identical", class = "coevrs_error_data")

  copied <- matrix(stats::runif(30L * 300L), 30L)
  copied[, 1:40] <- copied[, 1L]
  expect_gte(local_search(copied, tree, "correlation")$n_genes[[1L]], 40L)
})

test_that("inherited labels give no module in whatever order the genes come", {
  withr::local_seed(1L)
  tree <- ape::rtree(12L)
  present <- inherit(tree, rep(0, 1500L), function(x) xor(x, runif(1500L) < 0.05))
  sorted <- present[, order(apply(present, 2L, paste, collapse = ""))]
  expect_identical(nrow(suppressMessages(local_search(sorted, tree, "correlation"))), 0L)
})

test_that("Grower and Splitter do not take the genes outside a state module for another", {
  sim <- planted(1L, measure = "state", module_genes = 200L, module_edges = 10L)
  for (method in c("grower", "splitter")) {
    expect_identical(local_search(sim$labels, method = method)$state, 1)
  }
})
