test_that("patterns occur as often as their likelihood says", {
  withr::local_seed(1L)
  tree <- ape::read.tree(text = "(a:0.1,b:0.3,c:0.05);")
  n <- 20000L
  fits <- function(patterns, loglik) {
    common <- sort(table(patterns), decreasing = TRUE)[1:12]
    expected <- n * exp(vapply(names(common), loglik, 0))
    expect_lt(max(abs(common - expected) / sqrt(expected)), 4)
  }
  as_alignment <- function(pattern) {
    matrix(strsplit(pattern, "")[[1L]], 3L, dimnames = list(tree$tip.label, NULL))
  }
  columns <- function(x) apply(ape::as.character.DNAbin(x), 2L, paste, collapse = "")

  sites <- columns(coevrj_simulate(tree, n, shape = 0.5, rates = 1:6, freqs = 1:4))
  fits(sites, function(x) {
    coevrj_loglik(as_alignment(x), tree, shape = 0.5, rates = 1:6, freqs = 1:4)
  })

  paired <- coevrj_simulate(tree, 2L * n, n, pair_model = "rna", pair_shape = 0.7, nu = 4)
  pairs <- attr(paired, "pairs")
  fits(paste0(columns(paired)[pairs$site1], columns(paired)[pairs$site2]), function(x) {
    coevrj_loglik(as_alignment(x), tree, cbind(1, 2), pair_model = "rna", pair_shape = 0.7, nu = 4)
  })
})

test_that("Coev pairs spend their stationary share of time in their profile", {
  simulated <- withr::with_seed(1L, coevrj_simulate(ape::rtree(4L), 4000L, 2000L))
  pairs <- attr(simulated, "pairs")
  tip <- toupper(ape::as.character.DNAbin(simulated))[1L, ]
  inside <- mapply(grepl, paste0(tip[pairs$site1], tip[pairs$site2]), pairs$profile)
  expect_equal(mean(inside), 200 / 214, tolerance = 0.02)
  expect_error(coevrj_simulate(ape::rtree(4L), 5L, 3L), "n_pairs", class = "coevrs_error_argument")
})
