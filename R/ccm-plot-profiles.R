# More rows than this would be thinner than a pixel.
max_drawn_rows <- 300L

#' Plot genes beside the tree
#'
#' Draws which genomes have each gene, in the order of the tree's tips. Above 300 genomes, a row
#' stands for several neighbouring tips, and its shade for the share of them that have the gene.
#'
#' @inheritParams ccm_fit
#' @param genes The names of up to 500 genes, in the order to draw them. By default all are drawn,
#'   with similar profiles side by side.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(40)
#' beta <- kronecker(diag(2), 1 - diag(3))
#' ccm_plot_profiles(ccm_simulate(tree, alpha = rep(0, 6), beta), tree)
#' @export
ccm_plot_profiles <- function(profiles, tree, genes = NULL) {
  profiles <- check_profiles(profiles)
  tree <- match_tips(rownames(profiles), check_tree(tree, lengths = FALSE))$tree
  shown <- known_genes(genes %||% colnames(profiles), colnames(profiles), "genes", environment())
  if (!length(shown) %in% 1:500) {
    stop_coevrs("limit", "Choose 1 to 500 genes with {.arg genes}; there are {length(shown)}.")
  }
  edges <- edge_coordinates(tree)
  tips <- edges[!is.na(edges$name), ]
  present <- (
    profiles[match(tips$name[order(tips$y)], rownames(profiles)), shown, drop = FALSE] > 0L
  ) + 0
  if (is.null(genes) && length(shown) > 2L) {
    distances <- stats::dist(t(replace(present, is.na(present), 0.5)), "manhattan")
    present <- present[, stats::hclust(distances, "average")$order]
  }
  n_rows <- min(nrow(present), max_drawn_rows)
  bin <- ceiling(seq_len(nrow(present)) * n_rows / nrow(present))
  share <- rowsum(present, bin, na.rm = TRUE) / rowsum(1 - is.na(present), bin)
  cells <- new_frame(
    x = as.vector(col(share)), y = 0.5 + (as.vector(row(share)) - 0.5) * nrow(present) / n_rows,
    share = as.vector(share)
  )
  # The tree stands left of the genes, on the scale of their columns.
  place <- function(x) 0.45 - (1 - x / max(edges$x, 1e-300)) * max(2, 0.6 * ncol(share))
  edges[c("x", "x_parent")] <- lapply(edges[c("x", "x_parent")], place)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(ggplot2::aes(fill = .data$share), cells) +
    ggplot2::geom_vline(
      xintercept = if (ncol(share) <= 60L) 0.5 + 0:ncol(share) else 0.5, colour = "white",
      linewidth = 0.4
    ) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$x_end, yend = .data$y_end), edge_segments(edges),
      linewidth = line_width_for(nrow(present)) * 0.7, colour = "grey25"
    ) +
    ggplot2::scale_fill_gradient(
      NULL,
      low = "grey92", high = "#0B4F8A", na.value = "#F0C987", limits = 0:1, breaks = 1:0,
      labels = c("Present", "Absent"), guide = if (n_rows < nrow(present)) "colourbar" else "legend"
    ) +
    ggplot2::labs(caption = if (anyNA(share)) "Unknown states are yellow.") +
    plain_theme() +
    gene_axis(colnames(share)) +
    tip_axis(edges)
}
