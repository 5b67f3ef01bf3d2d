# So many lines of text can be read beside a tree.
max_name_lines <- 42L

#' Plot a local module, or a pair of genes
#'
#' Draws the tree, with the branches of the module (or of the pair's clade) in black. Beside it are
#' bars of the genes' mean on each branch, and then a heat map of each gene, the closest members
#' first. Each row is level with its branch or node, and the rows outside the module are pale.
#'
#' Red is high and blue is low. For correlations the colour is a gene's rank among all genes on that
#' branch, as a normal score less the gene's mean. Otherwise it is the label, centred on the median
#' of all labels. Where tips crowd, those are named whose mean stands out most.
#'
#' @param x The result of [local_search()] or [local_pairs()].
#' @param module The number of the module. The default is the first in `x`.
#' @param max_genes At most this many genes are shown, spread evenly over the module. The mean is
#'   of all of them.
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
  if (nrow(x) == 0L) {
    stop_coevrs("data", "There is no module to plot.")
  }
  row <- match(check_count(module %||% x$module[[1L]], arg = "module"), x$module)
  if (is.na(row)) {
    stop_coevrs("argument", "There is no module {module}; there are {examples(x$module)}.")
  }
  genes <- module_members(x[row, ])[[1L]]$gene
  edges <- x$edges[[row]]
  figure <- labels_figure(
    labels, genes, edges, attr(x, "measure") == "correlation", check_count(max_genes), zoom
  )
  figure + ggplot2::ggtitle(
    paste0("Module ", x$module[[row]], ", by ", attr(x, "measure")),
    sprintf("%s genes on %d branches", big_number(length(genes)), length(edges))
  )
}

#' @rdname plot.coevrs_modules
#' @param pair The row of `x` to draw.
#' @export
plot.local_pairs <- function(x, pair = 1L, zoom = NULL, ...) {
  check_stored_version(x, pairs_version, "x", environment())
  if (nrow(x) == 0L || !all(c("gene1", "gene2", "clade", "clade_correlation") %in% names(x))) {
    stop_coevrs("data", "There is no pair to plot, or its columns were left out.")
  }
  pair <- x[check_count(pair, max = nrow(x)), ]
  labels <- attr(x, "labels")
  tree <- attr(labels, "tree")
  clade <- if (pair$clade %in% rownames(labels)) pair$clade else unlist(attr(x, "info")$clade)
  top <- clade_top(tree, clade %||% tree$tip.label, "x", environment())
  genes <- c(pair$gene1, pair$gene2)
  labels_figure(labels, genes, clade_edges(tree, top), TRUE, 2L, zoom) + ggplot2::ggtitle(
    paste(short_names(genes), collapse = " and "),
    sprintf("Correlation %.2f: %s", pair$clade_correlation, short_names(pair$clade, 50L))
  )
}

# From left to right: the tree at x from -1 to 0, the mean, the heat map, and the tips' names.
labels_figure <- function(labels, genes, edges, by_rank, max_genes, zoom, call = caller_env()) {
  zoom <- check_flag(zoom %||% (length(attr(labels, "tree")$tip.label) > 40L), "zoom", call)
  nodes <- module_drawing(labels, edges, zoom)
  rows <- nodes[!is.na(nodes$row), ]
  centre <- if (by_rank) 0 else stats::median(labels, na.rm = TRUE)
  values <- shown_values(labels, rows$row, genes, by_rank)
  rows$mean <- rowMeans(values, na.rm = TRUE)
  shown <- unique(round(seq(1, length(genes), length.out = max_genes)))
  # A few extreme labels would take up the whole scale, so they get the colour of its end.
  reach <- function(x, share) stats::quantile(abs(x - centre), share, na.rm = TRUE, type = 1L)
  most <- max(reach(values, 0.98), reach(values[rows$inside, ], 0.9), 1e-9, na.rm = TRUE)
  width <- min(0.12, 1.4 / length(shown))
  cells <- data.frame(
    x = 0.65 + width * (rep(seq_along(shown), each = nrow(rows)) - 0.5), y = rows$y,
    inside = rows$inside, label = pmin(pmax(c(values[, shown]), centre - most), centre + most)
  )
  right <- 0.65 + width * length(shown)
  heights <- c(0.5, nrow(nodes) + 0.5)
  named <- if (length(shown) <= max_named) short_names(genes[shown])
  tips <- named_tips(rows, centre)
  notes <- c(
    if (length(shown) < length(genes)) paste("The heat map shows", length(shown), "of the genes."),
    unnamed_note(length(shown), "genes"),
    if (nrow(tips) < sum(!is.na(nodes$name))) "Only the tips that stand out are named.",
    if (anyNA(cells$label)) "Grey labels are missing."
  )
  ggplot2::ggplot() +
    bare_figure(notes) +
    module_tree_layers(nodes) +
    mean_layers(rows, centre, heights) +
    heat_layers(cells, width, centre + c(-most, most), if (by_rank) "Rank (z)" else "Label") +
    tip_names(tips, nrow(nodes), c(-1, right)) +
    names_below(named, heights, unique(cells$x)[seq_along(named)], width)
}

shown_values <- function(labels, rows, genes, by_rank) {
  values <- labels[rows, genes, drop = FALSE]
  for (i in seq_along(rows)[by_rank]) {
    values[i, ] <- stats::qnorm(rank_among(values[i, ], sort(labels[rows[[i]], ])))
  }
  if (by_rank) sweep(values, 2L, colMeans(values, na.rm = TRUE)) else values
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
    ggplot2::scale_colour_manual(values = by_flag("grey70", "black"), guide = "none"),
    ggplot2::scale_discrete_manual("linewidth", values = width * by_flag(0.6, 1.1), guide = "none")
  )
}

mean_layers <- function(rows, centre, heights) {
  rows <- rows[!is.na(rows$mean), ]
  rows$end <- 0.32 + 0.27 * (rows$mean - centre) / max(abs(rows$mean - centre), 1e-9)
  bars <- function(rows, fill) {
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = 0.32, xmax = .data$end, ymin = .data$y - 0.5, ymax = .data$y + 0.5,
        alpha = .data$inside
      ),
      rows,
      fill = fill
    )
  }
  list(
    bars(rows[rows$mean < centre, ], low_and_high[[1L]]),
    bars(rows[rows$mean >= centre, ], low_and_high[[2L]]),
    ggplot2::annotate("path", c(0.32, 0.32), heights, colour = "grey50", linewidth = 0.2),
    fitted_labels("mean", c(0.05, 0.59), heights[[1L]] - diff(heights) * c(0.07, 0.01), 0.5)
  )
}

low_and_high <- c("#2166AC", "#B2182B")

heat_layers <- function(cells, width, limits, title) {
  list(
    ggplot2::geom_tile(
      ggplot2::aes(.data$x, .data$y, fill = .data$label, alpha = .data$inside), cells,
      width = width, height = 1
    ),
    ggplot2::scale_fill_gradient2(
      title, low = low_and_high[[1L]], mid = "grey98", high = low_and_high[[2L]],
      midpoint = mean(limits), limits = limits, na.value = "grey75"
    ),
    ggplot2::scale_alpha_manual(values = by_flag(0.3, 1), guide = "none")
  )
}

# The tips that have room for a name, of which those whose mean stands out come first.
named_tips <- function(rows, centre) {
  tips <- rows[!is.na(rows$name), ]
  tips <- tips[order(-abs(tips$mean - centre)), ]
  least <- max(rows$y) / max_name_lines
  is_named <- logical(nrow(tips))
  for (i in seq_len(nrow(tips))) {
    is_named[[i]] <- all(abs(tips$y[is_named] - tips$y[[i]]) >= least)
  }
  tips[is_named, ]
}

tip_names <- function(tips, n_rows, x) {
  height <- min(diff(sort(tips$y)), max(2, n_rows / max_name_lines))
  names <- short_names(tips$name)
  start <- x[[2L]] + 0.01 * diff(x)
  fitted_labels(
    names, start + rep(c(0, label_room(names, diff(x))), each = length(names)),
    tips$y + height * half_steps(tips$y)
  )
}

by_flag <- function(false, true) {
  c(`FALSE` = false, `TRUE` = true)
}
