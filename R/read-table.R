# Delimited text as people save it: any usual separator, a title above the header, empty rows.
# Returns `header`; `codes`, a matrix of places in `texts`; and `lines`, each row's line in the
# file. Below a header that `heads_tags()`, a cell that is one locus tag is read as "tag".
read_table <- function(file, call = caller_env(), heads_tags = function(header) FALSE) {
  lines <- read_lines(file, "file", call)
  # A space keeps an empty line in the count of lines.
  lines[!nzchar(lines)] <- " "
  separator <- guess_separator(lines)
  cells <- split_cells(lines, separator, heads_tags, file, call)
  widths <- cells$widths
  ends <- cumsum(as.double(widths))
  record <- function(i) cells$texts[cells$codes[seq.int(to = ends[[i]], length.out = widths[[i]])]]
  width <- usual_width(widths)
  check_quotes(cells, separator, width, file, call)
  top <- Position(
    function(i) is_header(record(i), record(i + 1L), width), seq_len(min(length(widths) - 1L, 100L))
  )
  if (width < 2L || is.na(top)) {
    stop_coevrs("file", c(
      "{examples(file)} is not a table with a header and at least one row.",
      i = "Columns may be separated by tabs, commas, semicolons, bars or spaces."
    ), call)
  }
  body <- seq.int(top + 1L, length(widths))
  header <- record(top)
  # write.table() gives its row names no header. Rows that end in a separator are as long.
  if (length(header) == width - 1L) {
    trailing <- !any(nzchar(cells$texts[cells$codes[ends[body]]]))
    header <- if (trailing) c(header, "") else c("", header)
  }
  ragged <- c(top, body)[c(length(header), widths[body]) != width]
  if (length(ragged) > 0L) {
    stop_coevrs("file", c(
      "Line {cells$lines[[ragged[[1L]]]]} of {examples(file)} has {widths[[ragged[[1L]]]]} cell{?s},
       but most lines have {width}.",
      i = "It begins {examples(record(ragged[[1L]]), 3L)}."
    ), call)
  }
  codes <- matrix(cells$codes[-seq_len(ends[[top]])], ncol = width, byrow = TRUE)
  table <- list(header = header, codes = codes, texts = cells$texts, lines = cells$lines[body])
  is_unused <- function(j) !any(nzchar(table_column(table, j)))
  table_without(table, columns = Filter(is_unused, which(!nzchar(header))))
}

split_cells <- function(lines, separator, heads_tags, file, call) {
  top <- rs_split_cells(utils::head(lines, 10L), separator, Inf)
  rows <- split(top$texts[top$codes], rep(seq_along(top$widths), top$widths))
  bytes <- 6 * sum(as.double(nchar(lines, "bytes"))) + 24 * length(lines) * max(top$widths, 1)
  check_memory(bytes, "Reading {examples(file)}", "Read a part of it.", call)
  rs_split_cells(lines, separator, min(top$lines[vapply(rows, heads_tags, NA)], Inf))
}

# Whether a row is the header, rather than a title or a row of groups above it.
is_header <- function(row, below, width) {
  filled <- sum(nzchar(row))
  is_text <- is.nan(spelled_numbers(below))
  if (filled == 1L) {
    # write.table() heads a table of one gene so.
    return(width == 2L && length(below) == 2L && !is_text[[2L]])
  }
  is_groups <- length(row) == width && !all(nzchar(row[-1L])) && all(is_text)
  filled >= width / 2 && !is_groups
}

# A quote that is never closed swallows the rows after it into one cell.
check_quotes <- function(cells, separator, width, file, call) {
  spanning <- grep("\n", cells$texts, fixed = TRUE)
  later <- sub("^[^\n]*", "", cells$texts[spanning])
  separators <- nchar(later) - nchar(gsub(separator, "", later, fixed = TRUE))
  swallowing <- spanning[separators >= max(width - 1L, 1L)]
  if (length(swallowing) > 0L) {
    record <- findInterval(match(swallowing[[1L]], cells$codes) - 1L, cumsum(cells$widths)) + 1L
    where <- paste("Line", cells$lines[[record]])
    stop_coevrs("file", paste(where, "of {examples(file)} opens a quote that never closes."), call)
  }
}

table_column <- function(table, j) {
  table$texts[table$codes[, j]]
}

table_columns <- function(table, columns) {
  table$codes <- table$codes[, columns, drop = FALSE]
  table$header <- table$header[columns]
  table
}

table_without <- function(table, rows = NULL, columns = NULL) {
  if (length(rows) > 0L) {
    table$codes <- table$codes[-rows, , drop = FALSE]
    table$lines <- table$lines[-rows]
  }
  if (length(columns) > 0L) {
    table <- table_columns(table, -columns)
  }
  table
}

# The most common width; of equals, the widest.
usual_width <- function(widths) {
  counts <- tabulate(widths)
  max(which(counts == max(counts)))
}

# The first separator that cuts most lines into equally many cells. Names and decimals may hold the
# later ones, so the order matters more than the number of cells.
guess_separator <- function(lines) {
  separators <- c("\t", ";", ",", "|", " ")
  lines <- utils::head(lines, 100L)
  comments <- cumsum(!startsWith(lines, "#")) == 0L
  if (!all(comments)) {
    lines <- lines[!comments]
  }
  agreement <- vapply(separators, function(separator) {
    widths <- rs_split_cells(utils::head(lines, 50L), separator, Inf)$widths
    if (usual_width(widths) > 1L) mean(widths >= usual_width(widths) - 1L & widths > 1L) else 0
  }, double(1L))
  separators[[which.max(agreement > 0.9 * max(agreement))]]
}
