# Tables of independent genes, with the faults of real ones. Each takes a tree.

# Genes with 1 to 8 changes each.
slow_genes <- function(tree, n = 150L) {
  independent_genes(tree, n, c(1, 8))
}

# Each genome lacks a share of its genes, whatever they are.
incomplete <- function(profiles, completeness) {
  profiles * (stats::runif(length(profiles)) < completeness)
}

# The node whose clade is nearest to a random 10 to 30% of the tips.
some_clade <- function(tree) {
  sizes <- ape::node.depth(tree)
  which.min(abs(sizes - stats::runif(1L, 0.1, 0.3) * ape::Ntip(tree)))
}

null_scenarios <- list(
  slow = slow_genes,
  incomplete = function(tree) {
    incomplete(slow_genes(tree), stats::runif(ape::Ntip(tree), 0.7, 0.95))
  },
  core = function(tree) {
    n <- ape::Ntip(tree)
    core <- matrix(1L, n, 200L, dimnames = list(tree$tip.label, paste0("gene", 1:200)))
    incomplete(core, replace(rep(0.995, n), sample.int(n, 3L), 0.5))
  },
  empty = function(tree) {
    profiles <- slow_genes(tree)
    profiles[sample.int(nrow(profiles), 2L), ] <- 0L
    profiles
  },
  swapped = function(tree) {
    profiles <- slow_genes(tree)
    two <- sample.int(nrow(profiles), 2L)
    profiles[two, ] <- profiles[rev(two), ]
    profiles
  },
  confined = function(tree) {
    profiles <- independent_genes(tree, 200L)
    inside <- independent_genes(ape::extract.clade(tree, some_clade(tree)), 60L, c(5, 40))
    profiles[, 1:60] <- 0L
    profiles[rownames(inside), 1:60] <- inside
    profiles
  },
  fast_clade = function(tree) {
    tips <- ape::extract.clade(tree, some_clade(tree))$tip.label
    inside <- ape::which.edge(tree, tips)
    tree$edge.length[inside] <- 20 * tree$edge.length[inside]
    independent_genes(tree, 150L)
  },
  # Each genome has its own rate of wrong calls, from 0.1 to 10%.
  miscalled = function(tree) {
    profiles <- independent_genes(tree, 150L, c(3, 60))
    rates <- 10^stats::runif(nrow(profiles), -3, -1)
    abs(profiles - (stats::runif(length(profiles)) < rates))
  }
)

null_trees <- function() {
  list(
    archaea = archaeal_subtree(300L), sepi = real_data("sepi")$tree,
    reuteri = ape::read.tree(profile_file("reuteri207_host", "tree.nwk"))
  )
}
