newick <- function(text) ape::read.tree(text = text)

five_tips <- function() newick("((a:1,b:1):1,(c:1.5,(d:1,e:1):0.5):0.5);")

planted <- function(seed, ..., n_tips = 16L, n_genes = 600L, n_modules = 1L, module_genes = 60L) {
  set.seed(seed)
  local_simulate(n_tips, n_genes, n_modules, module_genes = module_genes, ...)
}

# Gene trees with their own rates and counts of substitutions. The first `shared` of them speed up
# and slow down together.
rate_trees <- function(seed, n_genes = 100L, n_tips = 30L, shared = 0L) {
  set.seed(seed)
  tree <- ape::rtree(n_tips, br = function(n) rlnorm(n, -3, 0.8))
  together <- rlnorm(nrow(tree$edge), 0, 0.6)
  genes <- lapply(seq_len(n_genes), function(i) {
    expected <- 500 * tree$edge.length * rlnorm(1L, 0, 0.5) * if (i <= shared) together else 1
    replace(tree, "edge.length", list(rpois(length(expected), expected) / 500))
  })
  list(tree = tree, genes = rlang::set_names(genes, paste0("gene", seq_len(n_genes))))
}

# Presence and absence of independent genes that change slowly.
slow_profiles <- function(tree, n_genes) {
  ccm_simulate(tree, rep(-2.5, n_genes), double(n_genes))
}

# Values at the nodes, each made from its parent's by `step`.
inherit <- function(tree, root, step) {
  values <- matrix(root, nrow(tree$edge) + 1L, length(root), byrow = TRUE)
  for (e in seq_len(nrow(tree$edge))) {
    values[tree$edge[e, 2L], ] <- step(values[tree$edge[e, 1L], ])
  }
  values
}
