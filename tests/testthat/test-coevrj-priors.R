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
  chosen <- function(pair_model, ...) {
    unname(pair_priors(coevrj_priors(...), list(pair_model = pair_model), 9L)[1:2])
  }
  expect_identical(chosen("coev"), list(0.1, "shared"))
  expect_identical(chosen("coev", profiles = "observed"), list(10, "observed"))
  expect_identical(chosen("coev", pair_rate = 3), list(3, "shared"))
  expect_identical(chosen("rna"), list(10, "observed"))
})

test_that("a pair needs enough sequences, and gaps that come together", {
  withr::local_seed(1L)
  tree <- ape::rtree(60L, br = function(n) stats::rexp(n, 4))
  paired <- coevrj_simulate(tree, 12L, 6L, pair_model = "rna", nu = 4)
  pairs <- attr(paired, "pairs")
  cells <- cbind("a", ape::as.character.DNAbin(paired), "a")
  cells[-(1:9), 1L + unlist(pairs[1L, 1:2])] <- "-"
  cells[1:20, 1L + pairs$site1[[2L]]] <- "-"
  is_sampled <- function(...) {
    priors <- coevrj_priors(stacking = FALSE, ...)
    fit <- short_coevrj(cells, tree, "rna", fixed = list(lengths = TRUE), priors = priors)
    pair_keys(pairs[1:2] + 1L, 14L) %in% pair_keys(coevrj_pairs(fit, 0), 14L)
  }
  expect_identical(is_sampled(), rep(c(FALSE, TRUE), c(2L, 4L)))
  expect_true(all(is_sampled(min_sequences = 0, min_overlap = 0)))
  expect_identical(coevolved_fit$spec$min_overlap, 0.75)
})

test_that("stacking finds more of a real RNA's pairs, and no false ones", {
  srp <- read_alignment(system.file("extdata", "srp-euk.sto.gz", package = "coevrs"))
  called <- function(stacking) {
    priors <- coevrj_priors(stacking = stacking)
    fit <- short_coevrj(srp, NULL, "rna", priors = priors, runs = 1, iterations = 120)
    with(coevrj_pairs(fit), in_structure[significant])
  }
  stacked <- called(TRUE)
  expect_gt(sum(stacked), 1.5 * sum(called(FALSE)))
  expect_gt(mean(stacked), 0.9)
})
