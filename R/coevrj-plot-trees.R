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
  trees <- lapply(fits, function(fit) match_sequences(consensus_tree(fit), x$taxa))
  keys <- lapply(trees, split_keys)
  root <- central_split(trees[[1L]], keys[[1L]] %in% keys[[2L]])
  trees <- lapply(trees, root_on_split, root)
  left <- tree_layout(trees[[1L]])
  right <- tree_layout(trees[[2L]], rank = left$y[order(left$node)][seq_along(x$taxa)])
  left$kind <- split_kinds(left, keys[[2L]])
  right$kind <- split_kinds(right, keys[[1L]])

  depth <- max(left$x, right$x)
  names_end <- depth * (1 + min(1.5, 0.035 * max(nchar(short_names(x$taxa)))))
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
    ggplot2::labs(caption = tree_note(fits[[1L]]) %||% tree_note(fits[[2L]]))
}

plot_consensus <- function(fit, outgroup, call = caller_env()) {
  tree <- consensus_tree(fit)
  layout <- tree_layout(if (is.null(outgroup)) {
    root_on_split(tree, central_split(tree))
  } else {
    root_on_outgroup(list(tree), outgroup, fit, call)[[1L]]
  })
  layout$kind <- "In both trees"
  room <- min(1.5, 0.02 * max(nchar(short_names(tree$tip.label))))
  ggplot2::ggplot() +
    tree_layers(layout, names = layout) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0.02, 0.05 + room))) +
    ggplot2::scale_y_continuous(breaks = NULL) +
    ggplot2::labs(x = "Substitutions per site", y = NULL) +
    ggplot2::theme_minimal() +
    ggplot2::theme(panel.grid = ggplot2::element_blank(), legend.position = "bottom")
}

root_on_split <- function(tree, key) {
  root_on_edge(tree, match(key, split_keys(tree)))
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
  layout$support <- c(rep(1, length(tree$tip.label)), tree$node.label)[layout$node]
  layout
}

# More names or numbers than this would run into each other.
max_labels <- 80L

tree_layers <- function(layout, names, names_at = NULL) {
  names <- names[!is.na(names$name), ]
  every <- ceiling(nrow(names) / max_labels)
  names$start <- names_at %||% if (every > 1L) max(names$x) else names$x
  names <- names[round(names$y) %% every == 0, ]
  size <- min(3.2, 130 / nrow(names))
  doubtful <- layout[layout$support < 0.995, ]
  doubtful$middle <- (doubtful$x + doubtful$x_parent) / 2
  segments <- edge_segments(layout)
  segments$kind[seq_len(nrow(layout))] <- "In both trees"
  list(
    ggplot2::geom_segment(
      ggplot2::aes(.data$x, .data$y, xend = .data$x_end, yend = .data$y_end, colour = .data$kind),
      segments,
      linewidth = ifelse(segments$kind == "In both trees", 0.35, 1.2) / sqrt(every)
    ),
    ggplot2::geom_segment(
      ggplot2::aes(.data$x, .data$y, xend = .data$start, yend = .data$y), names,
      colour = "grey70", linewidth = 0.3, linetype = "dotted"
    ),
    ggplot2::geom_text(
      ggplot2::aes(.data$start, .data$y, label = paste0(" ", short_names(.data$name))), names,
      hjust = 0, size = size
    ),
    if (every > 1L) support_dots(doubtful) else support_numbers(doubtful, size),
    if (every > 1L) ggplot2::labs(subtitle = paste("One sequence in", every, "is named")),
    ggplot2::scale_colour_manual(
      NULL,
      values = c("In both trees" = "black", "In this tree only" = "#D55E00"),
      guide = if (is.null(names_at)) "none" else "legend"
    )
  )
}

support_numbers <- function(edges, size) {
  ggplot2::geom_text(
    ggplot2::aes(.data$middle, .data$y, label = sprintf("%.2f", .data$support)), edges,
    vjust = -0.4, size = 0.9 * size, colour = "#0072B2"
  )
}

support_dots <- function(edges) {
  list(
    ggplot2::geom_point(
      ggplot2::aes(.data$middle, .data$y, fill = .data$support), edges,
      shape = 21L, size = 1.5, stroke = 0.1
    ),
    ggplot2::scale_fill_viridis_c("Probability, if below 0.995", limits = c(0.5, 1), direction = -1)
  )
}
