# Simulation-based calibration (Talts and others 2018): when the truth is drawn from the prior, its
# rank among the posterior draws is uniform.
#
# Which pairs are eligible depends on the data. So the RNA model gets data in which every site
# varies, and Coev data in which every pair shows its profile. The sampler is confined to the same
# event, so keeping only such data sets does not disturb the ranks.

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

with_rna_pairs <- function() {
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
  priors <- coevrj_priors(branch_rate = 5, pair_rate = 0, stacking = FALSE)
  fit <- sample_posterior(alignment, pair_model = "rna", site_model = "jc", priors = priors)
  ranks(fit, c(
    tree_length = sum(tree$edge.length), n_pairs = n_pairs, unlist(values[1:4]),
    doublet_GC = values$doublets[[1L]], doublet_mismatch = values$doublets[[4L]]
  ))
}

# The 192 profiles, each as its states: 1 to 16, with the first site changing slowest.
first_site <- rep(1:4, each = 4L)
second_site <- rep(1:4, 4L)
all_profiles <- Filter(
  function(states) !anyDuplicated(first_site[states]) && !anyDuplicated(second_site[states]),
  unlist(lapply(2:4, function(size) utils::combn(16L, size, simplify = FALSE)), recursive = FALSE)
)

# A pair's states at the tips, straight from the paper's rate matrix.
coev_pair <- function(tree, profile, psi, nu) {
  inside <- 1:16 %in% profile
  q <- outer(inside, inside, function(from, to) exp(ifelse(to, psi[[2L]], psi[[1L]] * !from)))
  q <- q * (outer(first_site, first_site, "!=") + outer(second_site, second_site, "!=") == 1L)
  root <- proportions(exp(psi[[2L]] * inside))
  q <- q * nu / sum(root * q) - diag(rowSums(q)) * nu / sum(root * q)
  states <- rep(sample(16L, 1L, prob = root), max(tree$edge))
  for (edge in ape::reorder.phylo(tree, index.only = TRUE)) {
    chances <- ape::matexpo(q * tree$edge.length[[edge]])[states[[tree$edge[edge, 1L]]], ]
    states[[tree$edge[edge, 2L]]] <- sample(16L, 1L, prob = pmax(chances, 0))
  }
  states[seq_along(tree$tip.label)]
}

with_coev_pairs <- function() {
  repeat {
    tree <- draw_tree(16L, 5)
    nu <- rgamma(1L, 2, scale = 6)
    psi <- rnorm(2L, c(0, 3), 1.5)
    shares <- dirichlet(rep(sample(4^(0:5), 1L) / 192, 192L))
    profiles <- sample(all_profiles, sample(0:6, 1L), replace = TRUE, prob = shares)
    states <- lapply(profiles, coev_pair, tree = tree, psi = psi, nu = nu)
    if (all(unlist(Map(`%in%`, profiles, states)))) break
  }
  alignment <- ape::as.character.DNAbin(coevrj_simulate(tree, 12L, shape = Inf))
  bases <- unlist(lapply(states, function(x) c(first_site[x], second_site[x])))
  alignment[seq_along(bases)] <- c("a", "c", "g", "t")[bases]
  priors <- coevrj_priors(branch_rate = 5, pair_rate = 0, nu = c(2, 6), profiles = "shared")
  fit <- sample_posterior(alignment, site_model = "jc", priors = priors)
  ranks(fit, c(
    tree_length = sum(tree$edge.length), n_pairs = length(profiles), nu = nu,
    proportions(exp(c(r = psi[[1L]], d = psi[[2L]], s = 0)))
  ))
}

set.seed(1)
for (replicate_once in list(with_coev_pairs, with_rna_pairs, without_pairs)) {
  found <- replicate(n_replicates, replicate_once())
  counts <- t(apply(found, 1L, function(rank) tabulate(ceiling(rank / 5), 10L)))
  print(cbind(counts, p = round(apply(counts, 1L, function(x) chisq.test(x)$p.value), 3L)))
}
