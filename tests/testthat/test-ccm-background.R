# Slow, independent genes on one tree, with a linked pair `x` and `y` of about 40 changes.
slow_table <- function(seed = 1L, n = 80L) {
  withr::local_seed(seed)
  tree <- ape::rtree(150L)
  rate <- function(changes) log(changes / sum(tree$edge.length))
  linked <- ccm_simulate(tree, rate(c(x = 150, y = 150)), 1.6 * (1 - diag(2L)))
  slow <- ccm_simulate(tree, rate(stats::runif(n, 2, 8)), rep(0.5, n))
  list(tree = tree, profiles = cbind(linked, slow))
}

scan_of <- function(data, ...) {
  suppressWarnings(
    quietly(ccm_scan(data$profiles, data$tree, restarts = "never", ...)), "coevrs_warning_genomes"
  )
}

significant <- function(scan) {
  paste0(scan$gene1, scan$gene2)[scan$q < 0.05]
}

test_that("faulty genomes link no genes and hide no link, where the paper's test finds many", {
  data <- slow_table()
  withr::local_seed(2L)
  faults <- list(
    empty = function(x) replace(x, row(x) %in% c(10L, 90L), 0L),
    incomplete = function(x) x * (row(x) %% 25L > 0L | stats::runif(length(x)) < 0.5),
    swapped = function(x) `rownames<-`(x, rownames(x)[c(150L, 2:149, 1L)])
  )
  for (fault in faults) {
    faulty <- list(tree = data$tree, profiles = fault(data$profiles))
    expect_identical(significant(scan_of(faulty)), "xy")
  }
  data$profiles <- faults$incomplete(data$profiles)
  expect_gt(length(significant(scan_of(data, background = FALSE))), 5L)
})

test_that("two empty genomes are named, and make no link", {
  tree <- ape::read.tree(test_path("cases", "empty-genomes", "tree.nwk"))
  profiles <- read_profiles(test_path("cases", "empty-genomes", "genes.Rtab"), tree)
  expect_warning(
    scan <- ccm_scan(profiles, tree), "\"t52\", \"t65\"", class = "coevrs_warning_genomes"
  )
  expect_message(network <- ccm_network(scan), "empty")
  expect_equal(igraph::ecount(network), 0L)
})

test_that("a large element is found, and does not become the background", {
  data <- slow_table(n = 150L)
  miscalls <- withr::with_seed(1L, stats::runif(4500L) < 0.02)
  element <- abs(data$profiles[, rep("x", 30L)] - miscalls)
  colnames(element) <- paste0("e", 1:30)
  data$profiles <- cbind(data$profiles, element)
  scan <- scan_of(data, query = colnames(element), partners = colnames(element))
  expect_gt(mean(scan$q < 0.001), 0.95)
})

test_that("a few linked genes on a large tree do not become the background", {
  data <- simulated_genes(12L, 3000L, t(utils::combn(4L, 2L)), 0.5)
  scan <- scan_of(data)
  linked <- utils::combn(letters[1:4], 2L, paste, collapse = "")
  expect_setequal(paste0(scan$gene1, scan$gene2)[scan$p < 1e-20], linked)
})

test_that("a pair's test does not depend on which other pairs are tested or fitted", {
  data <- slow_table(n = 30L)
  all <- scan_of(data)
  rows_of <- function(scan) match(paste(scan$gene1, scan$gene2), paste(all$gene1, all$gene2))
  for (screen in list(TRUE, 0.1)) {
    some <- scan_of(data, screen = screen)
    expect_true(nrow(some) %in% seq_len(nrow(all) / 10))
    expect_identical(c(some), c(all[rows_of(some), ]))
    expect_identical(summary(some)$n_tests, summary(all)$n_tests)
  }
  queried <- scan_of(data, query = "x", partners = "y")
  expect_identical(c(queried[c("p", "strength")]), c(all[1L, c("p", "strength")]))
  narrow <- scan_of(data, query = "x", prevalence = c(0.7, 1))
  expect_identical(sort(narrow$p), sort(all$p[all$gene2 == "x" & all$gene1 %in% narrow$gene2]))
  expect_gt(nrow(narrow), 5L)
})

test_that("the writing of a tree changes no test, nor does the root of an unrooted one", {
  data <- slow_table(n = 20L)
  tests <- function(tree) by_pair(scan_of(replace(data, "tree", list(tree))))[c("p", "strength")]
  expect_identical(tests(ape::ladderize(data$tree)), tests(data$tree))
  unrooted <- ape::unroot(data$tree)
  expect_equal(tests(ape::root(unrooted, "t7")), tests(unrooted), tolerance = 1e-4)
})

test_that("a covariate explains the genes that follow it, and no others", {
  data <- slow_table(n = 40L)
  size <- withr::with_seed(1L, stats::setNames(stats::rnorm(150L), data$tree$tip.label))
  follow <- withr::with_seed(2L, size + stats::rnorm(300L, 0, 0.5) > 0)
  data$profiles <- cbind(data$profiles, matrix(follow, 150L, dimnames = list(NULL, c("u", "v"))))
  expect_setequal(significant(scan_of(data)), c("uv", "xy"))
  expect_identical(significant(scan_of(data, covariates = size)), "xy")
  expect_error(
    scan_of(data, covariates = size, background = FALSE), "background",
    class = "coevrs_error_argument"
  )
})

test_that("two genes are enough, and a tree without lengths gets some", {
  data <- slow_table(n = 20L)
  expect_lt(ccm_scan(data$profiles[, 1:2], data$tree)$p, 1e-4)
  data$tree$edge.length <- NULL
  expect_message(
    scan <- ccm_scan(data$profiles[, colSums(!data$profiles) > 1L], data$tree),
    class = "coevrs_message_lengths"
  )
  expect_identical(significant(scan), "xy")
})

test_that("rows count the genomes in which both genes are known", {
  data <- simulated_genes(3L)
  data$profiles[1:9, "b"] <- NA
  scan <- ccm_scan(data$profiles, data$tree, query = "b", partners = "a")
  expect_identical(
    unlist(scan[c("neither", "only1", "only2", "both")], use.names = FALSE),
    as.vector(table(data$profiles[, "b"], data$profiles[, "a"]))
  )
})
