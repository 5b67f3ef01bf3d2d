count_headers <- "^(counts?|n|copies|copynumber|presen(t|ce)|value)$"
# Numbers that describe a hit, or that number the lines.
score_headers <- "evalue|score|ident|cover|length|^(start|end|id|index|row|unnamed0)$"

# The two columns of names of a long list, or NULL if the table is none. A table names each row
# once, and then has numbers. A list repeats its names.
listed_columns <- function(table) {
  if (table$format == "anvio") {
    return(match(c("geneclusterid", "genomename"), plain_header(table$header)))
  }
  headed <- sort(match(c(1L, -1L), header_sense(table$header)))
  pair <- if (length(headed) == 2L) headed else 1:2
  repeats <- function(js) !any(vapply(js, is_distinct, NA, table = table))
  is_list <- function() {
    if (length(headed) == 2L && repeats(pair)) {
      return(repeats(1L) || names_counts(table, count_columns(table, pair)))
    }
    width <- length(table$header)
    width <= 3L && is_text(table, pair[[2L]]) &&
      (width == 2L || repeats(1:2) || length(headed) == 2L)
  }
  if (table$format == "long" || (table$format == "auto" && is_list())) pair
}

is_text <- function(table, j) {
  mean(is.nan(table$numbers[table$codes[, j]])) > 0.5
}

# The columns that could be a list's counts. Flags say which genes are absent, so they are too.
count_columns <- function(table, pair) {
  header <- plain_header(table$header)
  others <- setdiff(seq_along(header), c(pair, if (!nzchar(header[[1L]])) 1L))
  named <- others[grepl(count_headers, header[others])]
  is_amount <- function(j) {
    texts <- table$texts[unique(table$codes[, j])]
    any(nzchar(texts)) && !is_text(table, j) || length(texts) > 1L && all(nchar(texts) <= 1L)
  }
  unscored <- others[!grepl(score_headers, header[others])]
  if (length(named) > 0L) named else Filter(is_amount, unscored)
}

names_counts <- function(table, columns) {
  all(grepl(count_headers, plain_header(table$header[columns])))
}

choose_counts <- function(table, counts, call) {
  pair <- table$listed
  if (identical(counts, NA) || table$format == "anvio") {
    return(NULL)
  }
  if (!is.null(counts)) {
    return(match(check_choice(counts, table$header[-pair], "counts", call), table$header))
  }
  found <- count_columns(table, pair)
  # Numbers that have no telling header are counts only if nothing else follows the names.
  is_alone <- length(table$header) == max(pair) + 1L && all(found > max(pair))
  if (length(found) > 1L || !is_alone && !names_counts(table, found)) {
    stop_coevrs("file", c(
      "It is not clear whether the list has counts: they could be {examples(table$header[found])}.",
      i = "Give their header as {.arg counts}, or {.code counts = NA} to count the lines."
    ), call)
  }
  found
}

# As read_wide().
read_long <- function(table, asked, call) {
  used <- c(table$listed, choose_counts(table, asked$counts, call))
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
    stop_coevrs("names", paste("Line", line, "lacks its gene or its genome."), call)
  }
  table <- table_without(table, rows = unnamed)
  sides <- lapply(used[1:2], as_side, table = table)
  in_tree <- vapply(sides, function(side) sum(plain_names(side$names) %in% asked$tips), 1L)
  sense <- first_clue(is_anvio, asked$sense, diff(in_tree), -diff(header_sense(header[used[1:2]])))
  if (sense == 0L) {
    stop_coevrs("file", c(
      "It is not clear which column of the list names the genomes.",
      i = "Give {.arg tree} or {.arg genes}, or head the columns \"gene\" and \"genome\"."
    ), call)
  }
  genes <- split_genes(sides[[1L + (sense < 0L)]])
  genomes <- sides[[1L + (sense > 0L)]]
  report_lookalikes(genes$names, "gene names")
  report_lookalikes(genomes$names, "genome names")
  amounts <- if (length(used) == 3L) {
    codes <- matrix(table$codes[, used[[3L]]])
    dimnames(codes) <- list(genomes$names[genomes$places], header[[used[[3L]]]])
    numbers <- replace(table$numbers, !nzchar(table$texts), asked$blank %||% NA)
    decode_counts(codes, table$texts, numbers, call)[genes$rows]
  }
  list(
    counts = cross_counts(genomes, genes, amounts, call),
    about = list_annotations(table_columns(table, -used), genes, genomes),
    dropped = c(if (!is_anvio) header[-used], labels)
  )
}

# Without `amounts`, each line counts 1.
cross_counts <- function(genomes, genes, amounts, call) {
  size <- c(length(genomes$names), length(genes$names))
  if (prod(size) > .Machine$integer.max) {
    stop_coevrs("limit", "The list makes a table of more than 2 billion cells.", call)
  }
  if (prod(size) == 0L) {
    stop_coevrs("data", "The list names no gene.", call)
  }
  check_memory(12 * prod(size), "The list's table", "Read a part of it.", call)
  cell <- genomes$places[genes$rows] + (genes$places - 1L) * size[[1L]]
  counts <- array(tabulate(cell, prod(size)), size, list(genomes$names, genes$names))
  if (!is.null(amounts)) {
    counts[counts > 0L] <- rowsum(amounts, cell)
  }
  counts
}

# A column's distinct `names`, and each line's place among them.
as_side <- function(j, table) {
  codes <- unique(table$codes[, j])
  list(names = table$texts[codes], places = match(table$codes[, j], codes))
}

# eggNOG-mapper writes "K00001,K00002", and "-" for none. A column has such lists if one cell is
# plainly no name, as "beta-1,4-xylanase" and "kinase, putative" are. Each of the `places` comes
# from one of the list's `rows`.
split_genes <- function(side) {
  lists <- "^[^\\s,;]+([,;][^\\s,;]+)+$|^[\\w:]+\\d([,;] [\\w:]+\\d)+$"
  several <- grep(lists, side$names, perl = TRUE)
  is_name <- grepl("\\d'?,\\d+'?[-,]|\\bN,N", side$names[several], perl = TRUE)
  several <- if (all(is_name)) integer() else several
  if (length(several) > 0L) {
    inform_coevrs("split", "Splitting lists of genes: {examples(side$names[several], 2L)}.")
  }
  pieces <- replace(as.list(side$names), several, strsplit(side$names[several], "[,;] ?"))
  pieces[side$names == "-"] <- list(character())
  names <- unique(as.character(unlist(pieces)))
  sizes <- lengths(pieces)[side$places]
  starts <- cumsum(c(1L, lengths(pieces)))[side$places]
  list(
    names = names, places = match(unlist(pieces), names)[sequence(sizes, starts)],
    rows = rep(seq_along(sizes), sizes)
  )
}

has_list_header <- function(table, tips, call) {
  header <- table$header
  sense <- header_sense(header[1:2])
  if (length(header) == 3L) {
    return(is.nan(spelled_numbers(header[[3L]])) || prod(sense) < 0L)
  }
  codes <- match(header, table$texts)
  recurs <- any(table$codes[, 1L] == codes[[1L]], table$codes[, 2L] == codes[[2L]])
  if (recurs || any(plain_names(header) %in% tips)) {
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
