test_that("the likelihood is the sum over all ancestral states, at every vector width", {
  all <- enumerate_histories(tiny_profiles, tiny_tree, tiny_alpha, tiny_beta)
  for (width in rs_widths()) {
    withr::local_options(coevrs.simd = width)
    expect_equal(ccm_loglik(tiny_profiles, tiny_tree, tiny_alpha, tiny_beta), log(sum(all$weight)))
  }
})

test_that("the root may be stationary or given", {
  q <- ccm_generator(tiny_alpha, tiny_beta)$q
  priors <- list(as.matrix(Matrix::expm(q * 100))[1L, ], c(0, 1, 0, 0), c(0, 0, 0.5, 0.5))
  roots <- list("stationary", c(1, 0), c(y = 1, x = NA))
  for (k in 1:3) {
    all <- enumerate_histories(tiny_profiles, tiny_tree, tiny_alpha, tiny_beta, priors[[k]])
    found <- ccm_loglik(tiny_profiles, tiny_tree, tiny_alpha, tiny_beta, roots[[k]])
    expect_equal(found, log(sum(all$weight)))
  }
})

test_that("on an unrooted tree, the place of the root does not matter", {
  data <- simulated_genes(3L, 30L)
  loglik <- function(tree) ccm_loglik(data$profiles, tree, data$alpha, data$beta)
  unrooted <- ape::unroot(data$tree)
  expect_equal(loglik(ape::root(unrooted, "t7")), loglik(unrooted))
})

test_that("independent genes multiply, up to 16 of them", {
  data <- simulated_genes(17L, 8L)
  bias <- seq(-1, 1, length.out = 16L)
  loglik <- function(j) {
    ccm_loglik(data$profiles[, j, drop = FALSE], data$tree, rep(-1, length(j)), bias[j])
  }
  expect_equal(loglik(1:16), sum(vapply(1:16, loglik, 0)))
  expect_error(loglik(1:17), "ccm_prune", class = "coevrs_error_limit")
})

test_that("very high rates give the stationary answer, or a refusal", {
  stationary <- 7 * log(0.5)
  expect_equal(ccm_loglik(tiny_profiles, tiny_tree, c(25, 25), c(0, 0)), stationary)
  expect_error(
    ccm_loglik(tiny_profiles, tiny_tree, c(900, 0), c(0, 0)), class = "coevrs_error_limit"
  )
})
