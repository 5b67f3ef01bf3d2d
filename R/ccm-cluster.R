#' Cluster a network of genes
#'
#' Markov clustering (MCL): random walks along the links tend to stay within clusters.
#'
#' @inheritParams ccm_fit
#' @param network An igraph with named vertices, as [ccm_network()] or [ccm_prune()] returns. Its
#'   edge attribute `weight` is used if it has one.
#' @param inflation From 1.1 to 10. Larger values give smaller clusters.
#' @return The network with the vertex attribute `cluster`, numbered from the largest. [enrich()]
#'   takes it as it is.
#' @references van Dongen and Abreu-Goodger (2012). Using MCL to extract clusters from networks.
#'   *Methods in Molecular Biology* 804.
#' @inherit ccm_network examples
#' @export
ccm_cluster <- function(network, inflation = 1.5, threads = getOption("coevrs.threads", 2L)) {
  parts <- network_parts(network)
  inflation <- check_number(inflation, 1.1, 10)
  rank <- order(order_names(parts$genes))
  compute <- function(run) {
    rs_markov_clusters(length(rank), rank[t(parts$ends)], parts$weight, inflation, run)
  }
  found <- with_run(compute, threads, "Clustering")
  cluster <- match(found, order(-tabulate(found)))[rank]
  clustered <- igraph::set_vertex_attr(network, "cluster", value = cluster)
  structure(clustered, removed = attr(network, "removed"))
}
