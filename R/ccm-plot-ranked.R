# The strongest pairs of a scan, with those of identical genes as one row.
plot_pairs <- function(x, n = 30L) {
  info <- attr(x, "info")
  if (nrow(x) == 0L) {
    stop_coevrs("data", "There is no pair to draw.", caller_env())
  }
  top <- distinct_pairs(x, n)
  labels <- gene_labels(top$gene2, info$annotations)
  labels <- paste0(labels, ifelse(top$more2 > 0L, paste0(" (+", top$more2, ")"), ""))
  if (length(unique(top$gene1)) > 1L) {
    labels <- paste(short_names(top$gene1, 16L), "with", labels)
  }
  plot_ranked(labels, scan_strength(top), top$q, "Strength", c(
    paste0(
      "The ", nrow(top), " strongest of ", counted(nrow(x), "pair"),
      if (length(unique(top$gene1)) == 1L) paste0(", all with ", short_names(top$gene1[[1L]])), "."
    ),
    if (any(top$more2 > 0L)) "(+n): that many more genes have the same profile.",
    if (isTRUE(is.unsorted(top$q > 0.05))) "Strength ranks the pairs, but is not the test."
  ))
}

# A row for each of `labels`, from the top, with a line to its signed `value`.
plot_ranked <- function(labels, value, q, axis, notes = NULL, signs = names(sign_colours)) {
  rows <- new_frame(
    y = rev(seq_along(labels)), value = value, sign = sign_names(value),
    test = ifelse((q <= 0.05) %in% TRUE, "q <= 0.05", "q > 0.05")
  )
  span <- range(0, value, 1e-9, na.rm = TRUE) * 1.03
  end <- span[[1L]] - 0.03 * diff(span)
  breaks <- pretty(span)
  figure <- bare_figure(notes)
  ggplot2::ggplot(rows, ggplot2::aes(.data$value, .data$y, colour = .data$sign)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey70") +
    ggplot2::geom_segment(ggplot2::aes(xend = 0, yend = .data$y), na.rm = TRUE) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$test), size = 2, fill = "white", na.rm = TRUE) +
    fitted_labels(
      labels, end - c(1.4 * label_room(labels, diff(span)), 0), rows$y + half_steps(rows$y), 1
    ) +
    ggplot2::expand_limits(x = span) +
    ggplot2::scale_colour_manual(
      NULL, values = sign_colours, labels = rlang::set_names(signs, names(sign_colours))
    ) +
    ggplot2::scale_shape_manual(NULL, values = c("q <= 0.05" = 19L, "q > 0.05" = 21L)) +
    figure[names(figure) != "x"] +
    ggplot2::scale_x_continuous(
      axis, breaks[breaks >= span[[1L]] & breaks <= span[[2L]]], expand = c(0.01, 0)
    ) +
    ggplot2::theme(
      axis.text.x = ggplot2::element_text(size = 8), legend.position = "bottom",
      axis.title.x = ggplot2::element_text(size = 9, hjust = 1)
    )
}
