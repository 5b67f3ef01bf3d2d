count_headers <- c("count", "counts", "n", "copies", "copynumber", "present", "presence", "value")
# Headers of numbers that describe a hit, and of those that number the lines.
measure_headers <- c(
  "evalue", "score", "bitscore", "identity", "pident", "coverage", "length", "start", "end",
  "id", "index", "row", "unnamed0"
)
flag_texts <- c("", "y", "n", "yes", "no", "t", "f", "true", "false", "present", "absent")

# The columns of a long list, which has a gene and a genome on each line, and then perhaps a count.
# NULL if the table is none.
list_columns <- function(table) {
  sense <- header_sense(table$header)
  is_text <- function(j) mean(is.nan(table$numbers[table$codes[, j]])) > 0.5
  repeats <- function(js) all(vapply(js, function(j) anyDuplicated(table$codes[, j]) > 0L, NA))
  headed <- sort(c(match(1L, sense), match(-1L, sense)))
  if (length(headed) == 2L && length(sense) <= 50L && repeats(headed)) {
    counts <- count_column(table, headed, is_text)
    if (!anyNA(counts)) {
      return(c(headed, counts))
    }
  }
  # Any two of three signs tell a list from a table of one or two genes.
  if (length(sense) %in% 2:3 && sum(identical(headed, 1:2), repeats(1:2), is_text(2L)) >= 2L) {
    seq_along(sense)
  }
}

# The column of counts beside the `headed` genes and genomes, if any. NA if there is no telling.
count_column <- function(table, headed, is_text) {
  header <- plain_header(table$header)
  # A first column without a header is an index.
  others <- setdiff(seq_along(header), c(headed, if (!nzchar(header[[1L]])) 1L))
  named <- others[header[others] %in% count_headers]
  if (length(named) > 0L) {
    return(if (length(named) == 1L) named else NA)
  }
  # Flags say which genes are absent, so they must never be left out as text.
  is_flags <- function(j) {
    texts <- tolower(table$texts[unique(table$codes[, j])])
    length(texts) > 1L && all(texts %in% flag_texts)
  }
  unknown <- others[!header[others] %in% measure_headers]
  counts <- Filter(function(j) !is_text(j) || is_flags(j), unknown)
  if (length(counts) == 0L || length(others) == 1L && counts > max(headed)) counts else NA
}

read_long_list <- function(table, tips, genes, blank, call) {
  used <- table$listed
  totals <- total_rows(table, used[[1L]])
  dropped <- c(table$header[-used], names(totals))
  table <- table_columns(table_without(table, rows = totals), used)
  unnamed <- !nzchar(table_column(table, 1L)) | !nzchar(table_column(table, 2L))
  if (any(unnamed)) {
    stop_coevrs("names", "Line {table$lines[unnamed][[1L]]} lacks its gene or its genome.", call)
  }
  columns <- lapply(seq_along(table$header), table_column, table = table)
  if (!has_list_header(table$header, columns, tips, call)) {
    columns <- Map(c, table$header, columns, USE.NAMES = FALSE)
  }
  sense <- c(
    c(auto = 0L, rows = 1L, columns = -1L)[[genes]],
    sum(columns[[2L]] %in% tips) - sum(columns[[1L]] %in% tips),
    -diff(header_sense(table$header[1:2]))
  )
  if (all(sense == 0L)) {
    stop_coevrs("file", c(
      "It is not clear which column of the list names the genomes.",
      i = "Give {.arg tree}, or head the columns \"gene\" and \"genome\"."
    ), call)
  }
  names <- columns[if (sense[sense != 0L][[1L]] > 0L) 2:1 else 1:2]
  sides <- lapply(names, unique)
  check_unique_names(sides[[2L]], "gene names", call)
  if (prod(lengths(sides)) > .Machine$integer.max) {
    stop_coevrs("limit", "The list makes a table of more than 2 billion cells.", call)
  }
  check_memory(12 * prod(lengths(sides)), "The list's table", "Read a part of it.", call)
  cell <- match(names[[1L]], sides[[1L]]) + (match(names[[2L]], sides[[2L]]) - 1L) *
    length(sides[[1L]])
  counts <- array(0L, lengths(sides), sides)
  if (length(columns) == 2L) {
    counts[] <- tabulate(cell, length(counts))
  } else {
    amounts <- replace(columns[[3L]], !nzchar(columns[[3L]]), blank %||% NA)
    values <- unique(amounts)
    codes <- matrix(match(amounts, values), dimnames = list(names[[1L]], "count"))
    counts[sort(unique(cell))] <- rowsum(decode_counts(codes, values, call = call), cell)
  }
  without_annotation(counts, dropped)
}

has_list_header <- function(header, columns, tips, call) {
  if (length(header) == 3L) {
    return(is.nan(spelled_numbers(header[[3L]])) || prod(header_sense(header[1:2])) < 0L)
  }
  if (any(header %in% tips) || header[[1L]] %in% columns[[1L]] || header[[2L]] %in% columns[[2L]]) {
    return(FALSE)
  }
  if (is.null(tips) && all(header_sense(header) == 0L)) {
    stop_coevrs("file", c(
      "It is not clear whether the first line of the list, {examples(header)}, is a header.",
      i = "Give {.arg tree}, or head the columns \"gene\" and \"genome\"."
    ), call)
  }
  TRUE
}
