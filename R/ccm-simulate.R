#' Simulate genes that are gained and lost together
#'
#' Evolves any number of genes down a tree under the Community Coevolution Model, one gain or loss
#' at a time. [set.seed()] fixes the result.
#'
#' A stationary root is drawn exactly for groups of up to 20 interacting genes, and by 2,000 sweeps
#' of a Gibbs sampler for larger groups.
#'
#' @inheritSection ccm_fit The model
#' @inheritParams ccm_loglik
#' @inheritParams ccm_fit
#' @return An integer matrix of 0 and 1, with a row for each tip and a column for each gene. The
#'   genes are named after `alpha` or `beta`, if either has names.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(10)
#' ccm_simulate(tree, alpha = c(x = 0, y = 0), beta = matrix(c(0, 1, 1, 0), 2))
#' @export
ccm_simulate <- function(tree, alpha, beta, root = NULL,
                         threads = getOption("coevrs.threads", 2L)) {
  tree <- check_tree(tree)
  genes <- names(alpha) %||% colnames(beta) %||% rownames(beta) %||% names(beta) %||%
    paste0("gene", seq_along(alpha))
  check_unique_names(genes, "gene names")
  parameters <- check_parameters(alpha, beta, genes)
  root <- check_root(root, genes, tree, environment())
  states <- simulate_states(tree, parameters, root, 1L, threads)
  matrix(states, ncol = length(genes), dimnames = list(tree$tip.label, genes))
}

# The states at the tips, gene after gene and replicate after replicate.
simulate_states <- function(tree, parameters, root, replicates, threads, call = caller_env()) {
  cells <- as.double(length(tree$tip.label)) * length(parameters$alpha) * replicates
  check_memory(10 * cells, "The simulation", "Simulate fewer genes at a time.", call)
  beta <- parameters$beta
  links <- matrix(0L, 0L, 2L)
  if (is.matrix(beta)) {
    links <- which(beta != 0, arr.ind = TRUE)
    links <- links[links[, 1L] != links[, 2L], , drop = FALSE]
  }
  model <- list(
    tree = tree_spec(tree), root = root$rule, root_states = root$states,
    rate = parameters$alpha, bias = if (is.matrix(beta)) diag(beta) else beta,
    gene = links[, 1L], partner = links[, 2L], interaction = beta[links]
  )
  seed <- draw_seed()
  with_run(function(run) rs_ccm_simulate(model, seed, replicates, run), threads, "Simulating", call)
}
