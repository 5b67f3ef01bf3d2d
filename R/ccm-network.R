#' A network of co-evolving genes
#'
#' Keeps the pairs of a scan that are both significant and strong. Pairs that rest on a single
#' origin, or that did not converge, are never kept.
#'
#' @param scan A result of [ccm_scan()].
#' @param min_score The smallest size of `score` that makes a link.
#' @param max_q The largest q-value that makes a link.
#' @param sign Whether to link genes that occur together (`"positive"`), that replace each other
#'   (`"negative"`), or `"both"`.
#' @param neighbours A link must be among this many strongest of one of its genes, which keeps the
#'   genes of one lineage from forming a solid mass. Genes with identical profiles count as one.
#'   `Inf` keeps every link.
#' @return An undirected igraph of the genes that have a link. Its edges have the scan's
#'   `interaction`, `se`, `z`, `p`, `q`, `score` and `events`, and `weight`, the size of the score.
#'   `igraph::write_graph(network, file, "graphml")` writes it for Cytoscape.
#' @seealso [ccm_prune()], [ccm_cluster()], [enrich()] and [ccm_plot_network()] come next.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(400)
#' beta <- matrix(0, 6, 6)
#' beta[cbind(c(1, 2, 4, 5), c(2, 3, 5, 6))] <- 1.3
#' profiles <- ccm_simulate(tree, alpha = rep(0, 6), beta + t(beta))
#'
#' network <- ccm_network(ccm_scan(profiles, tree))
#' pruned <- ccm_prune(network, profiles, tree)
#' attr(pruned, "removed")
#' clustered <- ccm_cluster(pruned)
#' ccm_plot_network(clustered)
#' ccm_suggest(clustered, list(flagellum = c("gene1", "gene2"), urease = "gene5"))
#' @export
ccm_network <- function(scan, min_score = 0.7, max_q = 0.05,
                        sign = c("positive", "negative", "both"), neighbours = 30) {
  info <- attr(check_scan(scan), "info")
  min_score <- check_number(min_score, 0)
  max_q <- check_number(max_q, 0, 1)
  signs <- list(positive = 1, negative = -1, both = c(1, -1))
  signs <- signs[[check_choice(sign, names(signs))]]
  neighbours <- check_number(neighbours, 1, whole = TRUE, infinite = TRUE)
  rows <- which(abs(scan$score) >= min_score)
  rows <- rows[scan$status[rows] == "ok" & scan$q[rows] <= max_q]
  rows <- rows[base::sign(scan$interaction[rows]) %in% signs]
  rows <- rows[
    best_rank(scan$gene1[rows], scan$gene2[rows], scan$p[rows], scan$score[rows]) <= neighbours
  ]
  if (length(rows) == 0L) {
    inform_coevrs(
      "empty", "No pair passes {.arg min_score} and {.arg max_q}: the network is empty."
    )
  }
  genes <- unique(c(scan$gene1[rows], scan$gene2[rows]))
  genes <- genes[order_names(genes)]
  columns <- lapply(
    unclass(scan)[c("interaction", "se", "z", "p", "q", "score", "events")], `[`, rows
  )
  # A weight must be positive, and a pair can be significant at max_q with a score of 0.
  columns$weight <- pmax(abs(columns$score), 1e-3)
  ends <- rbind(match(scan$gene1[rows], genes), match(scan$gene2[rows], genes))
  network <- igraph::make_empty_graph(directed = FALSE)
  network <- igraph::add_vertices(network, length(genes), name = genes)
  network <- igraph::add_edges(network, as.vector(ends), attr = columns)
  igraph::graph_attr(network) <- info[c("penalty", "centre", "root")]
  network
}

# Each link's better rank among the links of its two genes. Links of equal strength share a rank.
best_rank <- function(gene1, gene2, p, score) {
  gene <- match(c(gene1, gene2), unique(c(gene1, gene2)))
  sorted <- order(gene, -abs(c(score, score)), c(p, p))
  is_new <- function(x) x[sorted] != c(-Inf, x[sorted][-length(x)])
  step <- cumsum(is_new(gene) | is_new(c(score, score)) | is_new(c(p, p)))
  rank <- integer(length(gene))
  rank[sorted] <- step - step[match(gene[sorted], gene[sorted])] + 1L
  pmin(rank[seq_along(gene1)], rank[-seq_along(gene1)])
}

# The `genes` of a network, the `ends` of its links as two columns of places, and their `weight`.
network_parts <- function(network, arg = caller_arg(network), call = caller_env()) {
  check_class(network, "igraph", "an igraph network, as ccm_network() returns", arg, call)
  # igraph 1.3 reads beyond a list that lacks its parts, and crashes.
  if (length(unclass(network)) < 9L) {
    stop_coevrs("data", "{.arg {arg}} is a malformed igraph network.", call)
  }
  genes <- igraph::vertex_attr(network, "name") %||% character()
  if (!is.character(genes) || length(genes) != igraph::vcount(network)) {
    stop_coevrs("names", "The vertices of {.arg {arg}} need the genes' names.", call)
  }
  weight <- igraph::edge_attr(network, "weight") %||% rep(1, igraph::ecount(network))
  if (!is.numeric(weight) || !all(is.finite(weight) & weight > 0)) {
    stop_coevrs("data", "The weights of {.arg {arg}} must be positive numbers.", call)
  }
  ends <- igraph::as_edgelist(network, names = FALSE)
  storage.mode(ends) <- "integer"
  list(
    genes = check_unique_names(genes, "gene names", call), ends = ends, weight = as.double(weight)
  )
}
