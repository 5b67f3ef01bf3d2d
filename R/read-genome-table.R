# Facts about genomes, as a data frame with a row for each of `genomes`, which are its row names.
# `x` is a file, a vector named by genome, or a table with genomes as row names or in any column.
genome_table <- function(x, genomes, arg, call) {
  table <- as_genome_frame(x, arg, call)
  keys <- lapply(c(table, list(attr(table, "row.names"))), function(column) {
    plain_names(check_gene_names(column, arg, call))
  })
  # Rows that R has merely numbered are not the genomes 1, 2, ...
  numbered <- .row_names_info(table) < 0L
  matches <- vapply(keys, function(names) sum(genomes %in% names), 0L)
  key <- which.max(matches[seq_len(length(keys) - numbered)])
  if (matches[[key]] == 0L && is.character(attr(table, "row.names"))) {
    key <- length(keys)
  }
  names <- keys[[key]]
  only_data <- setdiff(names, genomes)
  only_tree <- setdiff(genomes, names)
  if (matches[[key]] < max(1, min(length(names), length(genomes)) / 2)) {
    stop_coevrs("names", c(
      "Only {matches[[key]]} of the genomes {?is/are} named in {.arg {arg}}.",
      x = "It has {examples(only_data, 3L)}, and the tree has {examples(only_tree, 3L)}.",
      i = mismatch_cause(only_data, only_tree)
    ), call)
  }
  check_unique_names(names[names %in% genomes], paste("genomes of", arg), call)
  if (length(only_tree) > 0L) {
    inform_coevrs("dropped", "{.arg {arg}} has no row for {examples(only_tree, 3L)}.")
  }
  facts <- lapply(as.list(table)[-key], `[`, match(genomes, names))
  structure(
    if (is.null(attr(table, "lines"))) facts else lapply(facts, typed_column),
    row.names = genomes, class = "data.frame"
  )
}

typed_column <- function(text) {
  numbers <- spelled_numbers(replace(text, is.na(text), ""))
  if (any(is.nan(numbers))) replace(text, is.na(numbers) & !is.nan(numbers), NA) else numbers
}

as_genome_frame <- function(x, arg, call) {
  if (rlang::is_string(x) && is.null(names(x))) {
    return(read_frame(x, call))
  }
  if (is.atomic(x) && length(dim(x)) < 2L && !is.null(names(x))) {
    return(rlang::set_names(list2DF(list(names(x), unname(c(x)))), c("genome", arg)))
  }
  table <- if (is.data.frame(x) || is.matrix(x)) as.data.frame(x)
  if (length(table) == 0L || !all(vapply(table, function(x) is.atomic(x) && is.null(dim(x)), NA))) {
    stop_argument(x, "a data frame with a row for each genome, a named vector or a file", arg, call)
  }
  table
}
