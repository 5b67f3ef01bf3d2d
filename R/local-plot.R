#' Plot a local module
#'
#' Draws the tree with the module's branches lit, beside a heat map of its genes' labels. Each row
#' of the heat map is level with its branch (or node), and the rows outside the module are pale.
#'
#' @param x The result of [local_search()].
#' @param module The number of the module. The default is the first in `x`.
#' @param max_genes At most this many genes are shown, spread evenly over the module.
#' @param zoom If `TRUE`, only the module and the branches that touch it are drawn. That is the
#'   default for trees of over 40 tips.
#' @param ... Not used.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 12, n_genes = 1000, n_modules = 1, module_edges = 7)
#' plot(local_search(sim$labels, sim$tree))
#' @export
plot.coevrs_modules <- function(x, module = NULL, max_genes = 60L, zoom = NULL, ...) {
  labels <- attr(check_modules(x, labelled = TRUE), "labels")
  tree <- attr(labels, "tree")
  if (nrow(x) == 0L) {
    stop_coevrs("data", "There is no module to plot.")
  }
  row <- match(check_count(module %||% x$module[[1L]], arg = "module"), x$module)
  if (is.na(row)) {
    stop_coevrs("argument", "There is no module {module}; there are {examples(x$module)}.")
  }
  genes <- x$genes[[row]]
  genes <- genes[unique(round(seq(1, length(genes), length.out = check_count(max_genes))))]
  zoom <- check_flag(zoom %||% (length(tree$tip.label) > 40L), "zoom")
  nodes <- module_drawing(labels, x$edges[[row]], zoom)
  cells <- data.frame(
    x = rep(seq_along(genes), each = nrow(nodes)), y = nodes$y, inside = nodes$inside,
    label = as.vector(labels[nodes$row, genes])
  )
  # The tree stands left of the heat map, on the scale of its columns.
  nodes[c("x", "x_parent")] <- nodes[c("x", "x_parent")] * 0.7 * length(genes)
  subtitle <- sprintf(
    "%s genes on %d branches%s", big_number(x$n_genes[[row]]), x$n_edges[[row]],
    if (length(genes) < x$n_genes[[row]]) sprintf("; %d genes shown", length(genes)) else ""
  )
  ggplot2::ggplot() +
    plain_theme() +
    module_tree_layers(nodes) +
    module_heat_layers(cells[!is.na(nodes$row), ]) +
    tip_axis(nodes) +
    gene_axis(genes) +
    ggplot2::ggtitle(paste0("Module ", x$module[[row]], ", by ", attr(x, "measure")), subtitle)
}

# The nodes to draw, each on a line of its own, with x from -1 at the top to 0 at the deepest.
module_drawing <- function(labels, edges, zoom) {
  tree <- attr(labels, "tree")
  own <- unique(c(tree$edge[edges, ]))
  tree$edge.length <- NULL
  drawn <- edge_coordinates(tree)
  root <- root_edges(tree)[[1L]]
  nodes <- data.frame(
    node = c(drawn$node, tree$edge[[root, 1L]]), parent = c(tree$edge[, 1L], NA),
    x = c(drawn$x, 0), y = c(drawn$y, drawn$y_parent[[root]]), row = c(seq_len(nrow(drawn)), NA)
  )
  if (zoom) {
    touching <- tree$edge[, 1L] %in% own | tree$edge[, 2L] %in% own
    nodes <- nodes[nodes$node %in% tree$edge[touching, ], ]
  }
  above <- match(nodes$parent, nodes$node)
  is_end <- !nodes$node %in% nodes$parent
  nodes$x <- ifelse(is_end, 0, (nodes$x - max(nodes$x)) / diff(range(nodes$x)))
  nodes$y <- rank(nodes$y, ties.method = "first")
  nodes[c("x_parent", "y_parent")] <- nodes[above, c("x", "y")]
  nodes$name <- ifelse(is_end, clade_names(tree)[nodes$node], NA)
  nodes$lit <- nodes$row %in% edges
  nodes$inside <- if (on_nodes(labels)) nodes$node %in% own else nodes$lit
  if (on_nodes(labels)) {
    nodes$row <- nodes$node
  }
  nodes
}

module_tree_layers <- function(nodes) {
  segments <- edge_segments(nodes[!is.na(nodes$x_parent), ])
  width <- line_width_for(nrow(nodes))
  list(
    ggplot2::geom_segment(
      ggplot2::aes(
        .data$x, .data$y,
        xend = .data$x_end, yend = .data$y_end, colour = .data$lit, linewidth = .data$lit
      ),
      segments[order(segments$lit), ],
      lineend = "square"
    ),
    ggplot2::scale_colour_manual(values = by_flag("grey65", "#D55E00"), guide = "none"),
    ggplot2::scale_discrete_manual("linewidth", values = width * by_flag(0.6, 1.7), guide = "none")
  )
}

module_heat_layers <- function(cells) {
  # A few extreme labels would take up the whole scale, so they get the colour of its end.
  limits <- stats::quantile(cells$label, c(0.02, 0.98), na.rm = TRUE, names = FALSE, type = 1L)
  own <- stats::quantile(cells$label[cells$inside], c(0.05, 0.95), na.rm = TRUE, type = 1L)
  limits <- range(limits, own)
  cells$label <- pmin(pmax(cells$label, limits[[1L]]), limits[[2L]])
  list(
    ggplot2::geom_tile(
      ggplot2::aes(.data$x, .data$y, fill = .data$label, alpha = .data$inside), cells,
      width = 1, height = 1
    ),
    ggplot2::scale_fill_viridis_c("Label", na.value = "white"),
    ggplot2::scale_alpha_manual(values = by_flag(0.3, 1), guide = "none")
  )
}

by_flag <- function(false, true) {
  c(`FALSE` = false, `TRUE` = true)
}
