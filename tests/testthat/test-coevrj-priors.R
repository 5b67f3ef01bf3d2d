test_that("the defaults are the paper's, in Rust's terms", {
  priors <- parameter_priors(coevrj_priors())
  expect_identical(priors$shape$numbers, c(1, 0.005))
  expect_identical(priors$nu$numbers, c(2, 0.5))
  expect_identical(priors$rates$numbers, rep(1, 6L))
  expect_output(print(coevrj_priors()), "branch_rate +10")
})

test_that("impossible priors are refused", {
  faults <- list(branch_rate = 0, nu = 2, psi1 = c(0, -1), freqs = c(1, NA))
  for (bad in split(faults, names(faults))) {
    expect_error(do.call(coevrj_priors, bad), names(bad), class = "coevrs_error_argument")
  }
})

test_that("named priors are taken by name", {
  expect_identical(coevrj_priors(freqs = c(U = 4, C = 2, A = 1, G = 3))$freqs, c(1, 2, 3, 4))
  misnamed <- c(U = 4, C = 2, A = 1, X = 3)
  expect_error(coevrj_priors(freqs = misnamed), class = "coevrs_error_argument")
})

test_that("chance pairs do not feed on each other by default", {
  withr::local_seed(1L)
  independent <- coevrj_simulate(ape::rtree(8L, br = function(n) stats::rexp(n, 8)), 200L)
  n_pairs <- function(profiles) {
    priors <- coevrj_priors(profiles = profiles)
    fit <- short_coevrj(independent, priors = priors, runs = 1, iterations = 120)
    coef(fit)[["n_pairs"]]
  }
  expect_lt(n_pairs("auto"), 1)
  expect_gt(n_pairs("observed"), 10)
})

test_that("the number of pairs has the paper's prior wherever the profiles do", {
  chosen <- function(pair_model, n_sites, ...) {
    unname(pair_priors(coevrj_priors(...), list(pair_model = pair_model), n_sites))
  }
  expect_identical(chosen("coev", 10L), list(10, "observed"))
  expect_identical(chosen("coev", 11L), list(0.1, "shared"))
  expect_identical(chosen("coev", 11L, profiles = "observed"), list(10, "observed"))
  expect_identical(chosen("coev", 11L, pair_rate = 3), list(3, "shared"))
  expect_identical(chosen("rna", 11L), list(10, "observed"))
})
