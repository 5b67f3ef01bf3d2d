# More rows than this would be thinner than a pixel.
max_drawn_rows <- 300L

# Draws `present`, a matrix of genomes by columns with values from 0 to 1, beside the `tree`.
# `labels` go under equal blocks of the columns, and white lines after the columns `dividers`.
# `metadata` is a result of genome_metadata(), and `notes` are sentences for the caption.
plot_beside_tree <- function(present, tree, labels, dividers = NULL, metadata = NULL,
                             notes = NULL) {
  edges <- edge_coordinates(tree)
  tips <- edges[!is.na(edges$name), ]
  tips <- tips$name[order(tips$y)]
  n <- length(tips)
  width <- ncol(present)
  n_rows <- min(n, max_drawn_rows)
  share <- resampled(present[match(tips, rownames(present)), , drop = FALSE] + 0, n_rows)
  cells <- new_frame(
    x = as.vector(col(share)), y = 0.5 + (as.vector(row(share)) - 0.5) * n / n_rows,
    share = as.vector(share)
  )
  block <- width / length(labels)
  # The tree and the strips stand to the left, on the scale of the columns.
  tree_width <- width * max(0.4, 3 / length(labels))
  strip <- 0.035 * (width + tree_width)
  right <- 0.5 - strip * (length(metadata) + 0.25 + 0.25 * !is.null(metadata))
  place <- function(x) right - (1 - x / max(edges$x, 1e-300)) * tree_width
  edges[c("x", "x_parent")] <- lapply(edges[c("x", "x_parent")], place)
  strips <- right + strip * (seq_along(metadata) - 0.25)
  lines <- function(after, ...) {
    if (length(after) > 0L) {
      ggplot2::annotate("segment", after + 0.5, 0.5, xend = after + 0.5, yend = n + 0.5, ...)
    }
  }
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(ggplot2::aes(fill = .data$share), cells) +
    lines(if (block == 1 && width <= max_named) 0:width, colour = "white", linewidth = 0.3) +
    lines(dividers, colour = "white", linewidth = 1.2) +
    lines(dividers, colour = "grey20", linewidth = 0.25) +
    tree_lines(edges, line_width_for(n) * 0.7) +
    metadata_strips(metadata, tips, strips, strip) +
    names_beside(tips, c(right - tree_width, width + 0.5)) +
    names_below(labels, c(0.5, n + 0.5), 0.5 + block * (seq_along(labels) - 0.5), block) +
    names_below(short_names(as.character(names(metadata))), c(0.5, n + 0.5), strips, strip) +
    ggplot2::scale_fill_gradient(
      NULL,
      low = "grey92", high = "#0B4F8A", na.value = "#F0C987", limits = 0:1, breaks = 1:0,
      labels = c("Present", "Absent"), guide = ggplot2::guide_legend(order = 1L)
    ) +
    bare_figure(c(
      notes, unnamed_note(n, "genomes"), unnamed_note(length(labels), "genes"),
      if (any(share > 0 & share < 1, na.rm = TRUE)) "A paler cell is a mean of several.",
      if (anyNA(share)) "Unknown states are yellow."
    ))
}

# `x` with `n` rows: the means of neighbouring rows, or each repeated.
resampled <- function(x, n) {
  if (nrow(x) <= n) {
    return(x[ceiling((seq_len(n) - 0.5) * nrow(x) / n), , drop = FALSE])
  }
  bin <- ceiling(seq_len(nrow(x)) * n / nrow(x))
  rowsum(x, bin, na.rm = TRUE) / rowsum(1 - is.na(x), bin)
}

# A strip for each column of `metadata`, centred on `x`, with one legend for all.
metadata_strips <- function(metadata, tips, x, width) {
  if (is.null(metadata)) {
    return(NULL)
  }
  columns <- lapply(metadata[match(tips, row.names(metadata)), , drop = FALSE], as_classes)
  colours <- class_colours(columns)
  first_key <- cumsum(c(0L, lengths(colours)))
  runs <- do.call(rbind, lapply(seq_along(columns), function(j) {
    run <- rle(as.integer(columns[[j]]))
    end <- cumsum(run$lengths) + 0.5
    data.frame(x = x[[j]], start = end - run$lengths, end, key = first_key[[j]] + run$values)
  }))
  keys <- unlist(use.names = FALSE, Map(function(name, column) {
    sprintf("%s%s", name, short_names(levels(column), 22L))
  }, if (length(x) > 1L) paste0(short_names(names(columns), 14L), ": ") else "", columns))
  list(
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$x - 0.45 * width, xmax = .data$x + 0.45 * width, ymin = .data$start,
        ymax = .data$end, colour = factor(.data$key, seq_along(keys)),
        fill = ggplot2::after_scale(.data$colour)
      ),
      runs[!is.na(runs$key), ],
      inherit.aes = FALSE, linetype = 0L, show.legend = c(colour = TRUE, fill = FALSE)
    ),
    ggplot2::scale_colour_manual(
      if (length(x) == 1L) short_names(names(columns), 22L),
      values = unlist(colours, use.names = FALSE), labels = keys, drop = FALSE,
      guide = ggplot2::guide_legend(ncol = ceiling(length(keys) / 24), order = 2L)
    )
  )
}

# A column as a factor of at most eight classes: ordered quartiles, or the commonest values.
as_classes <- function(values) {
  if (is.numeric(values) && length(unique(values)) > 8L) {
    breaks <- stats::quantile(values[is.finite(values)], 0:4 / 4, names = FALSE)
    if (anyDuplicated(breaks)) {
      breaks <- pretty(breaks, 4L)
    }
    ends <- format(breaks, digits = 3L, trim = TRUE, scientific = 3L)
    labels <- paste(ends[-length(ends)], "to", ends[-1L])
    return(cut(values, breaks, labels, include.lowest = TRUE, ordered_result = TRUE))
  }
  values <- factor(values, ordered = FALSE)
  if (nlevels(values) > 8L) {
    rare <- rank(-tabulate(values), ties.method = "first") > 7L
    others <- paste(sum(rare), "others")
    values <- factor(
      ifelse(rare[values], others, as.character(values)), unique(c(levels(values)[!rare], others))
    )
    attr(values, "pooled") <- TRUE
  }
  values
}

class_colours <- function(columns) {
  ordered <- vapply(columns, is.ordered, NA)
  sizes <- vapply(columns, nlevels, 0L)
  ramps <- c("Reds", "Purples", "Oranges")[cumsum(ordered) %% 3L + 1L]
  Map(function(column, n, end, ramp) {
    ranked <- is.ordered(column)
    colours <- if (ranked) rev(grDevices::hcl.colors(n + 1L, ramp)) else distinct_colours(end)
    replace(utils::tail(colours, n), if (isTRUE(attr(column, "pooled"))) n, "grey70")
  }, columns, sizes, cumsum(sizes * !ordered), ramps)
}

# What a user gives as `metadata`, as a data frame with a row for each of `genomes`, or NULL.
genome_metadata <- function(metadata, genomes, call = caller_env()) {
  if (is.null(metadata)) {
    return(NULL)
  }
  metadata <- genome_table(metadata, genomes, "metadata", call)
  metadata <- metadata[!vapply(metadata, function(column) all(is.na(column)), NA)]
  if (!length(metadata) %in% 1:6) {
    stop_coevrs("limit", c(
      "{.arg metadata} must have 1 to 6 columns to draw; it has {length(metadata)}.",
      i = if (length(metadata) > 0L) "Choose among {examples(names(metadata), 10L)}."
    ), call)
  }
  metadata
}
