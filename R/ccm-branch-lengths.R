#' Branch lengths from gene turnover
#'
#' Some lineages gain or lose many genes at once, which makes unrelated genes look linked. This fits
#' one multiplier for each branch to all the genes of a table, whose rates of gain and loss
#' vary from gene to gene. It also gives lengths to a tree that has none.
#'
#' Give it the whole table: a few genes say little about a branch, which then stays near its given
#' length. A given length counts as at least 1% of the mean, since clones still differ in their
#' genes, but internal branches of length zero stay so.
#'
#' @inheritParams ccm_fit
#' @param tree A `phylo` tree. If it has no branch lengths, they all start equal.
#' @return The tree with the new lengths, whose total is that of the old. Tips that the table lacks
#'   are dropped. Its attribute `log_lik_gain` is the rise in the penalised log-likelihood of all
#'   genes.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(20)
#' profiles <- ccm_simulate(tree, alpha = rep(-1.5, 1000), beta = rep(0, 1000))
#' bare <- tree
#' bare$edge.length <- NULL
#' cor(ccm_branch_lengths(profiles, bare)$edge.length, tree$edge.length)
#' @export
ccm_branch_lengths <- function(profiles, tree, root = NULL,
                               threads = getOption("coevrs.threads", 2L)) {
  tree <- check_tree(tree, lengths = FALSE)
  tree$edge.length <- tree$edge.length %||% rep(1, nrow(tree$edge))
  data <- ccm_data(profiles, tree, root)
  compute <- function(run) rs_ccm_branch_lengths(data$rust, run)
  found <- with_run(compute, threads, "Fitting branch lengths")
  if (!found$converged) {
    warn_coevrs("convergence", "The branch lengths were still changing when the fit ended.")
  }
  tree <- data$tree
  tree$edge.length <- found$lengths
  structure(tree, log_lik_gain = found$gain, dropped = if (nrow(data$dropped) > 0L) data$dropped)
}
