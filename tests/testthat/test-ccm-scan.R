test_that("each row is the pair's own fit, and the true pair comes first", {
  data <- simulated_genes(5L)
  profiles <- cbind(data$profiles, f = data$profiles[, "e"])
  scan <- ccm_scan(profiles, data$tree)
  expect_identical(paste0(scan$gene1, scan$gene2)[1:2], c("ef", "ab"))
  for (i in seq_len(nrow(scan))) {
    fit <- ccm_fit(profiles[, c(scan$gene1[[i]], scan$gene2[[i]])], data$tree)
    row <- unlist(
      scan[i, c("rate1", "rate2", "bias1", "bias2", "interaction", "se", "events")]
    )
    expected <- c(
      coef(fit), tidy(fit)$std.error[[5L]], min(fit$genes$changes)
    )
    expect_equal(unname(row), unname(expected), tolerance = 1e-6)
  }
  expect_equal(
    scan$score, sign(scan$z) * pmax(abs(scan$interaction) - stats::qnorm(0.975) * scan$se, 0)
  )
  expect_identical(order(-abs(scan$strength), scan$p), 1:15)
  paper <- ccm_scan(profiles, data$tree, background = FALSE)
  expect_identical(by_pair(paper)$z, by_pair(scan)$z)
  expect_equal(paper$p, 2 * stats::pnorm(-abs(paper$z)))
  expect_identical(order(-abs(paper$score), paper$p), 1:15)
})

test_that("threads, blocks and the order of the table change no bit", {
  data <- simulated_genes(12L)
  scan <- ccm_scan(data$profiles, data$tree, threads = 1L)
  expect_identical(ccm_scan(data$profiles[120:1, 12:1], data$tree, block_size = 7L), scan)
})

test_that("the vector width and the unit of length change nothing that matters", {
  data <- simulated_genes(8L)
  scan <- by_pair(ccm_scan(data$profiles, data$tree))[1:10]
  data$tree$edge.length <- data$tree$edge.length * 1e-6
  for (width in rs_widths()) {
    withr::local_options(coevrs.simd = width)
    expect_equal(by_pair(ccm_scan(data$profiles, data$tree))[1:10], scan, tolerance = 1e-3)
  }
})

test_that("a query gives its pairs, with the query first", {
  data <- simulated_genes(5L)
  profiles <- cbind(data$profiles, f = data$profiles[, "a"], g = data$profiles[, "a"])
  pairs <- function(...) with(by_pair(ccm_scan(profiles, data$tree, ...)), paste0(gene1, gene2))
  expect_identical(pairs(query = "f"), paste0("f", c("a", "b", "c", "d", "e", "g")))
  expect_identical(pairs(query = c("f", "b"), partners = c("a", "b", "f")), c("ba", "bf", "fa"))
  forward <- by_pair(ccm_scan(profiles, data$tree, query = "a", partners = "b"))
  backward <- by_pair(ccm_scan(profiles, data$tree, query = "b", partners = "a"))
  expect_identical(backward[c("rate2", "bias2")], forward[c("rate1", "bias1")], ignore_attr = TRUE)
  expect_error(pairs(query = "A"), "\"A\"", class = "coevrs_error_names")
})

test_that("genes that are left out are counted and listed", {
  data <- simulated_genes(3L)
  profiles <- cbind(data$profiles, `{all}` = 1L, one = 1:120 == 1L, rare = 1:120 %in% c(1L, 60L))
  expect_message(
    scan <- ccm_scan(profiles, data$tree, prevalence = c(0.05, 1)), "{all}", fixed = TRUE
  )
  expect_identical(attr(scan, "dropped")$reason, c("constant", "singleton", "prevalence"))
  expect_identical(nrow(scan), 3L)
  expect_error(ccm_scan(profiles[, 3:5], data$tree), "no pair", class = "coevrs_error_data")
})

test_that("a single origin is flagged, a far tail is not zero, and a failure keeps its row", {
  tree <- ape::compute.brlen(ape::stree(512L, "balanced"), 1)
  linked <- withr::with_seed(1L, ccm_simulate(tree, c(c = -1, d = -1), 1 - diag(2L)))
  profiles <- cbind(a = 1:512 <= 128L, b = 1:512 <= 128L, linked)
  scan <- by_pair(ccm_scan(profiles, tree, background = FALSE))
  expect_identical(scan$status, c(rep("single_origin", 5L), "ok"))
  expect_gt(scan$z[[6L]], 9)
  expect_equal(log(scan$p[[6L]]), log(2) + stats::pnorm(-scan$z[[6L]], log.p = TRUE))
  unpenalised <- ccm_scan(profiles, tree, penalty = 0, max_p = 1e-300, background = FALSE)
  expect_true("not_converged" %in% unpenalised$status)
  expect_identical(is.na(unpenalised$p), unpenalised$status == "not_converged")
  tested <- ccm_scan(profiles, tree, penalty = 0)
  expect_identical(paste0(tested$gene1, tested$gene2)[tested$q < 0.05], "cd")
})

test_that("independent genes are seldom significant", {
  withr::local_seed(3L)
  tree <- ape::rtree(80L)
  tree$edge.length <- tree$edge.length * 1e-4
  scan <- quietly(
    ccm_scan(ccm_simulate(tree, stats::rnorm(80L, 7.5, 0.5), stats::rnorm(80L, 0, 0.3)), tree)
  )
  expect_equal(mean(scan$p < 0.05), 0.04, tolerance = 0.5)
})

test_that("outsize branches link no independent genes, however long they are", {
  data <- simulated_genes(20L, 100L, strength = 0)
  data$profiles <- withr::with_seed(1L, ccm_simulate(data$tree, rep(-2.5, 20L), rep(0, 20L)))
  scan_with <- function(lengths) {
    data$tree$edge.length[match(seq_along(lengths), data$tree$edge[, 2L])] <- lengths
    by_pair(quietly(ccm_scan(data$profiles, data$tree)))
  }
  scan <- scan_with(1e8)
  expect_lt(mean(scan$p < 0.05), 0.08)
  expect_equal(scan_with(1e30)$z, scan$z, tolerance = 1e-3)
  expect_lt(mean(scan_with(10^(3:9))$p < 0.05), 0.1)
})

test_that("long branches between clones are not taken for placeholders", {
  data <- simulated_genes(4L, 40L)
  clones <- gsub("(t[0-9]+)", "(\\1:1e-9,\\1_a:1e-9,\\1_b:1e-9)", ape::write.tree(data$tree))
  tree <- ape::read.tree(text = clones)
  profiles <- data$profiles[sub("_.*", "", tree$tip.label), ]
  rownames(profiles) <- tree$tip.label
  expect_equal(
    by_pair(ccm_scan(profiles, tree))$z, by_pair(ccm_scan(data$profiles, data$tree))$z,
    tolerance = 1e-3
  )
})

test_that("real branches are not outsize, even where most others join clones", {
  data <- with_clones(simulated_genes(8L, 40L))
  dir <- withr::local_tempfile()
  ccm_scan(data$profiles, data$tree, dir = dir)
  expect_null(readRDS(file.path(dir, folder_manifest))$input$outsize_branches)
})
