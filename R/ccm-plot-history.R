#' Plot gains and losses on the tree
#'
#' Draws the tree once for each gene, dark where the gene was probably present, with a mark on each
#' branch where it was probably gained or lost. Marks are large where another gene changed on the
#' same branch: those branches are the evidence for a link.
#'
#' @param x A result of [ccm_history()].
#' @param ... Not used.
#' @return A ggplot.
#' @inherit ccm_history examples
#' @export
plot.ccm_history <- function(x, ...) {
  edges <- edge_coordinates(x$tree)
  genes <- colnames(x$states)
  change <- likely_changes(x)
  drawn <- edges[as.vector(row(change)), ]
  drawn$gene <- factor(col(change), seq_along(genes), make.unique(short_names(genes)))
  drawn$present <- as.vector(x$states[edges$node, ])
  drawn$change <- factor(change, c(1, -1), c("Gain", "Loss"))
  drawn$company <- factor(
    rep(rowSums(change != 0) > 1L, length(genes)), c(TRUE, FALSE), c("Shared", "Alone")
  )
  segments <- edge_segments(drawn)
  segments$present[seq_len(nrow(drawn))] <- x$states[x$tree$edge[, 1L], ]
  marks <- drawn[!is.na(drawn$change), ]
  width <- line_width_for(length(x$tree$tip.label))
  ggplot2::ggplot() +
    ggplot2::geom_segment(
      ggplot2::aes(
        .data$x, .data$y, xend = .data$x_end, yend = .data$y_end, colour = .data$present
      ),
      segments,
      linewidth = width
    ) +
    ggplot2::geom_point(
      ggplot2::aes(
        (.data$x + .data$x_parent) / 2, .data$y,
        shape = .data$change, fill = .data$change, size = .data$company
      ),
      marks[order(marks$company, decreasing = TRUE), ],
      colour = "white", stroke = 0.2
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$gene), ncol = min(length(genes), 4L)) +
    ggplot2::scale_colour_gradient("P(present)", low = "grey82", high = "#0B4F8A", limits = 0:1) +
    ggplot2::scale_shape_manual(NULL, values = c(Gain = 24L, Loss = 25L), drop = FALSE) +
    ggplot2::scale_fill_manual(NULL, values = c(Gain = "#009E73", Loss = "#D55E00"), drop = FALSE) +
    ggplot2::scale_size_manual(
      NULL, values = c(Shared = 2, Alone = 1) * (1 + width), drop = FALSE
    ) +
    ggplot2::scale_x_continuous(NULL, NULL) +
    ggplot2::guides(
      size = ggplot2::guide_legend(override.aes = list(colour = "grey30")),
      shape = ggplot2::guide_legend(override.aes = list(size = 3))
    ) +
    plain_theme() +
    tip_axis(edges)
}
