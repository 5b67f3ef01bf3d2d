# Where each edge of `tree` is drawn, in the order of `tree$edge`. Tips are at y = 1, 2, ...
edge_coordinates <- function(tree) {
  parent <- tree$edge[, 1L]
  node <- tree$edge[, 2L]
  places <- rs_tree_places(tree_spec(tree))
  x <- places$depth
  y <- places$height
  new_frame(
    node = node, x = x[node], y = y[node], x_parent = x[parent], y_parent = y[parent],
    name = tree$tip.label[node]
  )
}

# The upright and the level part of each edge, as segments.
edge_segments <- function(edges) {
  upright <- edges
  upright[c("x_end", "y_end", "x", "y")] <- edges[c("x_parent", "y", "x_parent", "y_parent")]
  level <- edges
  level[c("x_end", "y_end", "x")] <- edges[c("x", "y", "x_parent")]
  rbind(upright, level)
}

tree_lines <- function(edges, width) {
  ggplot2::geom_segment(
    ggplot2::aes(.data$x, .data$y, xend = .data$x_end, yend = .data$y_end), edge_segments(edges),
    linewidth = width, colour = "grey25"
  )
}

# Thinner lines, and smaller text, for more things in the same space.
line_width_for <- function(n) {
  min(0.7, max(0.12, 6 / sqrt(n)))
}
