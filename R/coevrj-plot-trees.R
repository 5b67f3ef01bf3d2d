#' Two consensus trees side by side
#'
#' Draws the consensus trees of two fits to the same sequences, face to face, and marks the splits
#' that only one of them has. The usual comparison is of a model with pairs and
#' `pair_model = "none"`.
#'
#' @param x,y Fits from [coevrj()].
#' @param labels The titles of the two trees; by default their pair models.
#' @return A ggplot. Both trees have one scale, and one root, which is for display alone.
#' @examples
#' set.seed(1)
#' simulated <- coevrj_simulate(ape::rtree(20, br = function(n) rexp(n, 10)), 100, n_pairs = 5)
#' # A rough fit is enough for an example.
#' rough <- coevrj_until(ess = 30, asdsf = 0.1, rhat = 1.2, pair_difference = 0.3)
#' with_pairs <- coevrj(simulated, until = rough)
#' without <- coevrj(simulated, pair_model = "none", chains = 1, until = rough)
#' coevrj_compare_trees(with_pairs, without)
#' @export
coevrj_compare_trees <- function(x, y, labels = NULL) {
  fits <- list(check_fit(x), check_fit(y))
  if (!setequal(x$taxa, y$taxa)) {
    stop_coevrs("names", c(
      "{.arg x} and {.arg y} must be fits to the same sequences.",
      x = "Only one has {examples(c(setdiff(x$taxa, y$taxa), setdiff(y$taxa, x$taxa)))}."
    ))
  }
  titles <- c(coev = "Coev pairs", rna = "RNA pairs", none = "No pairs")
  labels <- labels %||% unname(titles[c(x$spec$pair_model, y$spec$pair_model)])
  if (!is.character(labels) || length(labels) != 2L) {
    stop_argument(labels, "two strings", "labels", environment())
  }
  trees <- lapply(fits, function(fit) match_sequences(coevrj_consensus(fit), x$taxa))
  keys <- lapply(trees, split_keys)
  root <- central_split(trees[[1L]], keys[[1L]] %in% keys[[2L]])
  trees <- lapply(trees, root_for_display, root)
  left <- tree_layout(trees[[1L]])
  right <- tree_layout(trees[[2L]], rank = left$y[order(left$node)][seq_along(x$taxa)])
  left$kind <- split_kinds(left, keys[[2L]])
  right$kind <- split_kinds(right, keys[[1L]])

  depth <- max(left$x, right$x)
  names_end <- depth * (1 + min(1.5, 0.035 * max(nchar(x$taxa))))
  right_start <- names_end + 0.4 * depth
  right[c("x", "x_parent")] <- right_start + depth - right[c("x", "x_parent")]
  links <- merge(left[!is.na(left$name), ], right[!is.na(right$name), ], by = "name")
  ggplot2::ggplot() +
    tree_layers(rbind(left, right), names = left, names_at = depth) +
    ggplot2::geom_segment(
      ggplot2::aes(names_end, .data$y.x, xend = right_start, yend = .data$y.y), links,
      colour = "grey70", linewidth = 0.3
    ) +
    ggplot2::geom_segment(
      ggplot2::aes(right_start, .data$y.y, xend = .data$x.y, yend = .data$y.y), links,
      colour = "grey70", linewidth = 0.3, linetype = "dotted"
    ) +
    ggplot2::annotate("text",
      x = c(0, right_start + depth), y = nrow(links) * 1.03 + 1, label = labels, hjust = c(0, 1),
      fontface = "bold"
    ) +
    ggplot2::theme_void() +
    ggplot2::theme(legend.position = "bottom") +
    convergence_caption(x, y)
}

plot_consensus <- function(tree) {
  layout <- tree_layout(root_for_display(tree, central_split(tree)))
  layout$kind <- "In both trees"
  room <- min(1.5, 0.02 * max(nchar(tree$tip.label)))
  ggplot2::ggplot() +
    tree_layers(layout, names = layout) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0.02, 0.05 + room))) +
    ggplot2::scale_y_continuous(breaks = NULL) +
    ggplot2::labs(x = "Substitutions per site", y = NULL) +
    ggplot2::theme_minimal() +
    ggplot2::theme(panel.grid = ggplot2::element_blank(), legend.position = "none")
}

split_kinds <- function(layout, other_keys) {
  ifelse(layout$key %in% other_keys, "In both trees", "In this tree only")
}

# One row for each edge. Clades are ordered by the mean `rank` of their tips, or else by size.
tree_layout <- function(tree, rank = NULL) {
  size <- sum_below(tree, rep(1, length(tree$tip.label)))
  weight <- if (is.null(rank)) size else sum_below(tree, rank) / size
  sorted <- order(tree$edge[, 1L], weight)
  tree$edge <- tree$edge[sorted, ]
  tree$edge.length <- tree$edge.length[sorted]
  layout <- edge_coordinates(tree)
  layout$key <- split_keys(tree)
  layout$support <- unname(tree$support[layout$key])
  layout
}

# More names than this would be a black band.
max_named_sequences <- 500L

tree_layers <- function(layout, names, names_at = NULL) {
  names <- names[!is.na(names$name), ]
  names$start <- names_at %||% names$x
  size <- max(1, min(3.2, 160 / nrow(names)))
  is_legible <- nrow(names) <= max_named_sequences
  doubtful <- layout[layout$support < 0.995 & is_legible, ]
  segments <- edge_segments(layout)
  segments$kind[seq_len(nrow(layout))] <- "In both trees"
  list(
    ggplot2::geom_segment(
      ggplot2::aes(.data$x, .data$y, xend = .data$x_end, yend = .data$y_end, colour = .data$kind),
      segments,
      linewidth = ifelse(segments$kind == "In both trees", 0.35, 1.2)
    ),
    ggplot2::geom_segment(
      ggplot2::aes(.data$x, .data$y, xend = .data$start, yend = .data$y), names,
      colour = "grey70", linewidth = 0.3, linetype = "dotted"
    ),
    ggplot2::geom_text(
      ggplot2::aes(.data$start, .data$y, label = paste0(" ", .data$name)),
      names[rep(is_legible, nrow(names)), ],
      hjust = 0, size = size
    ),
    ggplot2::geom_text(
      ggplot2::aes((.data$x + .data$x_parent) / 2, .data$y, label = sprintf("%.2f", .data$support)),
      doubtful,
      vjust = -0.4, size = 0.9 * size, colour = "#0072B2"
    ),
    ggplot2::scale_colour_manual(
      NULL,
      values = c("In both trees" = "black", "In this tree only" = "#D55E00")
    )
  )
}
