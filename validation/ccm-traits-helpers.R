# Traits for a real table. Each function returns a matrix of genomes by `n` traits.

# Two states, with 3 to 60 changes.
two_state_traits <- function(tree, n) {
  traits <- independent_genes(tree, 4L * n, c(3, 60))
  traits[, which(pmin(colSums(traits), colSums(!traits)) >= 2L)[seq_len(n)]]
}

brownian_traits <- function(tree, n) {
  tree <- stats::reorder(tree)
  values <- matrix(0, nrow(tree$edge) + 1L, n)
  for (e in seq_len(nrow(tree$edge))) {
    drift <- stats::rnorm(n, 0, sqrt(tree$edge.length[[e]]))
    values[tree$edge[e, 2L], ] <- values[tree$edge[e, 1L], ] + drift
  }
  as_traits(scale(values[seq_along(tree$tip.label), ]), tree)
}

as_traits <- function(values, tree) {
  traits <- matrix(values, ape::Ntip(tree))
  `dimnames<-`(traits, list(tree$tip.label, paste0("trait", seq_len(ncol(traits)))))
}

null_traits <- list(
  two_state = two_state_traits,
  many_changes = function(tree, n) independent_genes(tree, n, c(30, 60)),
  brownian = brownian_traits,
  heavy_tails = function(tree, n) {
    brownian_traits(tree, n) + 0.3 * stats::rt(n * ape::Ntip(tree), 2)
  },
  no_signal = function(tree, n) as_traits(stats::rnorm(n * ape::Ntip(tree)), tree),
  coin_flips = function(tree, n) {
    chances <- rep(stats::runif(n, 0.05, 0.5), each = ape::Ntip(tree))
    as_traits(stats::rbinom(length(chances), 1L, chances), tree)
  }
)

# From the genes that they follow, as columns of 0 and 1.
planted_traits <- list(
  flipped = function(genes) abs(genes - (stats::runif(length(genes)) < 0.1)),
  noisy = function(genes) genes + stats::rnorm(length(genes))
)

weaker_traits <- list(
  more_flipped = function(genes) abs(genes - (stats::runif(length(genes)) < 0.25)),
  noisier = function(genes) genes + stats::rnorm(length(genes), 0, 1.7)
)
