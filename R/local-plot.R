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
  nodes[c("x", "parent_x")] <- nodes[c("x", "parent_x")] * 0.7 * length(genes)
  subtitle <- sprintf(
    "%s genes on %d branches%s", big_number(x$n_genes[[row]]), x$n_edges[[row]],
    if (length(genes) < x$n_genes[[row]]) sprintf("; %d genes shown", length(genes)) else ""
  )
  ggplot2::ggplot() +
    module_tree_layers(nodes) +
    module_heat_layers(cells[!is.na(nodes$row), ], genes) +
    ggplot2::scale_y_continuous(
      NULL, nodes$y[nzchar(nodes$name)],
      labels = nodes$name[nzchar(nodes$name)], position = "right", expand = c(0.01, 0)
    ) +
    ggplot2::ggtitle(paste0("Module ", x$module[[row]], ", by ", attr(x, "measure")), subtitle) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid = ggplot2::element_blank(),
      axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5, size = 7),
      axis.text.y.right = ggplot2::element_text(size = min(9, 500 / nrow(nodes)))
    )
}

# The nodes to draw, each on a line of its own, with x from -1 at the top to 0 at the deepest.
module_drawing <- function(labels, edges, zoom) {
  tree <- attr(labels, "tree")
  own <- unique(c(tree$edge[edges, ]))
  shown <- if (zoom) which(tree$edge[, 1L] %in% own | tree$edge[, 2L] %in% own) else TRUE
  links <- tree$edge[shown, , drop = FALSE]
  ids <- unique(c(links))
  above <- match(ids, tree$edge[, 2L])
  parent <- match(tree$edge[above, 1L], ids)
  tree$edge.length <- rep(1, nrow(tree$edge))
  attr(tree, "order") <- NULL
  depth <- ape::node.depth.edgelength(tree)[ids]
  x <- (depth - max(depth)) / diff(range(depth))
  y <- rank(in_order_places(tree)[ids], ties.method = "first")
  is_tip <- ids <= length(tree$tip.label)
  is_end <- !ids %in% links[, 1L]
  data.frame(
    x = ifelse(is_tip, 0, x), y = y, parent_x = x[parent], parent_y = y[parent],
    lit = above %in% edges,
    inside = if (on_nodes(labels)) ids %in% own else above %in% edges,
    row = if (on_nodes(labels)) ids else above,
    name = ifelse(is_end, clade_names(tree)[ids], "")
  )
}

# Puts each inner node between the tips of its first child and those of the others.
in_order_places <- function(tree) {
  tree <- ape::reorder.phylo(tree, "cladewise")
  is_tip <- tree$edge[, 2L] <= length(tree$tip.label)
  places <- integer(nrow(tree$edge) + 1L)
  places[tree$edge[, 2L]] <- 2L * seq_along(is_tip)
  later <- which(duplicated(tree$edge[, 1L]))
  second <- later[!duplicated(tree$edge[later, 1L])]
  places[tree$edge[second, 1L]] <- 2L * second - 1L
  places
}

module_tree_layers <- function(nodes) {
  nodes <- nodes[!is.na(nodes$parent_x), ]
  nodes <- nodes[order(nodes$lit), ]
  corners <- data.frame(
    branch = rep(seq_len(nrow(nodes)), each = 3L), lit = rep(nodes$lit, each = 3L),
    x = c(rbind(nodes$parent_x, nodes$parent_x, nodes$x)),
    y = c(rbind(nodes$parent_y, nodes$y, nodes$y))
  )
  list(
    ggplot2::geom_path(
      ggplot2::aes(
        .data$x, .data$y,
        group = .data$branch, colour = .data$lit, linewidth = .data$lit
      ),
      corners
    ),
    ggplot2::scale_colour_manual(values = by_flag("grey65", "#D55E00"), guide = "none"),
    ggplot2::scale_discrete_manual("linewidth", values = by_flag(0.4, 1.2), guide = "none")
  )
}

module_heat_layers <- function(cells, genes) {
  # A few extreme labels would take up the whole scale, so they get the colour of its end.
  limits <- stats::quantile(cells$label, c(0.02, 0.98), na.rm = TRUE, names = FALSE, type = 1L)
  own <- stats::quantile(cells$label[cells$inside], c(0.05, 0.95), na.rm = TRUE, type = 1L)
  limits <- range(limits, own)
  cells$label <- pmin(pmax(cells$label, limits[[1L]]), limits[[2L]])
  named <- if (length(genes) <= 60L) seq_along(genes)
  list(
    ggplot2::geom_tile(
      ggplot2::aes(.data$x, .data$y, fill = .data$label, alpha = .data$inside), cells,
      width = 1, height = 1
    ),
    ggplot2::scale_fill_viridis_c("Label", na.value = "white"),
    ggplot2::scale_alpha_manual(values = by_flag(0.3, 1), guide = "none"),
    ggplot2::scale_x_continuous(NULL, named, labels = genes[named], expand = c(0.01, 0))
  )
}

by_flag <- function(false, true) {
  c(`FALSE` = false, `TRUE` = true)
}
