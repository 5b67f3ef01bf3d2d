# Headers, as plain_header() spells them, of numbers that are neither a gene nor a genome.
summary_headers <- c(
  "total", "totals", "grandtotal", "sum", "metadatansti", "nsti", "16srrnacount"
)
# Headers of columns that describe the gene in their row; Roary's begin at "noisolates".
gene_headers <- c(
  "description", "annotation", "product", "length", "taxid", "nonuniquegenename", "noisolates",
  "nosequences", "avgsequencesperisolate", "genomefragment", "orderwithinfragment",
  "accessoryfragment", "accessoryorderwithfragment", "qc", "mingroupsizenuc", "maxgroupsizenuc",
  "avggroupsizenuc", "note", "notes", "comment", "comments", "remark", "remarks"
)

# The counts in a table that has genes along one side and genomes along the other.
read_wide_table <- function(table, tips, genes, blank, call) {
  table <- with_names_first(table, tips)
  header <- table$header
  is_row <- anyDuplicated(header[-1L]) || header[[1L]] %in% c(tips, table_column(table, 1L))
  if (is_row && !anyNA(spelled_numbers(header[-1L]))) {
    stop_coevrs("file", "The table has no header: it begins {examples(header, 4L)}.", call)
  }
  lists_loci <- lists_locus_tags(table)
  if (lists_loci && header_sense(header[[1L]]) == 0L && header_sense(rev(header)[[1L]]) > 0L) {
    stop_coevrs("file", "The column {examples(rev(header)[[1L]])} must come first.", call)
  }
  by_rows <- lists_loci || has_genes_in_rows(table, tips, genes)
  if (lists_loci) {
    tags <- is.nan(table$numbers) | !nzchar(table$texts)
    table$numbers[tags] <- count_tags(table$texts[tags])
  }
  described <- describing_columns(table, tips, by_rows)
  id <- naming_column(table, described, tips, by_rows)
  summaries <- total_rows(table, id)
  dropped <- c(header[setdiff(described, id)], names(summaries))
  table <- table_without(table, rows = summaries)
  codes <- table_without(table, columns = described)$codes
  if (length(codes) == 0L) {
    stop_coevrs("data", "The table has no counts: its columns are {examples(header)}.", call)
  }
  dimnames(codes) <- list(table_column(table, id), header[-described])
  counts <- decode_counts(codes, table$texts, fill_blanks(table, codes, blank, call), call)
  if (by_rows) {
    counts <- t(counts)
  }
  colnames(counts) <- mend_gene_names(colnames(counts))
  without_annotation(counts, dropped)
}

# Moves the names to the front of a table that begins with counts and ends with names.
with_names_first <- function(table, tips) {
  last <- length(table$header)
  first <- table$header[[1L]]
  is_text <- function(j) is.nan(table$numbers[table$codes[, j]])
  begins_with_counts <- first %in% tips || plain_header(first) %in% summary_headers ||
    (nzchar(first) && !any(is_text(1L)) && anyDuplicated(table$codes[, 1L]) &&
       !any(table$header %in% tips))
  ends_with_names <- all(is_text(last)) || header_sense(table$header[[last]]) != 0L
  describes <- any(plain_header(table$header[c(1L, last)]) %in% gene_headers)
  if (header_sense(first) == 0L && !describes && begins_with_counts && ends_with_names) {
    table <- table_columns(table, c(last, seq_len(last - 1L)))
  }
  table
}

# Roary, Panaroo and OrthoFinder can write the names of the copies in place of their number.
lists_locus_tags <- function(table) {
  header <- plain_header(table$header)
  holds_numbers <- function(j) !all(is.na(table$numbers[table$codes[, j]]))
  "nonuniquegenename" %in% header ||
    ("orthogroup" %in% header && is.na(Position(holds_numbers, seq_along(header))))
}

# A list that was made from Roary's table has its headers too, and one for the genomes.
is_roary_header <- function(header) {
  identical(plain_header(header[1:2]), c("gene", "nonuniquegenename")) &&
    all(header_sense(header) >= 0L)
}

count_tags <- function(cells) {
  counts <- as.double(nzchar(cells) & cells != "-")
  several <- grep("[\t;,]", cells, perl = TRUE)
  replace(counts, several, lengths(strsplit(cells[several], "[\t;,] *", perl = TRUE)))
}

has_genes_in_rows <- function(table, tips, genes) {
  if (genes != "auto") {
    return(genes == "rows")
  }
  in_header <- sum(table$header %in% tips)
  in_rows <- sum(table$texts %in% tips) - in_header
  sense <- if (in_header != in_rows) in_header - in_rows else header_sense(table$header[[1L]])
  if (sense == 0L && is.null(tips)) {
    inform_coevrs("layout", c(
      "Taking the rows ({examples(table_column(table, 1L), 2L)}) as genomes.",
      i = "If they are genes, give {.arg tree} or {.code genes = \"rows\"}."
    ))
  }
  sense > 0L
}

# The first column, those with a known header, and those at either end that hold no number.
describing_columns <- function(table, tips, by_rows) {
  header <- plain_header(table$header)
  known <- header %in% summary_headers
  if (by_rows) {
    known <- known | header %in% gene_headers | header_sense(table$header) > 0L
  }
  known <- known & !table$header %in% tips
  known[[1L]] <- TRUE
  is_data <- function(j) {
    numbers <- table$numbers[table$codes[, j]]
    !known[[j]] && (table$header[[j]] %in% tips || !all(is.na(numbers)) || !any(is.nan(numbers)))
  }
  columns <- seq_along(header)
  first <- Position(is_data, columns, nomatch = length(columns) + 1L)
  last <- Position(is_data, columns, right = TRUE, nomatch = 0L)
  which(known | columns < first | columns > last)
}

naming_column <- function(table, described, tips, by_rows) {
  # A first column without a header that counts the rows is an index, as pandas and R write it.
  is_index <- !nzchar(table$header[[1L]]) & described == 1L &
    isTRUE(all(diff(table$numbers[table$codes[, 1L]]) == 1))
  header <- plain_header(table$header[described])
  merit <- if (by_rows) {
    header_sense(header) > 0L & !header %in% c("desc", "entrez")
  } else {
    vapply(described, function(j) sum(table_column(table, j) %in% tips), integer(1L))
  }
  described[[which.max(merit - is_index / 2 - 2 * header %in% summary_headers)]]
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
