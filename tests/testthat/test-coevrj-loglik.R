test_that("GTR+Gamma and JC match phangorn, under every instruction set", {
  skip_if_not_installed("phangorn")
  alignment <- read_alignment(system.file("extdata", "srp-euk.sto.gz", package = "coevrs"))
  tree <- withr::with_seed(1L, ape::rtree(37L, tip.label = rownames(alignment)))
  data <- phangorn::phyDat(alignment)
  loglik <- function(...) coevrj_loglik(alignment, tree, ...)
  for (width in rs_widths()) {
    withr::local_options(coevrs.simd = width)
    for (shape in c(0.05, 0.8, 300)) {
      peer <- phangorn::pml(tree, data, bf = 1:4 / 10, Q = 1:6 / 6, k = 4L, shape = shape)
      ours <- loglik(shape = shape, rates = 1:6, freqs = 1:4, by_site = TRUE)
      expect_equal(ours, peer$siteLik[attr(data, "index")], tolerance = 1e-8)
    }
    expect_equal(loglik(site_model = "jc"), phangorn::pml(tree, data)$logLik)
  }
})

test_that("a pair has the likelihood of the Coev model, in either order of its sites", {
  alignment <- sequences(a = "AT", b = "GC", c = "GT", d = "CG")
  tree <- ape::read.tree(text = "((a:0.1,b:0.2):0.05,(c:0.3,d:0.1):0.15);")
  # At this `nu`, the rates stand unscaled.
  loglik <- function(...) {
    coevrj_loglik(alignment, tree, data.frame(...), r = 0.5, d = 10, s = 1, nu = 276 / 34)
  }
  expect_equal(loglik(site1 = 1, site2 = 2, profile = "AT,CG"), -11.46437, tolerance = 1e-6)
  expect_equal(loglik(site1 = 2, site2 = 1, profile = "ua gc"), -11.46437, tolerance = 1e-6)
  expect_error(loglik(site1 = 1, site2 = 1, profile = "AT,CG"), "only one pair")
  expect_error(loglik(site1 = 1, site2 = 2), "profile", class = "coevrs_error_argument")
})

test_that("a draw's log-likelihood is that of its tree, pairs and parameters", {
  fresh <- fresh_log_lik(coevolved_fit, coevolved$alignment, 7L)
  expect_equal(fresh, scalar_draws(coevolved_fit)[[7L, 1L, "log_lik"]], tolerance = 1e-10)
})

test_that("with parts, the likelihood is the sum of phangorn's", {
  skip_if_not_installed("phangorn")
  alignment <- read_alignment(case_file("codon-positions", "independent.fa"))
  tree <- withr::with_seed(1L, ape::rtree(32L, tip.label = rownames(alignment)))
  values <- list(
    shape = c(0.3, 0.1, 2), rates = list(1:6, 6:1, c(1, 9, 1, 1, 9, 1)),
    freqs = list(1:4, 4:1, c(4, 1, 1, 4)), part_rate = c(0.4, 0.1, 2.5)
  )
  peer <- vapply(1:3, function(part) {
    data <- phangorn::phyDat(alignment[, seq(part, ncol(alignment), 3L)])
    with(lapply(values, `[[`, part), phangorn::pml(
      tree, data,
      bf = freqs / 10, Q = rates, k = 4L, shape = shape, rate = part_rate
    ))$logLik
  }, 0)
  ours <- do.call(coevrj_loglik, c(list(alignment, tree, partition = "codon"), values))
  expect_equal(ours, sum(peer), tolerance = 1e-8)
})
