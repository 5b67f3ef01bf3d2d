#' Trees of a CoevRJ fit
#'
#' The sampled trees after burn-in, their majority-rule consensus, and the probabilities of their
#' splits. All trees are unrooted, with lengths in expected substitutions at an unpaired site.
#'
#' @param fit A fit from [coevrj()].
#' @param min_probability Leave out the splits that are less probable than this.
#' @return
#' * `coevrj_trees()`: a `multiPhylo`, run after run.
#' * `coevrj_consensus()`: a `phylo` of the splits that more than half the trees hold. A branch has
#'   its mean length in those trees, and `node.label` holds its probability.
#' * `coevrj_splits()`: a data frame of `probability`, `sd` (of the probability, between runs), mean
#'   `length`, and `taxa`: a list of the names on the side without the first sequence.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0))
#' coevrj_trees(fit)
#' plot(coevrj_consensus(fit), show.node.label = TRUE)
#' head(coevrj_splits(fit))
#' @export
coevrj_trees <- function(fit) {
  trees <- tree_sample(check_fit(fit))
  trees <- Map(function(nodes, lengths) {
    tree <- list(edge = matrix(nodes, ncol = 2L), edge.length = lengths, Nnode = trees$n_tips - 2L)
    structure(tree, class = "phylo", order = "cladewise")
  }, trees$nodes, trees$lengths)
  structure(trees, TipLabel = fit$taxa, class = "multiPhylo")
}

#' @rdname coevrj_trees
#' @export
coevrj_consensus <- function(fit) {
  found <- rs_rj_consensus(tree_sample(check_fit(fit)))
  edge <- matrix(found$nodes, ncol = 2L)
  n_tips <- length(fit$taxa)
  tree <- structure(class = "phylo", list(
    edge = edge, edge.length = found$lengths, Nnode = nrow(edge) + 1L - n_tips,
    tip.label = fit$taxa, node.label = c(1, round(found$support[edge[, 2L] > n_tips], 4L))
  ))
  ape::reorder.phylo(tree)
}

#' @rdname coevrj_trees
#' @export
coevrj_splits <- function(fit, min_probability = 0.01) {
  trees <- tree_sample(check_fit(fit))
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
  rownames(splits) <- NULL
  splits
}

# The trees after burn-in, as Rust takes them.
tree_sample <- function(fit, groups = kept_draws) {
  nodes <- groups(fit, "nodes")
  list(
    nodes = do.call(c, nodes), lengths = do.call(c, groups(fit, "lengths")),
    n_tips = length(fit$taxa), n_runs = length(nodes)
  )
}
