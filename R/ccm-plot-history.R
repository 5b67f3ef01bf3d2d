#' Plot gains and losses on the tree
#'
#' Draws the tree once for each gene or module, dark where it was probably present, with a mark on
#' each branch where it was gained or lost. Marks are large where another of those drawn changed on
#' the same branch: those branches are the evidence for a link. The first 12 are drawn.
#'
#' @param x A result of [ccm_history()].
#' @param ... Not used.
#' @return A ggplot.
#' @inherit ccm_history examples
#' @export
plot.ccm_history <- function(x, ...) {
  shown <- seq_len(min(ncol(x$states), 12L))
  change <- likely_changes(x)[, shown, drop = FALSE]
  edges <- edge_coordinates(x$tree)
  n <- length(x$tree$tip.label)
  # Each tree is 1 wide, and has its title above it.
  across <- ceiling(length(shown) / ceiling(length(shown) / 6))
  down <- ceiling(length(shown) / across)
  title <- 0.09 * n * down
  left <- 1.1 * ((shown - 1L) %% across)
  bottom <- -(n + 1.2 * title) * ((shown - 1L) %/% across)
  drawn <- edges[as.vector(row(change)), ]
  xs <- c("x", "x_parent")
  ys <- c("y", "y_parent")
  drawn[xs] <- drawn[xs] / max(edges$x, 1e-300) + left[col(change)]
  drawn[ys] <- drawn[ys] + bottom[col(change)]
  drawn$present <- as.vector(x$states[edges$node, shown])
  drawn$change <- factor(change, c(1, -1), c("Gain", "Loss"))
  drawn$company <- factor(
    rep(rowSums(change != 0) > 1L, length(shown)), c(TRUE, FALSE), c("Shared", "Alone")
  )
  segments <- edge_segments(drawn)
  segments$present[seq_len(nrow(drawn))] <- x$states[x$tree$edge[, 1L], shown]
  marks <- drawn[!is.na(drawn$change), ]
  tips <- edges[!is.na(edges$name), ]
  width <- line_width_for(n * down)
  titles <- wrapped(make.unique(short_text(colnames(change), 48L), " #"), 130L %/% (across + 1L))
  key <- function(aesthetic, values) {
    ggplot2::scale_discrete_manual(aesthetic, name = NULL, values = values, limits = names(values))
  }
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
      colour = "white", stroke = 0.2, show.legend = c(colour = FALSE)
    ) +
    fitted_labels(titles, c(left, left + 1), n + 0.5 + c(bottom, bottom + title), 0.5) +
    names_beside(rep(tips$name, down), c(0, max(left) + 1), c(outer(tips$y, unique(bottom), "+"))) +
    ggplot2::scale_colour_gradient("P(present)", low = "grey82", high = "#0B4F8A", limits = 0:1) +
    key("shape", c(Gain = 24L, Loss = 25L)) +
    key("fill", c(Gain = "#009E73", Loss = "#D55E00")) +
    key("size", c(Shared = 2, Alone = 1.2) * (1 + width)) +
    ggplot2::guides(
      size = ggplot2::guide_legend(override.aes = list(colour = "grey30")),
      shape = ggplot2::guide_legend(override.aes = list(size = 3))
    ) +
    bare_figure(c(
      first_note(shown, colnames(x$states), "histories"),
      if (n * down > max_named) "The tips are too many to name; summary() names the branches."
    ))
}
