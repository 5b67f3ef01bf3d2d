#' A network of co-evolving genes
#'
#' Keeps the significant pairs of a scan. Pairs that rest on a single origin are never kept.
#'
#' @param scan A result of [ccm_scan()] or of `local_pairs()`.
#' @param min_score The smallest size of a scan's `score` that makes a link. The default is 0, but
#'   0.7 for a scan without the background, whose q-values are too small to go by.
#' @param max_q The largest q-value that makes a link.
#' @param sign Whether to link genes that occur together (`"positive"`), that replace each other
#'   (`"negative"`), or `"both"`.
#' @param neighbours A link must be among this many strongest of one of its genes, which keeps the
#'   genes of one lineage from forming a solid mass. Genes with identical profiles count as one.
#'   `Inf` keeps every link.
#' @return An undirected igraph of the genes that have a link. Its edges have the scan's `strength`,
#'   `p`, `q`, estimates and counts, and `weight`, the size of the strength. `only1` belongs to the
#'   earlier vertex.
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
ccm_network <- function(scan, min_score = NULL, max_q = 0.05,
                        sign = c("positive", "negative", "both"), neighbours = 30) {
  info <- attr(check_pairs(scan), "info")
  is_papers <- inherits(scan, "ccm_scan") && !isTRUE(info$background)
  min_score <- check_number(min_score %||% if (is_papers) 0.7 else 0, 0, arg = "min_score")
  max_q <- check_number(max_q, 0, 1)
  signs <- list(positive = 1, negative = -1, both = c(1, -1))
  signs <- signs[[check_choice(sign, names(signs))]]
  neighbours <- check_number(neighbours, 1, whole = TRUE, infinite = TRUE)
  if (isTRUE(info$only_notable) && max_q > 0.05) {
    warn_coevrs("screen", c(
      "The scan has no row for some pairs with q above 0.05, so the network may lack them.",
      i = "Scan with {.code screen = FALSE} to keep them all."
    ))
  }
  is_link <- scan$q <= max_q & !(scan[["status"]] %||% "ok") %in% "single_origin"
  if (min_score > 0) {
    is_link <- is_link & abs(scan[["score"]] %||% scan$strength) >= min_score
  }
  links <- as.data.frame(scan)[which(is_link), intersect(names(scan), link_columns)]
  # The paper's analysis can call a pair significant whose score is 0.
  if (is_papers) {
    links$strength <- base::sign(links$interaction) * pmax(abs(links$score), 1e-3)
  }
  links <- links[base::sign(links$strength) %in% signs, ]
  links <- links[best_rank(links$gene1, links$gene2, links$p, links$strength) <= neighbours, ]
  if (nrow(links) == 0L) {
    inform_coevrs("empty", c(
      "No pair is significant and strong enough: the network is empty.",
      i = if (inherits(scan, "local_pairs")) {
        "Few single pairs stand out among so many tests. Link the strongest with
         {.code ccm_network(head(pairs, 100), max_q = 1)}, or pool them with {.fn local_search}."
      } else {
        "A link needs several independent changes. The scan's order still ranks the pairs."
      }
    ))
  }
  genes <- unique(c(links$gene1, links$gene2))
  genes <- genes[order_names(genes)]
  ends <- rbind(match(links$gene1, genes), match(links$gene2, genes))
  if (all(c("only1", "only2") %in% names(links))) {
    turned <- ends[1L, ] > ends[2L, ]
    links[turned, c("only1", "only2")] <- links[turned, c("only2", "only1")]
  }
  columns <- as.list(links)[setdiff(names(links), c("gene1", "gene2"))]
  network <- igraph::make_empty_graph(directed = FALSE)
  network <- igraph::add_vertices(network, length(genes), name = genes)
  annotation <- annotation_of(genes, info$annotations)
  if (!all(is.na(annotation))) {
    igraph::vertex_attr(network, "annotation") <- replace(annotation, is.na(annotation), "")
  }
  network <- igraph::add_edges(
    network, as.vector(ends), attr = c(columns, list(weight = abs(links$strength)))
  )
  fitted <- c("penalty", "centre", "root")
  igraph::graph_attr(network) <- c(info[intersect(fitted, names(info))], list(
    version = 1L, max_q = max_q, genes = info$genes,
    scan = c(info[setdiff(names(info), c(fitted, "genes"))], list(dropped = attr(scan, "dropped")))
  ))
  network
}

link_columns <- c(
  "gene1", "gene2", "interaction", "se", "z", "p", "q", "score", "events", "strength", "both",
  "only1", "only2", "neither", "correlation", "clade"
)

check_pairs <- function(x, arg = caller_arg(x), call = caller_env()) {
  needed <- c("gene1", "gene2", "strength", "p", "q")
  is_other <- inherits(x, "coevrs_pairs") && !inherits(x, "ccm_scan") && all(needed %in% names(x))
  if (is_other) x else check_scan(x, arg, call)
}

# Each link's better rank among the links of its two genes. Links of equal strength share a rank.
best_rank <- function(gene1, gene2, p, strength) {
  gene <- match(c(gene1, gene2), unique(c(gene1, gene2)))
  sorted <- order(gene, -abs(c(strength, strength)), c(p, p))
  is_new <- function(x) x[sorted] != c(-Inf, x[sorted][-length(x)])
  step <- cumsum(is_new(gene) | is_new(c(strength, strength)) | is_new(c(p, p)))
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
