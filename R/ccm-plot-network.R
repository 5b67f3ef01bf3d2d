#' Plot a network of modules or of genes
#'
#' Draws the links between modules, or a network of genes by cluster. Attraction is blue, and
#' exclusion orange.
#'
#' Modules, and up to 60 genes, stand in two columns with their labels. In a larger network of genes
#' each cluster is drawn on its own, in a circle whose area follows its number of genes.
#'
#' @param network A result of [ccm_modules()] or [ccm_cluster()]. A network without clusters is
#'   clustered first.
#' @param clusters The numbers of the clusters or modules to draw. The default is all clusters, or
#'   the modules that have the strongest links, up to 50.
#' @return A ggplot.
#' @inherit ccm_network examples
#' @export
ccm_plot_network <- function(network, clusters = NULL) {
  if (inherits(network, "ccm_modules")) {
    return(plot_module_network(check_ccm_modules(network), clusters, environment()))
  }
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
  colour <- distinct_colours(nlevels(cluster))[cluster]
  strength <- signed_weights(network, parts$weight)
  if (length(cluster) > max_named) {
    return(plot_clusters(network, cluster, colour, parts$ends, strength))
  }
  annotations <- list(gene = parts$genes, annotation = igraph::vertex_attr(network, "annotation"))
  labels <- gene_labels(parts$genes, annotations, 36L)
  plot_columns(labels, parts$ends, strength, cluster, colour, 3, "Each cluster has a colour.")
}

plot_module_network <- function(x, modules, call) {
  shown <- choose_modules(x, modules, Inf, if (is.null(modules)) Inf else max_named, call)
  links <- module_links(shown, attr(x, "parts"))
  # Exclusions are weaker as a rule, and take turns with attractions so that some are drawn.
  links <- links[order(stats::ave(seq_along(links$type), links$type, FUN = seq_along)), ]
  linked <- unique(c(rbind(links$module1, links$module2)))
  note <- if (length(linked) == 0L) "None is linked to another."
  if (is.null(modules)) {
    chosen <- utils::head(if (length(linked) > 0L) linked else shown$module, 50L)
    # The last may have lost its only partner.
    inside <- links$module1 %in% chosen & links$module2 %in% chosen
    chosen <- setdiff(chosen, setdiff(linked, c(links$module1[inside], links$module2[inside])))
    note <- c(
      note %||% paste(length(linked), "of", big_number(nrow(shown)), "modules have a link."),
      first_note(chosen, if (length(linked) > 0L) linked else shown, "modules")
    )
    shown <- shown[shown$module %in% chosen, ]
  }
  ends <- cbind(match(links$module1, shown$module), match(links$module2, shown$module))
  drawn <- !is.na(rowSums(ends))
  ends <- ends[drawn, , drop = FALSE]
  strength <- links$strength[drawn]
  group <- markov_clusters(nrow(shown), ends, abs(strength), 2, 1L, call)
  size <- 1 + 3.5 * sqrt(shown$n_genes / max(shown$n_genes))
  plot_columns(
    module_labels(shown, 28L), ends, strength, group, "grey25", size,
    c(note, "Numbers of genes are in brackets, and wider links are stronger.")
  )
}

# Nodes in two columns, by `group`, so that each label has a line and no link passes a node.
plot_columns <- function(labels, ends, strength, group, colour, size, notes) {
  place <- order(order(group))
  rows <- ceiling(length(place) / 2)
  side <- ifelse(place <= rows, -1, 1)
  y <- side * (2 * ((place - 1L) %% rows + 1L) - rows - 1) / rows
  nodes <- new_frame(x = side, y = y)
  step <- rep(0:20 / 20, nrow(ends))
  link <- rep(seq_len(nrow(ends)), each = 21L)
  from <- ends[link, 1L]
  to <- ends[link, 2L]
  # A link leaves both nodes level, and reaches the further in the further apart they are.
  inner <- 1 - ifelse(side[from] == side[to], sqrt(abs(y[from] - y[to])), 1)
  curve <- function(at, pull) {
    (1 - step)^2 * (1 - step + 3 * step * pull) * at[from] +
      step^2 * (step + 3 * (1 - step) * pull) * at[to]
  }
  curves <- new_frame(
    x = curve(side, inner), y = curve(y, 1), link = link, sign = sign_names(strength)[link]
  )
  near <- nodes$x + 0.09 * side
  far <- side * (1.09 + label_room(labels, 2, 120, 1.2))
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_path(
      ggplot2::aes(group = .data$link, colour = .data$sign), curves,
      linewidth = 0.15 + 0.9 * (abs(strength) / max(abs(strength), 0))[link], alpha = 0.6
    ) +
    ggplot2::geom_point(data = nodes, colour = colour, size = size, stroke = 0) +
    fitted_labels(
      labels, c(pmin(near, far), pmax(near, far)), y + 2 * half_steps(y) / rows, (1 - side) / 2
    ) +
    ggplot2::expand_limits(x = c(-1, 1), y = c(-1.05, 1.05)) +
    sign_scale(strength) +
    bare_figure(notes) +
    ggplot2::theme(legend.position = "bottom")
}

sign_scale <- function(strength) {
  if (length(strength) > 0L) ggplot2::scale_colour_manual(NULL, values = sign_colours)
}

plot_clusters <- function(network, cluster, colour, ends, strength) {
  circles <- pack_circles(tabulate(cluster))
  nodes <- place_in_circles(network, cluster, circles)
  from <- ends[, 1L]
  to <- ends[, 2L]
  links <- new_frame(
    x = nodes$x[from], y = nodes$y[from], x_end = nodes$x[to], y_end = nodes$y[to],
    sign = sign_names(strength)
  )
  n <- nrow(nodes)
  named <- which(rank(-circles$radius, ties.method = "first") <= 30L)
  circles <- circles[named, ]
  top <- circles$y + circles$radius + 0.1 * circles$gap
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$x_end, yend = .data$y_end, colour = .data$sign), links,
      alpha = ifelse(cluster[from] == cluster[to], 0.4, 0.08), linewidth = line_width_for(n) * 0.7
    ) +
    ggplot2::geom_point(data = nodes, colour = colour, size = min(3.5, 40 / sqrt(n)), stroke = 0) +
    fitted_labels(
      levels(cluster)[named], circles$x + (2 * circles$radius + circles$gap) * half_steps(top),
      c(top, top + 0.8 * circles$gap), 0.5
    ) +
    sign_scale(strength) +
    ggplot2::coord_equal(clip = "off") +
    bare_figure(c(
      unnamed_note(n, "genes"), "Choose some with `clusters`.",
      if (length(named) < nlevels(cluster)) "The 30 largest clusters are numbered."
    ))
}

# A circle for each of `sizes`, in rows from the largest that together make roughly a square.
pack_circles <- function(sizes) {
  radius <- sqrt(sizes)
  gap <- max(1.5, 0.07 * sqrt(sum(sizes)))
  largest_first <- order(-radius)
  room <- 2 * radius[largest_first] + gap
  row <- (cumsum(room) - room / 2) %/% (1.15 * sqrt(sum(room^2)))
  heights <- room[!duplicated(row)]
  x <- stats::ave(room, row, FUN = cumsum) - room / 2
  y <- -(cumsum(heights) - heights / 2)[match(row, unique(row))]
  data.frame(x = x[order(largest_first)], y = y[order(largest_first)], radius, gap)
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
