#' Remove the links that other genes explain
#'
#' If gene A depends on B and B on C, then A and C look linked too. This fits the three together,
#' and removes a link that is no longer significant.
#'
#' Links are visited from the weakest up, and one is removed only by a clique whose other links
#' still stand, so no part of the network is ever cut off. Genes with identical or complementary
#' profiles would explain each other's links away, so when linked they count as one gene and keep
#' the same links.
#'
#' @inheritParams ccm_fit
#' @param network An igraph whose vertices are named after columns of `profiles`, as [ccm_network()]
#'   returns. Its edge attribute `weight` orders the links.
#' @param max_p A link is removed when its p-value in a clique is larger.
#' @param size The largest clique: 3, or 4 or 5 to go on to larger ones, which is far slower.
#' @param penalty,centre,root As in [ccm_fit()]. The default is what the network's scan used, except
#'   that states at the root must be given again.
#' @return The network without the removed links. Its attribute `removed`, as in
#'   `attr(network, "removed")`, is a data frame of them: `gene1`, `gene2`, `explained_by` (the
#'   other genes of the clique, joined by `" + "`), and `p`, the link's p-value given those genes.
#' @inherit ccm_network examples
#' @export
ccm_prune <- function(network, profiles, tree, max_p = 0.05, size = 3L, penalty = NULL,
                      centre = NULL, root = NULL, threads = getOption("coevrs.threads", 2L)) {
  parts <- network_parts(network)
  max_p <- check_number(max_p, 0, 1)
  size <- check_count(size, 3L, 5L)
  penalty <- penalty %||% igraph::graph_attr(network, "penalty") %||% 0.5
  centre <- centre %||% igraph::graph_attr(network, "centre") %||% "data"
  root <- root %||% igraph::graph_attr(network, "root")
  data <- ccm_data(profiles, tree, root, penalty, centre)

  # Names break every tie, so that the order of vertices and edges does not matter.
  genes <- parts$genes[order_names(parts$genes)]
  columns <- match_genes(genes, colnames(data$profiles), "the columns of profiles", environment())
  ends <- matrix(match(parts$genes, genes)[parts$ends], ncol = 2L)
  links <- order(
    signif(parts$weight, 6L), pmin(ends[, 1L], ends[, 2L]), pmax(ends[, 1L], ends[, 2L])
  )
  compute <- function(run) {
    rs_ccm_prune(with_columns(data$rust, columns), t(ends[links, , drop = FALSE]), max_p, size, run)
  }
  found <- with_run(compute, threads, "Pruning links")

  gone <- !is.na(as.double(found$p))
  removed <- new_frame(
    gene1 = genes[ends[links[gone], 1L]], gene2 = genes[ends[links[gone], 2L]],
    explained_by = vapply(found$columns[gone], function(k) paste(genes[k], collapse = " + "), ""),
    p = as.double(found$p)[gone]
  )
  pruned <- igraph::delete_edges(network, links[gone])
  structure(
    pruned, removed = rbind(attr(network, "removed"), removed), cliques_fitted = found$fitted
  )
}
