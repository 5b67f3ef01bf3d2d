# A factor takes a column for each level but the first.
max_covariates <- 20L

# Traits or covariates, as a named list of numbers and factors in the order of `genomes`.
genome_variables <- function(x, genomes, arg, call) {
  table <- genome_table(x, genomes, arg, call)
  if (length(table) == 0L) {
    stop_coevrs("data", "{.arg {arg}} has no column besides the genomes' names.", call)
  }
  names <- check_unique_names(names(table), paste("columns of", arg), call)
  variables <- Map(as_variable, rlang::set_names(table, names), names, list(genomes), list(call))
  n_values <- vapply(variables, function(values) length(unique(values[!is.na(values)])), 0L)
  if (any(n_values < 2L)) {
    stop_coevrs("data", c(
      "Some {.arg {arg}} are constant: {examples(names[n_values < 2L])}.",
      i = "Each needs two or more values among the genomes of the tree."
    ), call)
  }
  is_name <- vapply(variables, nlevels, 0L) > max(10, length(genomes) / 2)
  if (any(is_name)) {
    stop_coevrs("data", c(
      "Some {.arg {arg}} have a category for nearly every genome: {examples(names[is_name])}.",
      i = "Leave out names and notes, or merge the categories."
    ), call)
  }
  variables
}

as_variable <- function(values, name, genomes, call) {
  if (is.logical(values) || (is.factor(values) && !holds_measurements(values))) {
    return(factor(values, setdiff(levels(factor(values)), "")))
  }
  if (is.character(values) || is.factor(values)) {
    text <- trimws(values)
    # Scoary's files mark what is unknown so.
    text[text %in% c(NA, ".", if (!"+" %in% text) "-")] <- ""
    values <- spelled_numbers(text)
    is_word <- is.nan(values)
    is_number <- !is.na(values)
    if (any(is_word) && length(unique(values[is_number])) <= length(unique(text[is_word]))) {
      levels <- unique(text[is_word | is_number])
      return(factor(text, levels[order_names(levels)]))
    }
    if (any(is_word)) {
      stop_coevrs("data", c(
        "{examples(name)} holds numbers, but also text: {examples(unique(text[is_word]), 3L)}.",
        x = "See {examples(genomes[is_word], 3L)}.",
        i = "Replace the text by a number or NA. If these are categories, use {.fn factor}."
      ), call)
    }
  }
  values <- as.double(values)
  if (any(is.infinite(values))) {
    stop_coevrs(
      "data", "{examples(name)} is infinite for {examples(genomes[is.infinite(values)], 3L)}.", call
    )
  }
  values
}

# Whether a factor has many levels that are numbers and seldom recur, as read.csv() can make them.
holds_measurements <- function(values) {
  counts <- tabulate(values, nlevels(values))[!is.na(spelled_numbers(levels(values)))]
  sum(counts %in% 1:2) > max(10, length(counts) / 2)
}

# A standardised column for each number, and for each level of a factor but the first.
covariate_matrix <- function(covariates, genomes, call) {
  if (is.null(covariates)) {
    return(matrix(0, length(genomes), 0L))
  }
  columns <- genome_variables(covariates, genomes, "covariates", call)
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
    owners <- owners[c(which(abs(qr.coef(parts, complete[, extra])[-1L]) > 0.01), extra - 1L)]
    stop_coevrs("data", c(
      "Some {.arg covariates} are collinear: {examples(unique(owners))}.",
      i = "One of them follows from the rest. Leave it out."
    ), call)
  }
  structure(numbers[, , drop = FALSE], dimnames = list(genomes, make.unique(owners)))
}
