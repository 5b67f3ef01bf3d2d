n_found <- function(labels, tree, measures = c("distance", "correlation", "trend")) {
  count <- function(measure) nrow(local_search(labels, tree, measure))
  vapply(measures, count, 1L, USE.NAMES = FALSE)
}

test_that("rates that miss a quarter of the branches are no modules, and hide none", {
  set.seed(1)
  tree <- ape::rtree(17L)
  labels <- matrix(rnorm(32L * 1000L, 0, 0.5), 32L) + outer(1:32 %% 4L > 0L, rnorm(1000L))
  expect_equal(n_found(labels, tree), c(0L, 0L, 0L))
  expect_equal(n_found(labels > 0.5, tree, "state"), 0L)
  labels[1:8, 1:80] <- rnorm(8L) + rnorm(640L, 0, 0.05)
  expect_equal(unlist(local_search(labels, tree)$genes), paste0("gene", 1:80))
})

test_that("what nodes inherit is no module, and hides none", {
  set.seed(2)
  tree <- ape::rtree(16L)
  labels <- inherit(tree, rnorm(1000L), function(x) x + rnorm(1000L))
  expect_equal(n_found(labels, tree), c(0L, 0L, 0L))
  expect_equal(n_found(labels > 0, tree, "state"), 0L)
  nodes <- unique(c(tree$edge[1:8, ]))
  labels[nodes, 1:80] <- rnorm(9L) + rnorm(720L, 0, 0.05)
  expect_equal(unlist(local_search(labels, tree)$genes), paste0("gene", 1:80))
  change <- function(x) pmax(0, x + sample(-1:1, 3000L, TRUE, c(0.04, 0.92, 0.04)) * (x > 0))
  expect_equal(n_found(inherit(tree, sample(3L, 3000L, TRUE), change), tree), c(0L, 0L, 0L))
})

test_that("short genes, with their many zeros, are no module on a large tree", {
  set.seed(3)
  expected <- outer(rlnorm(598L, -4, 1), rlnorm(400L, 6, 1))
  labels <- matrix(rpois(length(expected), expected), 598L) / expected
  expect_equal(n_found(labels, ape::rtree(300L), "correlation"), 0L)
})

test_that("saturated tips and a ceiling on the lengths make no module, and hide none", {
  case <- function(file) case_file("saturated-branch", file)
  tree <- ape::read.tree(case("species16.nwk"))
  expect_message(labels <- labels_from_trees(case("genes200.tre.gz"), tree), "stop at 10")
  expect_identical(nrow(local_search(labels, measure = "correlation")), 0L)
  for (shared in c(0L, 12L)) {
    sim <- rate_trees(1L, 150L, shared = shared)
    cap <- function(gene) replace(gene, "edge.length", list(pmin(gene$edge.length, 0.2)))
    capped <- lapply(sim$genes, cap)
    modules <- local_search(quietly(labels_from_trees(capped, sim$tree)))
    expect_identical(nrow(modules), as.integer(shared > 0L))
    expect_true(all(jaccards(modules$genes, list(names(capped)[seq_len(shared)])) > 0.9))
  }
})

test_that("two copies of a gene do not draw others into a module", {
  for (seed in 1:3) {
    set.seed(seed)
    labels <- matrix(rnorm(198L * 120L), 198L)
    labels[, 2L] <- labels[, 1L] + rnorm(198L, 0, 0.2)
    labels[, 11:15] <- labels[, 11:15] + rnorm(198L)
    modules <- local_search(labels, ape::rtree(100L), "correlation")
    expect_identical(unlist(modules$genes), paste0("gene", 11:15))
  }
})

test_that("unrooted labels give the same modules on any root", {
  sim <- rate_trees(2L, shared = 10L)
  run <- function(tree) tidy(local_search(labels_from_trees(sim$genes, tree)))[-5L]
  modules <- run(ape::unroot(sim$tree))
  expect_setequal(modules$gene[1:10], paste0("gene", 1:10))
  for (outgroup in c("t3", "t20")) {
    expect_equal(run(ape::root(sim$tree, outgroup, resolve.root = TRUE)), modules)
  }
  expect_equal(run(ape::ladderize(sim$tree)), modules)
})

test_that("a genome with many miscounts makes no module, and hides none", {
  set.seed(1)
  tree <- ape::stree(16L, "balanced")
  tree$edge.length <- rep(1, 30L)
  counts <- matrix(rep(sample(2:4, 1500L, TRUE), each = 16L), 16L, dimnames = list(tree$tip.label))
  counts <- counts + sample(-1:1, length(counts), TRUE, c(0.02, 0.96, 0.02))
  counts[1:2, ] <- counts[1:2, ] + sample(-1:1, 3000L, TRUE)
  colnames(counts) <- paste0("f", 1:1500)
  labels_of <- function(counts) {
    expect_warning(labels <- labels_from_counts(counts, tree), '"t1", "t2"')
    labels
  }
  expect_identical(nrow(local_search(labels_of(counts))), 0L)
  counts[9:16, 1:60] <- counts[9:16, 1:60] + c(5L, 3L, 3L, 3L, 1L, 1L, 1L, 1L)
  modules <- local_search(labels_of(counts))
  expect_gte(jaccards(modules$genes[1L], list(paste0("f", 1:60))), 0.8)
})

test_that("rates that drift in one clade alone are no module, and hide none", {
  set.seed(1)
  tree <- ape::stree(64L, "balanced")
  parents <- match(tree$edge[, 1L], tree$edge[, 2L])
  labels <- matrix(rnorm(126L * 200L), 126L)
  for (e in 3:32) labels[e, ] <- 0.8 * labels[parents[[e]], ] + 0.6 * labels[e, ]
  expect_identical(n_found(labels, tree, "correlation"), 0L)
  labels[, 1:10] <- labels[, 1:10] + rnorm(126L)
  expect_setequal(unlist(local_search(labels, tree, "correlation")$genes), paste0("gene", 1:10))
})

test_that("genes under relaxed clocks of their own are no module, and hide none", {
  for (seed in 1:3) {
    set.seed(seed)
    tree <- ape::rtree(40L)
    drift <- inherit(tree, double(300L), function(x) x + rnorm(300L, 0, 0.4))[tree$edge[, 2L], ]
    labels <- drift + rnorm(length(drift))
    expect_identical(n_found(labels, tree, "correlation"), 0L)
    labels[, 1:15] <- labels[, 1:15] + rnorm(78L, 0, 1.5)
    found <- local_search(labels, tree, "correlation")$genes
    expect_gt(jaccards(found, list(paste0("gene", 1:15))), 0.8)
  }
})

test_that("the states of drifting gene trees are no module, and hide none", {
  set.seed(1)
  tree <- ape::rtree(30L)
  drift <- inherit(tree, double(300L), function(x) x + rnorm(300L, 0, 0.2))[tree$edge[, 2L], ]
  states_of <- function(logs) {
    with_rates <- function(own) replace(tree, "edge.length", list(tree$edge.length * exp(own)))
    labels_from_trees(apply(logs, 2L, with_rates), tree) > 1
  }
  logs <- drift + rnorm(length(drift), 0, 0.3)
  expect_identical(nrow(local_search(states_of(logs))), 0L)
  logs[1:20, 1:30] <- logs[1:20, 1:30] + 3
  expect_gt(max(0, jaccards(local_search(states_of(logs))$genes, list(paste0("gene", 1:30)))), 0.7)
})

test_that("a module has only the genes and the branches that carry it", {
  set.seed(1)
  labels <- matrix(rnorm(254L * 200L), 254L)
  labels[, 1:4] <- labels[, 1:4] + 2 * rnorm(254L)
  labels[64:254, 1:4] <- NA
  labels[1:63, 5:20] <- NA
  modules <- local_search(labels, ape::stree(128L, "balanced"), "correlation")
  expect_identical(unlist(modules$genes), paste0("gene", 1:4))
  expect_gte(jaccards(modules$edges, list(1:63)), 0.95)
})

test_that("two swapped genomes make no module", {
  set.seed(1)
  tree <- ape::rtree(25L)
  profiles <- slow_profiles(tree, 1000L)
  profiles[c(1L, 25L), ] <- profiles[c(25L, 1L), ]
  expect_warning(labels <- labels_from_profiles(profiles, tree), "swapped")
  expect_identical(n_found(labels, tree, c("distance", "correlation")), c(0L, 0L))
})

test_that("large state modules are not taken for inheritance", {
  set.seed(7006)
  sim <- local_simulate(measure = "state")
  expect_lt(max(local_accuracy(local_search(sim$labels), sim$truth)), 0.05)
})

test_that("a strong module is not taken for inheritance in its own clade", {
  set.seed(1)
  tree <- ape::stree(64L, "balanced")
  logs <- matrix(rnorm(126L * 300L, 0, 0.5), 126L)
  pace <- inherit(tree, 0, function(x) 0.7 * x + rnorm(1L, 0, 2))[tree$edge[2:32, 2L]]
  logs[2:32, 1:25] <- logs[2:32, 1:25] + pace
  modules <- local_search(exp(logs), tree, "correlation")
  expect_gt(max(0, jaccards(modules$genes, list(paste0("gene", 1:25)))), 0.9)
  expect_gt(jaccards(modules$edges[1L], list(2:32)), 0.7)
})
