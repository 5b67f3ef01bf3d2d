test_that("each method finds a planted module of each measure", {
  thresholds <- c(distance = 0.3, correlation = 0.02, state = 0, trend = 0.3)
  for (measure in names(thresholds)) {
    sim <- planted(1L, measure = measure, module_edges = 12L, noise_sd = 0.03)
    for (method in c("auto", "grower", "splitter")) {
      threshold <- if (method != "auto") thresholds[[measure]]
      modules <- local_search(sim$labels, sim$tree, measure, method, threshold)
      expect_lt(max(local_accuracy(modules[1L, ], sim$truth)), 0.2, label = paste(method, measure))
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
  expect_setequal(local_search(labels, tree)$genes, genes)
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
  expect_equal(local_search(labels, measure = "state", state = 1, min_edges = 1L)$edges, list(7L))
})

test_that("a seed fixes the result at any number of threads, and under any plan", {
  sim <- planted(6L, module_edges = 6L)
  run <- function(threads) {
    set.seed(1)
    local_search(sim$labels, permutations = 9L, threads = threads)
  }
  modules <- run(1L)
  expect_equal(modules$p, 0.1)
  expect_identical(run(2L), modules)
  skip_if_not_installed("future")
  skip_if_not(future::supportsMulticore())
  old <- future::plan(future::multicore, workers = 2L)
  withr::defer(future::plan(old))
  expect_identical(run(1L), modules)
})

test_that("degenerate labels give a table or a classed error", {
  set.seed(1)
  trees <- list(five_tips(), ape::stree(9L), ape::stree(8L, "left"), newick("(((a)),(b,c));"))
  draws <- list(
    runif, function(n) rep(1, n), function(n) rep(NA, n), function(n) rbinom(n, 1L, 0.5),
    function(n) sample(c(NA, NA, 0, 1e300, -1e300, 1e-310), n, TRUE)
  )
  for (i in 1:300) {
    tree <- sample(trees, 1L)[[1L]]
    n_rows <- nrow(tree$edge) + sample(0:1, 1L)
    labels <- matrix(sample(draws, 1L)[[1L]](n_rows * sample(c(1L, 2L, 5L, 60L), 1L)), n_rows)
    method <- sample(c("auto", "grower", "splitter"), 1L)
    result <- tryCatch(
      local_search(labels, tree, sample(local_measures, 1L), method, min_genes = 2L, alpha = 1),
      coevrs_error = identity
    )
    expect_s3_class(result, c("coevrs_modules", "coevrs_error"))
  }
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
  expect_equal(modules$genes, list(paste0("gene", 1:10)))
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
  profiles <- replicate(300L, as.integer(ape::rTraitDisc(tree, rate = 0.15)) - 1L)
  dimnames(profiles) <- list(tree$tip.label, paste0("g", 1:300))
  labels <- suppressMessages(labels_from_profiles(profiles, tree))
  expect_identical(nrow(local_search(labels, measure = "correlation")), 0L)
  expect_error(local_search(label_values(labels), tree), "identical", class = "coevrs_error_data")

  copied <- matrix(stats::runif(30L * 300L), 30L)
  copied[, 1:40] <- copied[, 1L]
  expect_gte(local_search(copied, tree, "correlation")$n_genes[[1L]], 40L)
})

test_that("inherited labels give no module in whatever order the genes come", {
  withr::local_seed(1L)
  tree <- ape::rtree(12L)
  present <- replicate(1500L, as.integer(ape::rTraitDisc(tree, rate = 0.1, ancestor = TRUE)) - 1L)
  sorted <- present[, order(apply(present, 2L, paste, collapse = ""))]
  expect_identical(nrow(suppressMessages(local_search(sorted, tree, "correlation"))), 0L)
})
