# Simulation-based calibration (Talts and others 2018): when the truth is drawn from the prior, its
# rank among the posterior draws is uniform.
#
# Which pairs are eligible depends on the data, so the model with pairs is the RNA model, on data
# in which every site varies. Keeping only such data sets does not disturb the ranks.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

n_replicates <- c(as.integer(commandArgs(TRUE)), 300L)[[1L]]
dirichlet <- function(weights) proportions(rgamma(length(weights), weights))

draw_tree <- function(n_taxa, branch_rate) {
  ape::rtopology(n_taxa, rooted = FALSE, br = function(n) rexp(n, branch_rate))
}

# Ties, as in the number of pairs, are broken at random.
ranks <- function(fit, truth) {
  draws <- as.data.frame(posterior::as_draws_df(fit))
  draws <- draws[round(seq(1, nrow(draws), length.out = 49L)), ]
  vapply(names(truth), function(name) {
    rank(c(truth[[name]], draws[[name]]), ties.method = "random")[[1L]]
  }, 0)
}

sample_posterior <- function(alignment, ...) {
  until <- coevrj_until(ess = Inf, iterations = 1100)
  help$to_the_limit(coevrj(alignment, ..., runs = 1, warm_up = 100, until = until, threads = 1))
}

without_pairs <- function() {
  tree <- draw_tree(7L, 10)
  values <- list(
    shape = rexp(1L, 0.5), rates = dirichlet(rep(1, 6L)), freqs = dirichlet(rep(1, 4L))
  )
  alignment <- do.call(coevrj_simulate, c(list(tree, 100L), values))
  fit <- sample_posterior(alignment, pair_model = "none", priors = coevrj_priors(shape_rate = 0.5))
  ranks(fit, c(
    log_lik = do.call(coevrj_loglik, c(list(alignment, tree), values)),
    tree_length = sum(tree$edge.length), shape = values$shape, rate_AG = values$rates[[2L]],
    rate_GT = values$rates[[6L]], freq_A = values$freqs[[1L]], freq_T = values$freqs[[4L]]
  ))
}

with_pairs <- function() {
  repeat {
    tree <- draw_tree(12L, 5)
    values <- list(
      nu = rgamma(1L, 2, scale = 2), pair_shape = rexp(1L, 0.2), kappa = rlnorm(1L, 1, 1),
      double = rlnorm(1L, 0, 1.5), doublets = dirichlet(c(8, 6, 2, 1))
    )
    n_pairs <- sample(0:6, 1L)
    settings <- list(tree, 12L, n_pairs, shape = Inf, pair_model = "rna")
    alignment <- do.call(coevrj_simulate, c(settings, values))
    if (length(ape::seg.sites(alignment)) == 12L) break
  }
  priors <- coevrj_priors(branch_rate = 5, pair_rate = 0)
  fit <- sample_posterior(alignment, pair_model = "rna", site_model = "jc", priors = priors)
  ranks(fit, c(
    tree_length = sum(tree$edge.length), n_pairs = n_pairs, unlist(values[1:4]),
    doublet_GC = values$doublets[[1L]], doublet_mismatch = values$doublets[[4L]]
  ))
}

set.seed(1)
for (replicate_once in list(without_pairs, with_pairs)) {
  found <- replicate(n_replicates, replicate_once())
  counts <- t(apply(found, 1L, function(rank) tabulate(ceiling(rank / 5), 10L)))
  print(cbind(counts, p = round(apply(counts, 1L, function(x) chisq.test(x)$p.value), 3L)))
}
