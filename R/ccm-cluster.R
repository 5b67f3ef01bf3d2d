#' Cluster a network of genes
#'
#' Markov clustering (MCL): random walks along the links tend to stay within clusters. This is one
#' step of [ccm_modules()], for a network that you have pruned, edited or made yourself.
#'
#' @inheritParams ccm_fit
#' @param network An igraph with named vertices, as [ccm_network()] or [ccm_prune()] returns. Its
#'   edge attribute `weight` is used if it has one.
#' @param inflation From 1.1 to 10. Larger values give smaller clusters.
#' @return The network with the vertex attribute `cluster`, numbered from the largest. It prints as
#'   a table of the clusters, and [enrich()] takes it as it is.
#' @references van Dongen and Abreu-Goodger (2012). Using MCL to extract clusters from networks.
#'   *Methods in Molecular Biology* 804.
#' @inherit ccm_network examples
#' @export
ccm_cluster <- function(network, inflation = 1.5, threads = getOption("coevrs.threads", 2L)) {
  parts <- network_parts(network)
  inflation <- check_number(inflation, 1.1, 10)
  rank <- order(order_names(parts$genes))
  ends <- matrix(rank[parts$ends], ncol = 2L)
  found <- markov_clusters(length(rank), ends, parts$weight, inflation, threads)
  cluster <- match(found, order(-tabulate(found)))[rank]
  clustered <- igraph::set_vertex_attr(network, "cluster", value = cluster)
  structure(clustered, removed = attr(network, "removed"), class = c("ccm_clusters", "igraph"))
}

# The cluster of each of `n` nodes. `ends` has a row for each link.
markov_clusters <- function(n, ends, weight, inflation, threads, call = caller_env()) {
  ends <- as.vector(t(ends))
  compute <- function(run) rs_markov_clusters(n, ends, weight, inflation, run)
  # No flow is larger than a full matrix, so a small network need not ask the system for its limit.
  with_run(compute, threads, "Clustering", call, memory_limit(call, 64 * n^2 + 100 * length(ends)))
}

# The connected component of each of `n` nodes.
components_of <- function(n, ends) {
  rs_components(n, as.vector(t(ends)))
}

#' @export
print.ccm_clusters <- function(x, n = 10L, ...) {
  cluster <- igraph::vertex_attr(x, "cluster")
  genes <- igraph::vertex_attr(x, "name")
  if (is.null(cluster) || is.null(genes)) {
    return(NextMethod())
  }
  cluster <- factor(cluster)
  ends <- matrix(as.integer(cluster)[igraph::as_edgelist(x, names = FALSE)], ncol = 2L)
  print_text(
    "A network of ", counted(length(genes), "gene"), " and ", counted(nrow(ends), "link"), ", in ",
    counted(nlevels(cluster), "cluster")
  )
  cat("\n")
  table <- new_frame(
    cluster = levels(cluster), n_genes = tabulate(cluster, nlevels(cluster)),
    n_links = tabulate(ends[ends[, 1L] == ends[, 2L], 1L], nlevels(cluster)),
    genes = vapply(split(genes, cluster), toString, "", USE.NAMES = FALSE)
  )
  annotation <- igraph::vertex_attr(x, "annotation")
  if (is.character(annotation)) {
    members <- split(seq_along(genes), cluster)
    table$label <- label_modules(members, list(gene = genes, annotation = annotation))
  }
  print_table(table, n)
  print_hint("ccm_plot_network(), enrich(); igraph's functions take it too.")
  invisible(x)
}
