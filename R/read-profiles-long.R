count_headers <- "^(counts?|n|copies|copynumber|presen(t|ce)|value)$"
# Numbers that describe a hit, or that number the lines.
score_headers <- "evalue|score|ident|cover|length|^(start|end|id|index|row|unnamed0)$"

# The columns of a long list: its two of names, and then that of its counts, if it has one.
# NULL if the table is no list.
list_columns <- function(table, asked, call) {
  header <- plain_header(table$header)
  if (table$format == "anvio") {
    return(match(c("geneclusterid", "genomename"), header))
  }
  sense <- header_sense(table$header)
  is_text <- function(j) mean(is.nan(table$numbers[table$codes[, j]])) > 0.5
  repeats <- function(j) anyDuplicated(table$codes[, j]) > 0L
  pair <- sort(c(match(1L, sense), match(-1L, sense)))
  is_headed <- length(pair) == 2L
  pair <- if (is_headed) pair else 1:2
  others <- setdiff(seq_along(header), c(pair, if (!nzchar(header[[1L]])) 1L))
  named <- others[grepl(count_headers, header[others])]
  amounts <- function() {
    unscored <- others[!grepl(score_headers, header[others])]
    Filter(function(j) !is_text(j) || is_flags(table, j), unscored)
  }
  # A table names each row once, and then has numbers. A list repeats its names.
  is_list <- function() {
    if (is_headed && repeats(pair[[1L]]) && repeats(pair[[2L]])) {
      length(named) > 0L || repeats(1L) || length(amounts()) == 0L
    } else {
      length(header) <= 3L && is_text(pair[[2L]]) &&
        (length(header) == 2L || is_headed && !grepl(annotation_headers, header[[2L]]) ||
           repeats(1L) && repeats(2L))
    }
  }
  if (!table$format %in% c("auto", "long") || (table$format == "auto" && !is_list())) {
    return(NULL)
  }
  counts <- if (!is.null(asked$counts)) {
    choices <- table$header[others]
    if (!identical(asked$counts, NA)) {
      others[[match(check_choice(asked$counts, choices, "counts", call), choices)]]
    }
  } else if (length(named) > 0L) {
    named
  } else {
    amounts()
  }
  if (length(counts) > 1L || (is.null(asked$counts) && length(named) == 0L && any(counts < pair[[2L]]))) {
    stop_coevrs("file", c(
      "It is not clear whether the list has counts: they could be {examples(table$header[counts])}.",
      i = "Give their header as {.arg counts}, or {.code counts = NA} to count the lines."
    ), call)
  }
  c(pair, counts)
}

# Flags say which genes are absent, so they must never be left out as text.
is_flags <- function(table, j) {
  texts <- table$texts[unique(table$codes[, j])]
  length(texts) > 1L && all(grepl("^[-+ynft]?$", texts, ignore.case = TRUE))
}

read_long <- function(table, used, asked, call) {
  header <- table$header
  is_anvio <- table$format == "anvio"
  if (!is_anvio && !has_list_header(table_columns(table, used), asked$tips, call)) {
    table$codes <- rbind(match(header, table$texts), table$codes)
    table$lines <- c(table$lines[[1L]] - 1L, table$lines)
  }
  is_blank <- function(j) !nzchar(table$texts)[table$codes[, j]]
  unnamed <- which(is_blank(used[[1L]]) | is_blank(used[[2L]]))
  labels <- table$texts[table$codes[unnamed, 1L]]
  if (!all(is_total(labels))) {
    line <- table$lines[unnamed][!is_total(labels)][[1L]]
    stop_coevrs("names", "Line {line} lacks its gene or its genome.", call)
  }
  table <- table_without(table, rows = unnamed)
  sides <- lapply(used[1:2], function(j) as_side(table, j))
  in_tree <- vapply(sides, function(side) sum(plain_names(side$names) %in% asked$tips), 1L)
  clues <- c(is_anvio, asked$sense, diff(in_tree), -diff(header_sense(header[used[1:2]])))
  if (all(clues == 0L)) {
    stop_coevrs("file", c(
      "It is not clear which column of the list names the genomes.",
      i = "Give {.arg tree} or {.arg genes}, or head the columns \"gene\" and \"genome\"."
    ), call)
  }
  sides <- if (clues[clues != 0L][[1L]] > 0L) sides else rev(sides)
  genes <- split_genes(sides[[1L]])
  genomes <- sides[[2L]]
  report_lookalikes(genes$names, "gene names")
  report_lookalikes(genomes$names, "genome names")
  size <- c(length(genomes$names), length(genes$names))
  if (prod(size) > .Machine$integer.max) {
    stop_coevrs("limit", "The list makes a table of more than 2 billion cells.", call)
  }
  check_memory(12 * prod(size), "The list's table", "Read a part of it.", call)
  cell <- genomes$places[genes$rows] + (genes$places - 1L) * size[[1L]]
  counts <- array(tabulate(cell, prod(size)), size, list(genomes$names, genes$names))
  if (length(used) == 3L) {
    codes <- matrix(table$codes[, used[[3L]]], dimnames = list(genomes$names[genomes$places], "count"))
    numbers <- replace(table$numbers, !nzchar(table$texts), asked$blank %||% NA)
    amounts <- decode_counts(codes, table$texts, numbers, call)[genes$rows]
    counts[counts > 0L] <- rowsum(amounts, cell)
  }
  about <- table_columns(table, -used)
  first <- genes$rows[match(seq_along(genes$names), genes$places)]
  list(
    counts = counts, dropped = c(if (!is_anvio) header[-used], labels),
    about = if (is_anvio) anvio_columns(table, genes, genomes) else if (!genes$split) {
      list(annotation = headed_column(about, annotation_headers)[first])
    }
  )
}

# A column's distinct `names`, and each line's place among them.
as_side <- function(table, j) {
  codes <- unique(table$codes[, j])
  list(names = table$texts[codes], places = match(table$codes[, j], codes))
}

# eggNOG-mapper writes "K00001,K00002", and "-" for none. A name such as "1,4-lactonase" stays whole.
# Each of the `places` comes from one of the list's `rows`.
split_genes <- function(side) {
  pieces <- as.list(side$names)
  several <- grep("^[^\\s,]{3,}(, ?[^\\s,]{3,})+$", side$names, perl = TRUE)
  if (length(several) > 0L) {
    inform_coevrs("split", "Splitting lists of genes at their commas: {examples(side$names[several], 2L)}.")
  }
  pieces[several] <- strsplit(side$names[several], ", ?")
  pieces[side$names == "-"] <- list(character())
  names <- unique(as.character(unlist(pieces)))
  sizes <- lengths(pieces)[side$places]
  starts <- cumsum(c(1L, lengths(pieces)))[side$places]
  list(
    names = names, places = match(unlist(pieces), names)[sequence(sizes, starts)],
    rows = rep(seq_along(sizes), sizes), split = length(several) > 0L
  )
}

anvio_columns <- function(table, genes, genomes) {
  functions <- headed_column(table, "^(cog[0-9]*function|kofam|pfam|prokka.*(?<!acc))$")[genes$rows]
  known <- which(nzchar(functions))
  ids <- spelled_numbers(headed_column(table, "^genecallersid$"))[genes$rows]
  c(
    list(annotation = functions[known[match(seq_along(genes$names), genes$places[known])]]),
    rs_gene_order(genes$places, genomes$places[genes$rows], ids, length(genes$names))
  )
}

has_list_header <- function(table, tips, call) {
  header <- table$header
  sense <- header_sense(header[1:2])
  if (length(header) == 3L) {
    return(is.nan(spelled_numbers(header[[3L]])) || prod(sense) < 0L)
  }
  codes <- match(header, table$texts)
  if (any(header %in% tips) || any(table$codes[, 1L] == codes[[1L]], table$codes[, 2L] == codes[[2L]])) {
    return(FALSE)
  }
  if (is.null(tips) && all(sense == 0L)) {
    stop_coevrs("file", c(
      "It is not clear whether the first line of the list, {examples(header)}, is a header.",
      i = "Give {.arg tree}, or head the columns \"gene\" and \"genome\"."
    ), call)
  }
  TRUE
}
