# Labels that never overlap and are never clipped. A plot gives each label a box of its own within
# the panel, and the text shrinks to fit when it is drawn, whatever the size of the figure.

# More names than this along one side of a figure could not be read.
max_named <- 60L

# A layer of `label`s, each in the box from `x[, 1]` to `x[, 2]` and from `y[, 1]` to `y[, 2]`. All
# get one size, of at most `size` points. `upright` text reads upwards. `align` is 0 to start at
# the box's left or bottom, and 1 to end at its right or top.
fitted_labels <- function(label, x, y, align = 0, upright = FALSE, size = 9) {
  if (length(label) == 0L) {
    return(NULL)
  }
  geom <- ggplot2::ggproto(
    "GeomFittedLabels", ggplot2::Geom,
    required_aes = c("label", "xmin", "xmax", "ymin", "ymax"),
    draw_panel = function(data, panel_params, coord) {
      grid::gTree(
        boxes = coord$transform(data, panel_params), align = align, upright = upright, size = size,
        cl = "coevrs_fitted_labels"
      )
    }
  )
  x <- matrix(x, ncol = 2L)
  y <- matrix(y, ncol = 2L)
  ggplot2::layer(
    geom, "identity", position = "identity", inherit.aes = FALSE, show.legend = FALSE,
    data = data.frame(label, xmin = x[, 1L], xmax = x[, 2L], ymin = y[, 1L], ymax = y[, 2L]),
    mapping = ggplot2::aes(
      label = .data$label, xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin,
      ymax = .data$ymax
    )
  )
}

#' @exportS3Method grid::makeContent
makeContent.coevrs_fitted_labels <- function(x) { # nolint: object_name, object_length.
  boxes <- x$boxes
  sides <- list(
    grid::convertWidth(grid::unit(boxes$xmax - boxes$xmin, "npc"), "pt", TRUE),
    grid::convertHeight(grid::unit(boxes$ymax - boxes$ymin, "npc"), "pt", TRUE)
  )[if (x$upright) 2:1 else 1:2]
  lines <- lengths(strsplit(boxes$label, "\n", fixed = TRUE))
  spare <- function(size) {
    grid::pushViewport(grid::viewport(gp = grid::gpar(fontsize = size)), recording = FALSE)
    on.exit(grid::popViewport(recording = FALSE))
    min(sides[[1L]] / grid::convertWidth(grid::stringWidth(boxes$label), "pt", TRUE))
  }
  size <- min(x$size, sides[[2L]] / (1.1 * pmax(lines, 1L)))
  # Devices round the widths of letters, and pdf() rounds the size itself to whole points.
  size <- max(1, size * min(1, spare(size)))
  if (names(grDevices::dev.cur()) %in% c("pdf", "postscript")) {
    size <- floor(size)
  }
  while (size > 1 && spare(size) < 1) {
    size <- 0.95 * size
  }
  along <- list(x$align, 0.5)[if (x$upright) 2:1 else 1:2]
  grid::setChildren(x, grid::gList(grid::textGrob(
    boxes$label, boxes$xmin + along[[1L]] * (boxes$xmax - boxes$xmin),
    boxes$ymin + along[[2L]] * (boxes$ymax - boxes$ymin),
    hjust = x$align, rot = 90 * x$upright, gp = grid::gpar(fontsize = size, lineheight = 0.9)
  )))
}

# The room to give `labels` beside a drawing of this `extent`, which is about `points` long in a
# figure of the usual size.
label_room <- function(labels, extent, points = 300, most = 0.8) {
  size <- min(9, 300 / length(labels))
  longest <- max(0, nchar(unlist(strsplit(labels, "\n", fixed = TRUE)), "width"))
  extent * min(most, 0.6 * size * longest / points)
}

# Names at y = 1, 2, ..., right of a drawing that spans `x`, if they are few enough to read.
names_beside <- function(names, x, y = seq_along(names), points = 300, width = 30L) {
  if (length(names) <= max_named) {
    names <- short_names(names, width)
    start <- x[[2L]] + 0.01 * diff(x)
    fitted_labels(names, start + c(0, label_room(names, diff(x), points)), y + half_steps(y))
  }
}

# Labels at `x`, under a drawing that spans `y`. Each has a column of this `width`.
names_below <- function(labels, y, x = seq_along(labels), width = 1) {
  if (length(labels) <= max_named) {
    end <- y[[1L]] - 0.01 * diff(y)
    room <- label_room(labels, diff(y), 220, 0.6)
    fitted_labels(labels, x + width * half_steps(x), end - c(room, 0), 1, upright = TRUE)
  }
}

half_steps <- function(at) {
  rep(c(-0.5, 0.5), each = length(at))
}

# The sentence that says so, when `n` things are too many to name.
unnamed_note <- function(n, things) {
  if (n > max_named) paste("The", big_number(n), things, "are too many to name.")
}

# Names on one line, of at most about `width` letters. Both ends stay, since names often differ at
# only one, and names that differ still do.
short_names <- function(names, width = 30L) {
  distinct <- unique(names)
  short <- gsub("[[:cntrl:]]+", " ", distinct)
  n <- nchar(short)
  tail <- width %/% 3L
  cut <- paste0(substr(short, 1L, width - tail - 3L), "...", substring(short, n - tail + 1L))
  make.unique(replace(short, n > width, cut[n > width]), " #")[match(names, distinct)]
}

# Text that is cut at its end, such as an annotation.
short_text <- function(text, width) {
  text <- gsub("[[:cntrl:]]+", " ", text)
  ifelse(nchar(text) > width, paste0(substr(text, 1L, width - 3L), "..."), text)
}

# Text in lines of at most `width` letters, broken at spaces where it has them.
wrapped <- function(text, width) {
  pattern <- sprintf("(.{1,%1$d})( +|$|(?<=-))|(.{%1$d})", width)
  sub("\n$", "", gsub(pattern, "\\1\\3\n", text, perl = TRUE))
}

# Each of `genes` with the start of its annotation, from a table such as gene_annotations() gives.
gene_labels <- function(genes, annotations, width = 44L) {
  names <- short_names(genes, 24L)
  text <- annotation_of(genes, annotations)
  annotated <- paste0(names, ": ", short_text(text, width - nchar(names)))
  ifelse(is.na(text), short_names(genes), annotated)
}

# A figure without axes. `notes` are sentences that go below it.
bare_figure <- function(notes = NULL) {
  caption <- if (length(notes) > 0L) {
    paste(strwrap(paste(notes, collapse = " "), 85L), collapse = "\n")
  }
  list(
    ggplot2::labs(x = NULL, y = NULL, caption = caption),
    plain_theme(),
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), plot.caption.position = "plot",
      plot.caption = ggplot2::element_text(size = 8, hjust = 0, colour = "grey30"),
      legend.text = ggplot2::element_text(size = 8), legend.title = ggplot2::element_text(size = 9),
      legend.key.size = grid::unit(10, "pt")
    ),
    x = ggplot2::scale_x_continuous(expand = c(0.005, 0)),
    ggplot2::scale_y_continuous(expand = c(0.005, 0))
  )
}

plain_theme <- function() {
  ggplot2::theme_minimal() + ggplot2::theme(
    panel.grid = ggplot2::element_blank(),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA)
  )
}

# Colours of which neighbours differ most.
distinct_colours <- function(n) {
  rep_len(c(
    "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#5D3A9B", "#F0E442", "#8C564B",
    "#000000", "#99DD88", "#E41A5C", "#117788"
  ), n)
}

sign_colours <- c(Attraction = "#0B4F8A", Exclusion = "#E08214")

sign_names <- function(strength) {
  names(sign_colours)[1L + (strength < 0)]
}
