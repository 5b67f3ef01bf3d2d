test_that("counts, logicals and unknown states are accepted", {
  data <- simulated_genes(2L)
  fit <- coef(ccm_fit(data$profiles, data$tree))
  expect_identical(coef(ccm_fit(data$profiles * 2L, data$tree)), fit)
  expect_identical(coef(ccm_fit(data$profiles > 0L, data$tree)), fit)
  unknown <- data$profiles
  unknown[c("t1", "t2"), ] <- NA
  without <- quietly(ccm_fit(data$profiles[!is.na(unknown[, 1L]), ], data$tree))
  expect_equal(coef(ccm_fit(unknown, data$tree)), coef(without), tolerance = 1e-4)
  expect_setequal(without$dropped$name, c("t1", "t2"))
})

test_that("a polytomy is the same as its resolution by branches of length zero", {
  data <- simulated_genes(2L)
  collapsed <- ape::di2multi(data$tree, 0.4)
  fit <- function(tree) tidy(ccm_fit(data$profiles, tree, root = "flat"))
  expect_lt(collapsed$Nnode, 100L)
  expect_equal(fit(collapsed), fit(ape::multi2di(collapsed)), tolerance = 1e-4)
})

test_that("sisters of length zero may differ", {
  tree <- ape::read.tree(text = "((a:0,b:0):1,(c:2,d:2):1);")
  stretched <- ape::read.tree(text = "((a:1e-6,b:1e-6):1,(c:2,d:2):1);")
  loglik <- function(tree) ccm_loglik(tiny_profiles, tree, tiny_alpha, tiny_beta)
  expect_equal(loglik(tree), loglik(stretched))
  expect_true(ccm_fit(tiny_profiles, tree)$converged)
})

test_that("parsimony agrees with phangorn's, on polytomies too", {
  data <- simulated_genes(5L)
  tree <- ape::di2multi(data$tree, 0.4)
  states <- phangorn::phyDat(data$profiles, "USER", levels = 0:1)
  expected <- phangorn::sankoff(tree, states, site = "site")[attr(states, "index")]
  expect_equal(ccm_fit(data$profiles, tree)$genes$changes, expected)
})

test_that("quoted labels match their names, and a transposed table is pointed out", {
  tree <- tiny_tree
  tree$tip.label <- paste0("'", tree$tip.label, "'")
  expect_identical(coef(ccm_fit(tiny_profiles, tree)), coef(ccm_fit(tiny_profiles, tiny_tree)))
  expect_error(ccm_fit(t(tiny_profiles), tiny_tree), "Transpose", class = "coevrs_error_names")
})

test_that("a ladder of 50,000 tips needs no recursion", {
  ladder <- ape::stree(50000L, "left")
  ladder$edge.length <- rep(50, nrow(ladder$edge))
  genes <- matrix(0:1, 50000L, dimnames = list(ladder$tip.label, "x"))
  expect_equal(ccm_loglik(genes, ladder, 0, 0), 50000 * log(0.5))
})
