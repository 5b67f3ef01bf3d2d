test_that("the defaults are the paper's, in Rust's terms", {
  priors <- parameter_priors(coevrj_priors())
  expect_identical(priors$shape$numbers, c(1, 0.005))
  expect_identical(priors$nu$numbers, c(2, 0.5))
  expect_identical(priors$rates$numbers, rep(1, 6L))
  expect_output(print(coevrj_priors()), "pair_rate +10")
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
