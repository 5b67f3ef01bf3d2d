# The `counts` in a table that has genes along one side and genomes along the other, what it says
# `about` the genes, and the rows and columns that are `dropped`.
read_wide <- function(table, asked, call) {
  check_header(table, asked$tips, call)
  header <- table$header
  totals <- total_rows(table)
  table <- table_without(table, rows = totals)
  layout <- wide_layout(table, asked)
  others <- c(layout$described, total_columns(table, layout$described))
  codes <- table$codes[, -others, drop = FALSE]
  if (length(codes) == 0L) {
    stop_coevrs("data", c(
      "The table has no counts: its columns are {examples(header)}.",
      i = "If it is a list of genes and genomes, give {.code format = \"long\"}."
    ), call)
  }
  dimnames(codes) <- list(table_column(table, layout$id), header[-others])
  counts <- if (table$lists_tags) {
    array(as.integer(tag_counts(table, codes, asked, call))[codes], dim(codes), dimnames(codes))
  } else {
    decode_counts(codes, table$texts, fill_blanks(table, codes, asked$blank, call), call)
  }
  counts <- if (layout$by_rows) t(counts) else counts
  colnames(counts) <- mend_gene_names(colnames(counts))
  others <- table_columns(table, sort(setdiff(others, layout$id)))
  list(
    counts = counts, about = if (layout$by_rows) row_annotations(others),
    dropped = c(others$header[!others$header %in% layout$kept], names(totals))
  )
}

# Genomes and genes may have numbers as names, but not twice the same, and not 0 or "?".
check_header <- function(table, tips, call) {
  first <- table$header[[1L]]
  numbers <- spelled_numbers(table$header[-1L])
  is_row <- anyDuplicated(numbers) || first %in% c(tips, table_column(table, 1L)) ||
    (nzchar(first) && header_sense(first) == 0L && any(numbers %in% c(0, NA)) &&
       !any(table$header %in% tips))
  if (is_row && !any(is.nan(numbers))) {
    stop_coevrs("file", "The table has no header: it begins {examples(table$header, 4L)}.", call)
  }
}

# Whether the genes are `by_rows`; the column `id` of the rows' names; all the columns that are no
# counts, as `described`; and the headers of those that need no mention, as `kept`.
wide_layout <- function(table, asked) {
  header <- table$header
  plain <- plain_header(header)
  sense <- header_sense(header)
  is_tip <- plain_names(header) %in% asked$tips
  notes <- grep(annotation_headers, plain)
  texts <- Filter(
    function(j) holds_text(table, j, asked$blank),
    which(is.na(table$numbers[table$codes[1L, ]]) & !is_tip)
  )
  names <- name_columns(table, texts, notes)
  in_rows <- vapply(names, function(j) sum(plain_names(table_column(table, j)) %in% asked$tips), 1L)
  clue <- first_clue(
    table$lists_tags, asked$sense, sum(is_tip) - max(in_rows), length(table$dialect$id),
    sense[[names[[1L]]]]
  )
  if (clue == 0L && is.null(asked$tips)) {
    inform_coevrs("layout", c(
      "Taking the rows ({examples(table_column(table, names[[1L]]), 2L)}) as genomes.",
      i = "If they are genes, give {.arg tree} or {.code genes = \"rows\"}."
    ))
  }
  if (clue > 0L) {
    id <- c(if (is.null(table$dialect$id)) setdiff(texts[sense[texts] > 0L], notes), names)[[1L]]
    others <- c(notes, which(sense > 0L | plain %in% c("length", "taxid")))
  } else {
    id <- names[[which.max(in_rows)]]
    # PICRUSt2 adds the first two.
    others <- which(plain %in% c("metadatansti", "16srrnacount", "nsti"))
    others <- c(others, measurement_columns(table, c(id, others)))
  }
  # Numbers before the names are an index, or another kind of name.
  is_open <- id < length(header) && (is.null(table$dialect$id) || !nzchar(header[[1L]]))
  numbering <- if (is_open) Filter(function(j) is_distinct(table, j), seq_len(id))
  others <- c(others, texts, numbering, which(header %in% table$dialect$about))
  list(
    by_rows = clue > 0L, id = id, described = union(id, others[!is_tip[others]]),
    kept = if (clue > 0L) c(table$dialect$about, header[notes])
  )
}

# The columns that could name the rows, the likeliest first. That is the first, unless an index,
# counts or a description stand there.
name_columns <- function(table, texts, notes) {
  header <- table$header
  is_headed <- header_sense(header) != 0L | plain_header(header) %in% c("id", "name")
  numbers <- function(j) table$numbers[table$codes[, j]]
  is_index <- !nzchar(header[[1L]]) && !anyNA(numbers(1L)) && all(diff(numbers(1L)) == 1)
  has_names <- (is_headed[[2L]] || !nzchar(header[[2L]])) && is_distinct(table, 2L)
  first <- if (1L %in% notes && !is_headed[[1L]] || is_index && has_names) 2L else 1L
  unique(c(
    which(header %in% table$dialect$id),
    if (is_headed[[first]] || any(is.nan(numbers(first)))) first,
    Filter(function(j) is_headed[[j]] || is_distinct(table, j), setdiff(texts, notes)), first
  ))
}

is_distinct <- function(table, j) {
  !anyDuplicated(table$codes[, j])
}

# An empty column is a genome's, or a gene's, only if a blank means something.
holds_text <- function(table, j, blank) {
  numbers <- table$numbers[table$codes[, j]]
  may_list <- table$lists_tags && table$header[[j]] %in% table$dialect$tag_headers
  # OrthoFinder's genes may have any names, but no genome has one twice.
  if (may_list && table$format == "orthofinder") {
    return(all(is.na(numbers)) && anyDuplicated(table$codes[is.nan(numbers), j]) > 0L)
  }
  is_unused <- !may_list && is.null(blank) && !any(nzchar(table_column(table, j)))
  all(is.na(numbers)) && (any(is.nan(numbers)) || is_unused)
}

measurement_columns <- function(table, others) {
  columns <- seq_along(table$header)[-others]
  columns <- columns[fractional_columns(table$codes[, columns, drop = FALSE], table$numbers)]
  if (length(columns) > 0L) {
    inform_coevrs("measurement", c(measurement_words, i = traits_hint), rlang::env(
      measured = table$header[columns]
    ))
  }
  columns
}

# A gene or a genome may be called "sum" too. A total is at least the number of cells `present`
# beside it, since some may have been taken out. One of only 0 and 1 must be just that number.
is_sum <- function(total, present) {
  known <- !is.na(total)
  all(total[known] >= present[known]) && (any(total[known] > 1) || all((total == present)[known]))
}

total_rows <- function(table) {
  codes <- table$codes[, c(seq_len(min(2L, ncol(table$codes))), ncol(table$codes)), drop = FALSE]
  labels <- unique(as.vector(codes))
  at <- which(array(codes %in% labels[is_total(table$texts[labels])], dim(codes)), arr.ind = TRUE)
  sums_others <- function(i) {
    present <- array(table$numbers[table$codes[-i, ]] > 0, dim(table$codes) - 1:0)
    is_sum(table$numbers[table$codes[i, ]], colSums(present, na.rm = TRUE))
  }
  Filter(sums_others, utils::head(rlang::set_names(at[, 1L], table$texts[codes[at]]), 10L))
}

total_columns <- function(table, described) {
  totals <- setdiff(which(is_total(table$header)), described)
  Filter(function(j) {
    others <- table$codes[, -c(described, totals), drop = FALSE]
    present <- rowSums(array(table$numbers[others] > 0, dim(others)), na.rm = TRUE)
    ncol(others) > 0L && is_sum(table$numbers[table$codes[, j]], present)
  }, totals)
}

fill_blanks <- function(table, codes, blank, call) {
  numbers <- table$numbers
  used <- tabulate(codes, length(numbers)) > 0L
  empty <- which(used & !nzchar(table$texts) & is.na(numbers))
  if (length(empty) > 0L && is.null(blank)) {
    if (!0 %in% numbers[used]) {
      stop_coevrs("data", c(
        "The table has empty cells and no zeros; the first is at {first_cell(codes, empty)}.",
        i = "Give {.code blank = 0} if they mean absent, or {.code blank = NA} if unknown."
      ), call)
    }
    inform_coevrs("blank", c(
      "Taking empty cells as unknown; the first is at {first_cell(codes, empty)}.",
      i = "If they mean absent, give {.code blank = 0}."
    ))
  }
  replace(numbers, empty, blank %||% NA)
}

mend_gene_names <- function(names) {
  mended <- make.unique(replace(names, !nzchar(names), "unnamed"), sep = "#")
  changed <- mended[mended != names]
  if (length(changed) > 0L) {
    inform_coevrs("renamed", "Renaming {big_number(length(changed))} repeated or blank gene
                              name{cli::qty(length(changed))}{?s}: {examples(changed, 3L)}.")
  }
  mended
}
