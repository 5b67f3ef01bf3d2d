test_that("draws have a chain for each run, and the model's variables", {
  draws <- posterior::as_draws_df(coevolved_fit)
  expect_identical(posterior::nchains(draws), 2L)
  expect_identical(
    grep("^(rate|freq)_", posterior::variables(draws), invert = TRUE, value = TRUE),
    c("log_lik", "tree_length", "n_pairs", "shape", "nu", "r", "d", "s")
  )
  expect_equal(draws$r + draws$d + draws$s, rep(1, nrow(draws)))
  lengths <- vapply(unclass(coevrj_trees(coevolved_fit)), function(tree) sum(tree$edge.length), 0)
  expect_equal(draws$tree_length, lengths)
})

test_that("coda gets the same draws, with their iterations", {
  skip_if_not_installed("coda")
  chains <- coda::as.mcmc.list(coevolved_fit)
  expect_equal(as.matrix(chains)[, "nu"], posterior::as_draws_df(coevolved_fit)$nu)
  expect_equal(stats::end(chains), glance(coevolved_fit)$iterations)
})
