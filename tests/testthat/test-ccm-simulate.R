test_that("tip patterns occur as often as their likelihood says", {
  withr::local_seed(1L)
  tree <- ape::read.tree(text = "(a:0.4,b:0.9);")
  patterns <- as.matrix(expand.grid(rep(list(0:1), 4L)))
  for (root in list("flat", "stationary", c(1, 0))) {
    expected <- apply(patterns, 1L, function(pattern) {
      exp(
        ccm_loglik(
          matrix(pattern, 2L, dimnames = list(c("a", "b"), NULL)), tree, tiny_alpha, tiny_beta, root
        )
      )
    })
    parameters <- list(alpha = tiny_alpha, beta = tiny_beta)
    states <- simulate_states(tree, parameters, check_root(root, 1:2, tree), 20000L, 2L)
    observed <- tabulate(1L + crossprod(matrix(states, 4L), 2^(0:3)), 16L)
    expect_gt(stats::chisq.test(observed, p = expected)$p.value, 0.001)
  }
})

test_that("a large group's stationary root has the chain's correlations", {
  withr::local_seed(2L)
  beta <- 0.6 * (abs(outer(1:24, 1:24, `-`)) == 1L)
  tree <- ape::read.tree(text = "(a:1,b:1);")
  s <- 2 * replicate(150L, ccm_simulate(tree, rep(-30, 24L), beta, "stationary")[1L, ]) - 1
  expect_equal(mean(s[-1L, ] * s[-24L, ]), tanh(0.6), tolerance = 0.08)
})

test_that("the seed fixes the result at any number of threads", {
  tree <- simulated_genes()$tree
  run <- function(seed, threads) {
    withr::with_seed(seed, ccm_simulate(tree, rep(0, 9L), rep(0, 9L), threads = threads))
  }
  expect_identical(run(1L, 1L), run(1L, 2L))
  expect_false(identical(run(1L, 1L), run(2L, 1L)))
})
