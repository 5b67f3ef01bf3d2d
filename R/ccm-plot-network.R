#' Plot a network by cluster
#'
#' Draws each cluster on its own, in a circle whose area follows its number of genes, with the links
#' between clusters in the background. Genes are named when there are at most 80, and otherwise the
#' larger clusters are numbered. Negative links are orange.
#'
#' @param network A result of [ccm_cluster()]. A network without clusters is clustered first.
#' @param clusters The numbers of the clusters to draw. The default is all.
#' @return A ggplot.
#' @inherit ccm_network examples
#' @export
ccm_plot_network <- function(network, clusters = NULL) {
  network_parts(network)
  if (is.null(igraph::vertex_attr(network, "cluster"))) {
    network <- ccm_cluster(network)
  }
  if (!is.null(clusters) && !is.atomic(clusters)) {
    stop_argument(clusters, "the numbers of clusters", "clusters", environment())
  }
  cluster <- igraph::vertex_attr(network, "cluster")
  network <- igraph::induced_subgraph(network, which(cluster %in% (clusters %||% cluster)))
  parts <- network_parts(network)
  if (length(parts$genes) == 0L) {
    stop_coevrs("data", "There is no gene to draw.")
  }
  cluster <- factor(igraph::vertex_attr(network, "cluster"))
  circles <- pack_circles(tabulate(cluster))
  circles$label <- levels(cluster)
  nodes <- place_in_circles(network, cluster, circles)
  nodes$colour <- rep_len(
    grDevices::hcl.colors(12L, "Dark 3")[(1:12 * 5L) %% 12L + 1L], nlevels(cluster)
  )[cluster]
  from <- parts$ends[, 1L]
  to <- parts$ends[, 2L]
  negative <- (igraph::edge_attr(network, "interaction") %||% parts$weight) < 0
  links <- new_frame(
    x = nodes$x[from], y = nodes$y[from], x_end = nodes$x[to], y_end = nodes$y[to],
    colour = ifelse(negative, "#E08214", "grey35"),
    alpha = ifelse(cluster[from] == cluster[to], 0.55, 0.12)
  )
  n <- nrow(nodes)
  nodes$label <- short_names(parts$genes)
  circles$y <- circles$y + circles$radius
  named <- if (n <= 80L) nodes else circles[rank(-circles$radius, ties.method = "first") <= 40L, ]
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$x_end, yend = .data$y_end), links,
      colour = links$colour, alpha = links$alpha, linewidth = line_width_for(n) * 0.7
    ) +
    ggplot2::geom_point(
      data = nodes, colour = nodes$colour, size = min(3.5, 40 / sqrt(n)), stroke = 0
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label), named, size = 2.6, check_overlap = TRUE,
      vjust = if (n <= 80L) -1 else 0
    ) +
    ggplot2::scale_x_continuous(NULL, NULL, expand = c(0.08, 0)) +
    ggplot2::scale_y_continuous(NULL, NULL) +
    ggplot2::coord_equal(clip = "off") +
    plain_theme()
}

# A circle for each of `sizes`, in rows from the largest that together make roughly a square.
pack_circles <- function(sizes) {
  radius <- sqrt(sizes)
  largest_first <- order(-radius)
  room <- 2 * radius[largest_first] + 1.5
  row <- (cumsum(room) - room / 2) %/% (1.15 * sqrt(sum(room^2)))
  heights <- room[!duplicated(row)]
  x <- stats::ave(room, row, FUN = cumsum) - room / 2
  y <- -(cumsum(heights) - heights / 2)[match(row, unique(row))]
  new_frame(x = x[order(largest_first)], y = y[order(largest_first)], radius = radius)
}

place_in_circles <- function(network, cluster, circles) {
  # A picture must neither vary from call to call nor move the user's random numbers.
  withr::local_seed(1L)
  places <- matrix(0, length(cluster), 2L)
  for (genes in split(seq_along(cluster), cluster)) {
    part <- igraph::induced_subgraph(network, genes)
    layout <- if (length(genes) <= 300L) igraph::layout_with_kk else igraph::layout_with_fr
    centred <- scale(layout(part, weights = NA), scale = FALSE)
    places[genes, ] <- centred / max(sqrt(rowSums(centred^2)), 1e-9)
  }
  circles <- circles[as.integer(cluster), ]
  new_frame(
    x = circles$x + circles$radius * places[, 1L], y = circles$y + circles$radius * places[, 2L]
  )
}
