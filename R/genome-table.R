# Traits or covariates as users give them: a data frame, matrix, named vector or file. Returns the
# `genomes` that it names, and `columns`: a named list of numbers and factors.
genome_table <- function(x, genomes, arg, call) {
  if (rlang::is_string(x) && is.null(names(x))) {
    x <- read_frame(x, call)
    names(x)[[1L]] <- "(names)"
  } else if (is.atomic(x) && length(dim(x)) < 2L && !is.null(names(x))) {
    x <- rlang::set_names(new_frame(names(x), unname(x[TRUE, drop = TRUE])), c("(names)", sub("s$", "", arg)))
  } else if (is.matrix(x)) {
    x <- cbind(`(names)` = rownames(x), as.data.frame(x))
  } else if (!is.data.frame(x)) {
    stop_argument(x, "a data frame, a named vector or the path of a file", arg, call)
  }
  columns <- as.list(x)
  keys <- c(columns, if (.row_names_info(x) > 0L) list(row.names(x)))
  found <- vapply(keys, function(key) sum(genomes %in% plain_names(id_text(key))), 0L)
  key <- if (max(0L, found) > 0L) which.max(found) else if (length(keys) > length(columns)) {
    length(keys)
  } else {
    Position(function(key) is.character(key) || is.factor(key), keys, nomatch = 0L)
  }
  if (key == 0L) {
    stop_coevrs("names", "{.arg {arg}} needs the genomes' names, in a column or as row names.", call)
  }
  named <- check_unique_names(plain_names(id_text(keys[[key]])), paste("genomes of", arg), call)
  columns <- columns[seq_along(columns) != key & names(columns) != "(names)"]
  if (length(columns) == 0L) {
    stop_coevrs("data", "{.arg {arg}} has no column besides the genomes' names.", call)
  }
  names(columns) <- check_unique_names(names(columns), paste("columns of", arg), call)
  typed <- function(name) typed_column(columns[[name]], name, named, call)
  list(genomes = named, columns = lapply(rlang::set_names(names(columns)), typed))
}

id_text <- function(key) {
  if (is.numeric(key)) sprintf("%.15g", key) else if (is.atomic(key)) as.character(key) else ""
}

# Numbers as doubles, and anything else as a factor, whose last level of two is "yes".
typed_column <- function(column, name, genomes, call) {
  refuse <- function(...) stop_coevrs("data", c(...), call, caller_env())
  if (!is.atomic(column) || !is.null(dim(column)) || is.complex(column) || is.raw(column)) {
    refuse("{examples(name)} must hold numbers, logical values, text or a factor.")
  }
  if (is.factor(column) || is.logical(column)) {
    return(factor(column))
  }
  if (is.character(column)) {
    text <- trimws(column)
    column <- replace(spelled_numbers(text), is.na(text), NA)
    words <- which(is.nan(column))
    if (length(unique(column[!is.na(column)])) <= length(unique(text[words]))) {
      text[is.na(column) & !is.nan(column)] <- NA
      return(factor(text, unique(text)[order_names(unique(text))]))
    }
    if (length(words) > 0L) {
      refuse(
        "{examples(name)} holds numbers, but also text: {examples(unique(text[words]), 3L)}.",
        x = "See {examples(genomes[words], 3L)}.",
        i = "Replace the text by a number or NA. If these are categories, use {.fn factor}."
      )
    }
  }
  if (any(is.infinite(column))) {
    refuse("{examples(name)} is infinite for {examples(genomes[is.infinite(column)], 3L)}.")
  }
  as.double(column)
}

# The columns of a genome_table() in the order of `genomes`, with NA for those that it lacks.
matched_columns <- function(table, genomes, arg, call) {
  only_data <- setdiff(table$genomes, genomes)
  only_tree <- setdiff(genomes, table$genomes)
  both <- intersect(genomes, table$genomes)
  if (length(both) < max(3, min(length(genomes), length(table$genomes)) / 2)) {
    stop_coevrs("names", c(
      "Only {length(both)} genome name{?s} in {.arg {arg}} {?is/are} in the tree.",
      unmatched_bullets(only_data, only_tree, arg, "x", both)
    ), call)
  }
  if (length(only_data) + length(only_tree) > 0L) {
    inform_coevrs("dropped", c(
      "{.arg {arg}} has values for {big_number(length(both))} genomes of the tree.",
      unmatched_bullets(only_data, only_tree, arg, "*", both)
    ))
  }
  rows <- match(genomes, table$genomes)
  columns <- lapply(table$columns, function(column) column[rows, drop = TRUE])
  n_values <- vapply(columns, function(column) length(unique(column[!is.na(column)])), 0L)
  if (any(n_values < 2L)) {
    stop_coevrs("data", c(
      "Some {.arg {arg}} are constant: {examples(names(columns)[n_values < 2L])}.",
      i = "Each needs two or more values among the genomes of the tree."
    ), call)
  }
  is_name <- vapply(columns, nlevels, 0L) > max(10, length(both) / 2)
  if (any(is_name)) {
    stop_coevrs("data", c(
      "Some {.arg {arg}} have a category for nearly every genome:
       {examples(names(columns)[is_name])}.",
      i = "Leave out names and notes, or merge the categories."
    ), call)
  }
  columns
}

# A standardised column for each number, and for each level of a factor but the first.
covariate_matrix <- function(covariates, genomes, call) {
  if (is.null(covariates)) {
    return(matrix(0, length(genomes), 0L))
  }
  table <- genome_table(covariates, genomes, "covariates", call)
  columns <- matched_columns(table, genomes, "covariates", call)
  coded <- lapply(columns[order_names(names(columns))], function(column) {
    if (is.factor(column)) outer(as.integer(column), 2:nlevels(column), `==`) else cbind(column)
  })
  numbers <- scale(do.call(cbind, coded))
  owners <- rep(names(coded), vapply(coded, ncol, 0L))
  if (length(owners) > max_covariates) {
    stop_coevrs("limit", c(
      "{.arg covariates} come to {length(owners)} columns, and the limit is {max_covariates}.",
      i = "A factor takes one for each level but the first."
    ), call)
  }
  complete <- cbind(1, numbers)[stats::complete.cases(numbers), , drop = FALSE]
  if (nrow(complete) <= ncol(complete) + 1L) {
    stop_coevrs("data", "Only {nrow(complete)} genome{?s} ha{?s/ve} all {.arg covariates}.", call)
  }
  parts <- qr(complete, tol = 1e-3)
  if (parts$rank < ncol(complete)) {
    extra <- parts$pivot[[parts$rank + 1L]]
    others <- which(abs(qr.coef(parts, complete[, extra])[-1L]) > 0.01)
    stop_coevrs("data", c(
      "Some {.arg covariates} are collinear: {examples(unique(owners[c(others, extra - 1L)]))}.",
      i = "One of them follows from the rest. Leave it out."
    ), call)
  }
  matrix(numbers, length(genomes), dimnames = list(genomes, owners))
}

max_covariates <- 20L
