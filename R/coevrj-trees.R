#' Trees of a CoevRJ fit
#'
#' The sampled trees after burn-in, their majority-rule consensus, and the probabilities of their
#' splits. Lengths are in expected substitutions at an unpaired site. The trees are unrooted, unless
#' you name an `outgroup`.
#'
#' @param fit A fit from [coevrj()].
#' @param min_probability Leave out the splits that are less probable than this.
#' @param outgroup The names of sequences. Each tree is rooted halfway along the branch between them
#'   and the rest. One that has no such branch is rooted on the branch that comes nearest, with a
#'   warning.
#' @return
#' * `coevrj_trees()`: a `multiPhylo`, run after run.
#' * `coevrj_consensus()`: a `phylo` of the splits that more than half the trees hold. A branch has
#'   its mean length in those trees, and `node.label` holds its probability.
#' * `coevrj_splits()`: a data frame of `probability`, `sd` (of the probability, between runs), mean
#'   `length`, and `taxa`: a list of the names on the side without the first sequence.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), until = coevrj_until(ess = 50))
#' coevrj_trees(fit)
#' plot(coevrj_consensus(fit), show.node.label = TRUE)
#' head(coevrj_splits(fit))
#' @export
coevrj_trees <- function(fit, outgroup = NULL) {
  fit <- check_tree_fit(fit)
  as_multi_phylo(root_on_outgroup(sampled_trees(fit), outgroup, fit), fit$taxa)
}

#' @rdname coevrj_trees
#' @export
coevrj_consensus <- function(fit, outgroup = NULL) {
  fit <- check_tree_fit(fit)
  root_on_outgroup(list(consensus_tree(fit)), outgroup, fit)[[1L]]
}

#' @rdname coevrj_trees
#' @export
coevrj_splits <- function(fit, min_probability = 0.01) {
  fit <- check_tree_fit(fit)
  trees <- tree_sample(fit)
  min_probability <- check_number(min_probability, 0, 1)
  found <- rs_rj_splits(trees, min_probability * length(fit$kept))
  counts <- matrix(found$counts, trees$n_runs)
  splits <- data.frame(
    probability = colMeans(counts) / length(fit$kept),
    sd = as.double(apply(counts, 2L, stats::sd)) / length(fit$kept),
    length = found$total_length / colSums(counts)
  )
  splits$taxa <- lapply(found$tips, function(tips) fit$taxa[tips])
  splits <- splits[order(-splits$probability), ]
  splits <- splits[splits$probability >= min_probability, ]
  new_table(as.list(splits))
}

# A fit that has not converged at all gave its warning when it was made.
check_tree_fit <- function(fit, call = caller_env()) {
  fit <- check_fit(fit, call = call)
  if (fit$converged && !fit$tree_converged) {
    warn_coevrs("convergence", c(
      "The pairs of this fit have settled, but its tree and parameters have not converged.",
      i = "{.code coevrj_resume(fit, coevrj_until())} carries on until it has."
    ))
  }
  fit
}

sampled_trees <- function(fit) {
  trees <- tree_sample(fit)
  Map(function(nodes, lengths) {
    structure(class = "phylo", order = "cladewise", list(
      edge = matrix(nodes, ncol = 2L), edge.length = lengths, Nnode = trees$n_tips - 2L,
      tip.label = fit$taxa
    ))
  }, trees$nodes, trees$lengths)
}

as_multi_phylo <- function(trees, taxa) {
  structure(lapply(trees, `[[<-`, "tip.label", NULL), TipLabel = taxa, class = "multiPhylo")
}

consensus_tree <- function(fit) {
  found <- rs_rj_consensus(tree_sample(fit))
  edge <- matrix(found$nodes, ncol = 2L)
  n_tips <- length(fit$taxa)
  cladewise(structure(class = "phylo", list(
    edge = edge, edge.length = found$lengths, Nnode = nrow(edge) + 1L - n_tips,
    tip.label = fit$taxa, node.label = c(1, round(found$support[edge[, 2L] > n_tips], 4L))
  )))
}

# The trees after burn-in, as Rust takes them.
tree_sample <- function(fit, groups = kept_draws) {
  nodes <- groups(fit, "nodes")
  list(
    nodes = do.call(c, nodes), lengths = do.call(c, groups(fit, "lengths")),
    n_tips = length(fit$taxa), n_runs = length(nodes)
  )
}
