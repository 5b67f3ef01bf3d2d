test_that("the default call converges on the planted pairs and tree", {
  expect_true(coevolved_fit$converged)
  found <- coevrj_pairs(coevolved_fit, 0.95)
  found <- found[order(found$site1), ]
  expected <- attr(coevolved$alignment, "pairs")
  expect_equal(found[1:2], expected[1:2], ignore_attr = TRUE)
  expect_gte(sum(found$profile == expected$profile), 5L)
  expect_lte(c(ape::dist.topo(coevrj_consensus(coevolved_fit), coevolved$tree)), 6)
})

test_that("the seed fixes the result on any number of threads", {
  fit <- function(...) short_coevrj(coevolved$alignment, chains = 2, ...)
  one <- fit(threads = 1)
  expect_identical(fit(threads = 2), one)
  expect_false(identical(fit(seed = 2L)$runs, one$runs))
  expect_false(identical(one$runs[[1L]]$draws$scalars, one$runs[[2L]]$draws$scalars))
})

test_that("what is fixed stays still", {
  shuffled <- coevolved$alignment[24:1, ]
  fixed <- list(topology = TRUE, shape = 3, r = 1, d = 8, s = 1)
  fit <- short_coevrj(shuffled, coevolved$tree, fixed = fixed)
  expect_identical(nrow(coevrj_splits(fit, 0)), 21L)
  expect_equal(c(ape::dist.topo(coevrj_consensus(fit), coevolved$tree)), 0)
  expect_equal(confint(fit, c("shape", "d")), cbind(c(3, 0.8), c(3, 0.8)), ignore_attr = TRUE)
  expect_gt(vcov(fit)["tree_length", "tree_length"], 0)

  tree <- coevrj_trees(short_coevrj(shuffled, coevolved$tree, fixed = list(lengths = TRUE)))[[9L]]
  tips <- tree$tip.label
  expect_equal(stats::cophenetic(tree), stats::cophenetic(coevolved$tree)[tips, tips])
})

test_that("the prior alone is returned when the likelihood is off", {
  priors <- coevrj_priors(branch_rate = 2, pair_rate = 1, nu = c(3, 2), only = TRUE)
  alignment <- sequences(a = "AAAAAA", b = "CCCCCC", c = "AAAAAA", d = "GGGGGG")
  fit <- short_coevrj(alignment, NULL, "rna", "jc", priors = priors, iterations = 1900)
  expect_equal(coef(fit)[c("tree_length", "nu")], c(tree_length = 2.5, nu = 6), tolerance = 0.05)
  shares <- proportions(table(posterior::as_draws_df(fit)$n_pairs))
  expect_lt(max(abs(shares - proportions(2^-(0:3)))), 0.03)
  expect_output(print(fit), "PRIOR ONLY")
})

test_that("awkward alignments give finite results", {
  awkward <- list(
    sequences(a = "ACGT", b = "ACGT", c = "ACGT", d = "ACGT"),
    sequences(a = "R-", b = "-Y", c = "NK", d = "S?"),
    sequences(a = "A", b = "C", c = "A", d = "C"),
    sequences(a = "AT-G", b = "AT-G", c = "CG-G", d = "CG-G", e = "---G")
  )
  for (alignment in awkward) {
    for (pair_model in c("coev", "rna")) {
      fit <- short_coevrj(alignment, pair_model = pair_model, runs = 1)
      expect_true(all(is.finite(scalar_draws(fit))))
      expect_false(anyNA(coevrj_pairs(fit)$significant))
      expect_output(print(summary(fit)), "CoevRJ")
    }
  }
})

test_that("a thousand sequences do not underflow", {
  withr::local_seed(1L)
  alignment <- coevrj_simulate(ape::rtree(1000L), 12L, 1L)
  fit <- short_coevrj(alignment, runs = 1, iterations = 6)
  log_lik <- vapply(fit$runs[[1L]]$draws$scalars, `[[`, 0, 1L)
  expect_true(all(is.finite(log_lik) & log_lik < -12 * 708))
})

test_that("bad arguments are refused with their cause", {
  refused <- function(pattern, kind, ...) {
    expect_error(coevrj(coevolved$alignment, ...), pattern, class = paste0("coevrs_error_", kind))
  }
  refused("only in the alignment: \"t1\"", "names", ape::drop.tip(coevolved$tree, "t1"))
  refused("give it as", "argument", fixed = list(topology = TRUE))
  refused("polytomies", "tree", ape::di2multi(coevolved$tree, 0.1), fixed = list(topology = TRUE))
  refused("moves", "argument", coevolved$tree, fixed = list(lengths = TRUE, topology = FALSE))
  refused("max_draws = 15000", "argument", until = coevrj_until(ess = 1e4))
  refused("needs a `pair_model`", "argument", NULL, "none", until = coevrj_until(goal = "pairs"))
  refused("min_sequences", "argument", priors = coevrj_priors(min_sequences = 25))
  refused("runs", "argument", runs = 0)
  refused("coevrj_priors", "argument", priors = list())
  many <- matrix("A", 10001L, 1L, dimnames = list(seq_len(10001L), NULL))
  expect_error(coevrj(many), "10,000", class = "coevrs_error_limit")
})
