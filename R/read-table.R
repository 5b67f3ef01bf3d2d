# Delimited text as people save it: any usual separator, a title above the header, empty rows.
# Returns `header`; `codes`, a matrix of places in `texts`; `lines`, each row's line in the file;
# and the `dialect`. `recognise(header)` gives that of a program's table, or NULL.
read_table <- function(file, call = caller_env(), recognise = function(header) NULL) {
  cells <- read_cells(file, recognise, call)
  widths <- cells$widths
  ends <- cumsum(as.double(widths))
  record <- function(i) cells$texts[cells$codes[seq.int(to = ends[[i]], length.out = widths[[i]])]]
  width <- usual_width(widths)
  check_quotes(cells, width, file, call)
  heads <- function(i) {
    known <- cells$dialect$line
    if (known > 0L) cells$lines[[i]] == known else is_header(record(i), record(i + 1L), width)
  }
  top <- Position(heads, seq_along(utils::head(widths[-1L], 100L)))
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
  table <- list(
    header = header, texts = cells$texts, lines = cells$lines[body], dialect = cells$dialect,
    codes = matrix(cells$codes[(ends[[top]] + 1):max(ends)], ncol = width, byrow = TRUE),
    order = lapply(cells$order, `[`, body)
  )
  is_unused <- function(j) !any(nzchar(table_column(table, j)))
  table_without(table, columns = Filter(is_unused, which(!nzchar(header))))
}

# Rust's `Cells`, with their `dialect`.
read_cells <- function(file, recognise, call) {
  text <- read_text(file, "file", call)
  lines <- rs_lines(text, 100)
  dialect <- known_dialect(lines, recognise) %||% new_dialect(guess_separator(lines))
  per_byte <- mean(text[seq(1, length(text), length.out = 9973L)] == charToRaw(dialect$separator))
  bytes <- (6 + 24 * per_byte) * length(text)
  check_memory(bytes, "Reading {examples(file)}", "Read a part of it.", call)
  cells <- rs_split_cells(text, dialect)
  # Panaroo and others write a quote as it is, so that it may seem to open a cell.
  is_even <- function(cells) all(cells$widths[cells$lines >= dialect$line] == length(dialect$tags))
  if (dialect$line > 0L && (!is_even(cells) || any(grepl("\n", cells$texts, fixed = TRUE)))) {
    unquoted <- rs_split_cells(text, replace(dialect, "quotes", FALSE))
    cells <- if (is_even(unquoted)) unquoted else cells
  }
  c(cells, list(dialect = c(dialect, quoted = any(grepl("\"", lines[dialect$line], fixed = TRUE)))))
}

# Any delimited file as a data frame of text. Its attribute `lines` is each row's line in the file.
read_frame <- function(file, call = caller_env()) {
  table <- read_table(file, call)
  columns <- lapply(seq_along(table$header), table_column, table = table)
  structure(list2DF(columns), names = table$header, lines = table$lines)
}

# Below the header's `line`, the columns that `tags` marks may list locus tags, with one of the
# characters of `between` between two. Rust's `Cells` says what becomes of them.
new_dialect <- function(separator, line = 0L, tags = FALSE, between = "", ...) {
  list(separator = separator, quotes = TRUE, line = line, tags = tags, between = between, ...)
}

known_dialect <- function(lines, recognise) {
  has_words <- grepl("[A-Za-z]{4}", substr(lines, 1L, 1e4), perl = TRUE) & !startsWith(lines, "#")
  for (line in utils::head(which(has_words), 6L)) {
    for (separator in separators_in(lines[[line]])) {
      cells <- rs_split_cells(charToRaw(lines[[line]]), new_dialect(separator))
      known <- if (length(cells$codes) > 2L) recognise(cells$texts[cells$codes])
      if (!is.null(known)) {
        return(do.call(new_dialect, c(list(separator, line), known)))
      }
    }
  }
}

# Whether a row is the header, rather than a title or a row of groups above it.
is_header <- function(row, below, width) {
  filled <- sum(nzchar(row))
  is_text <- is.nan(spelled_numbers(below))
  if (filled == 1L) {
    # write.table() heads a table of one gene so, and Scoary one of one trait.
    return(width == 2L && length(below) == 2L && (!is_text[[2L]] || !nzchar(row[[1L]])))
  }
  is_groups <- length(row) == width && !all(nzchar(row[-1L])) && all(is_text)
  filled >= width / 2 && !is_groups
}

# A quote that is never closed swallows the rows after it into one cell.
check_quotes <- function(cells, width, file, call) {
  spanning <- grep("\n", cells$texts, fixed = TRUE)
  later <- sub("^[^\n]*", "", cells$texts[spanning])
  separators <- nchar(later) - nchar(gsub(cells$dialect$separator, "", later, fixed = TRUE))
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
    table$order <- lapply(table$order, `[`, -rows)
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

# Names and decimals may hold the later ones, so the order matters more than the number of cells.
separators_in <- function(text) {
  Filter(function(x) grepl(x, text, fixed = TRUE, useBytes = TRUE), c("\t", ";", ",", "|", " "))
}

# The first separator that cuts most lines into equally many cells.
guess_separator <- function(lines) {
  comments <- cumsum(!startsWith(lines, "#")) == 0L
  text <- paste(utils::head(lines[all(comments) | !comments], 50L), collapse = "\n")
  separators <- separators_in(text)
  if (length(separators) <= 1L) {
    return(c(separators, "\t")[[1L]])
  }
  agreement <- vapply(separators, function(separator) {
    widths <- rs_split_cells(charToRaw(text), new_dialect(separator))$widths
    if (usual_width(widths) > 1L) mean(widths >= usual_width(widths) - 1L & widths > 1L) else 0
  }, double(1L))
  separators[[which.max(agreement > 0.9 * max(agreement))]]
}

# The texts of the first column whose plain_header() matches, if any.
headed_column <- function(table, pattern) {
  j <- grep(pattern, plain_header(table$header), perl = TRUE)
  if (length(j) > 0L) table_column(table, j[[1L]])
}

plain_header <- function(header) {
  gsub("[^a-z0-9]", "", tolower(header), perl = TRUE)
}
