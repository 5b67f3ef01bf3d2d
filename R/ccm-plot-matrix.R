#' Plot a matrix of interactions
#'
#' Draws the interactions of a fit or a scan, with the genes ordered by their average-linkage
#' dendrogram. `plot()` on a fit or a scan does the same, except for a scan that has a `query`, or
#' no row for most pairs: there it ranks the 30 strongest pairs, with their annotations.
#'
#' @param x A result of [ccm_fit()] or [ccm_scan()].
#' @param genes The names of 2 to 500 genes to draw. By default they are all of a fit's, and for a
#'   scan the 50 that are in its strongest pairs. Pairs that a scan has no row for are grey.
#' @param ... Passed to `ccm_plot_matrix()`.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(200)
#' beta <- kronecker(diag(3), 0.5 - diag(0.5, 4))
#' plot(ccm_scan(ccm_simulate(tree, alpha = rep(0, 12), beta), tree))
#' @export
ccm_plot_matrix <- function(x, genes = NULL) {
  check_class(x, c("ccm_fit", "ccm_scan"), "a result of ccm_fit() or ccm_scan()")
  interactions <- interaction_matrix(x, genes, environment())
  n <- ncol(interactions)
  info <- attr(x, "info")
  closeness <- replace(interactions, is.na(interactions), 0)
  dendrogram <- stats::hclust(stats::as.dist(max(closeness) + 0.1 - closeness), "average")
  edges <- edge_coordinates(ape::as.phylo(dendrogram))
  tips <- edges[!is.na(edges$name), ]
  genes <- tips$name[order(tips$y)]
  interactions <- interactions[genes, genes]
  edges[c("x", "x_parent")] <- 0.4 - (1 - edges[c("x", "x_parent")] / max(edges$x)) * 0.22 * n
  cells <- new_frame(
    x = rep(seq_len(n), each = n), y = rep(seq_len(n), n), value = as.vector(interactions)
  )
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(ggplot2::aes(fill = .data$value), cells) +
    tree_lines(edges, 0.3) +
    names_beside(gene_labels(genes, info$annotations), c(-0.22 * n, n + 0.5), width = 48L) +
    names_below(short_names(genes), c(0.5, n + 0.5)) +
    ggplot2::scale_fill_gradient2(
      "Interaction",
      low = "#B35806", high = "#0B4F8A", na.value = "grey85",
      limits = c(-1, 1) * max(abs(closeness), 0.1)
    ) +
    ggplot2::coord_equal() +
    bare_figure(c(
      if (n < length(info$genes)) paste(n, "of", big_number(length(info$genes)), "genes."),
      unnamed_note(n, "genes"), if (sum(is.na(cells$value)) > n) "Grey pairs have no estimate."
    ))
}

#' @rdname ccm_plot_matrix
#' @export
plot.ccm_fit <- function(x, ...) {
  if (ncol(x$profiles) == 1L) plot(ccm_history(x)) else ccm_plot_matrix(x, ...)
}

#' @rdname ccm_plot_matrix
#' @export
plot.ccm_scan <- function(x, ...) {
  if (!is_whole_scan(x)) {
    return(NextMethod())
  }
  # Such a scan lacks most pairs of any 50 genes.
  is_sparse <- nrow(x) < choose(length(attr(x, "info")$genes), 2L) / 2
  is_ranked <- is_sparse || !is.null(attr(x, "info")[["query"]])
  if (is_ranked && ...length() == 0L) plot_pairs(x) else ccm_plot_matrix(x, ...)
}

interaction_matrix <- function(x, genes, call) {
  if (inherits(x, "ccm_fit")) {
    all <- colnames(x$beta)
    genes <- genes %||% all
    x <- tidy(check_ccm_fit(x, "x", call))
    x <- list(gene1 = x$gene1, gene2 = x$gene2, interaction = x$estimate)
  } else {
    all <- attr(check_scan(x, "x", call), "info")$genes
    top <- distinct_pairs(x, 10000L)
    genes <- genes %||% utils::head(unique(c(rbind(top$gene1, top$gene2))), 50L)
  }
  genes <- unique(known_genes(genes, all, "genes", call))
  if (!length(genes) %in% 2:500) {
    stop_coevrs(
      "limit", "Choose 2 to 500 genes with {.arg genes}; there are {length(genes)}.", call
    )
  }
  rows <- which(x$gene1 %in% genes & x$gene2 %in% genes)
  cells <- cbind(match(x$gene1[rows], genes), match(x$gene2[rows], genes))
  interactions <- matrix(NA_real_, length(genes), length(genes), dimnames = list(genes, genes))
  interactions[rbind(cells, cells[, 2:1])] <- rep(x$interaction[rows], 2L)
  interactions
}
