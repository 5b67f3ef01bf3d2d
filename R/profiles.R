# Any table of genomes by genes as an integer matrix of counts, with unique names on both sides.
# It keeps its gene_annotations(). Unless only `presence` matters, a count may be of any size.
check_profiles <- function(profiles, arg = caller_arg(profiles), call = caller_env(),
                           presence = TRUE) {
  force(arg)
  annotations <- attr(profiles, "genes")
  if (is.data.frame(profiles)) {
    profiles <- frame_as_matrix(profiles, arg, call)
  } else if (isS4(profiles) && inherits(profiles, "Matrix")) {
    profiles <- as.matrix(profiles)
  } else if (is.atomic(profiles) && is.null(dim(profiles)) && !is.null(names(profiles))) {
    profiles <- as.matrix(profiles)
  }
  types <- c("logical", "integer", "double", "character")
  if (!is.matrix(profiles) || !typeof(profiles) %in% types) {
    what <- "a matrix or data frame of genomes by genes, as read_profiles() returns"
    stop_argument(profiles, what, arg, call)
  }
  if (length(profiles) == 0L) {
    stop_coevrs("data", "{.arg {arg}} has no genes or no genomes.", call)
  }
  if (is.null(rownames(profiles))) {
    stop_coevrs("names", "{.arg {arg}} needs the genomes' names as its row names.", call)
  }
  if (is.null(colnames(profiles))) {
    colnames(profiles) <- paste0("gene", seq_len(ncol(profiles)))
  }
  genomes <- check_unique_names(plain_names(rownames(profiles)), "genome names", call)
  if (!identical(genomes, rownames(profiles))) {
    rownames(profiles) <- genomes
  }
  check_unique_names(colnames(profiles), "gene names", call)
  if (!is.integer(profiles) || min(profiles, 0L, na.rm = TRUE) < 0L) {
    values <- unique(as.vector(profiles))
    codes <- array(match(profiles, values), dim(profiles), dimnames(profiles))
    refuse_measurements(colnames(codes)[fractional_columns(codes, spelled_numbers(values))], call)
    profiles <- decode_counts(codes, values, call = call)
  }
  if (presence) {
    refuse_measurements(outsize_columns(profiles), call)
  }
  with_annotations(unclass(profiles), annotations)
}

measurement_words <- "Some columns are measurements, not counts of a gene: {examples(measured)}."
traits_hint <- "To test genes against a measurement or a category, use {.fn ccm_traits}."

refuse_measurements <- function(measured, call) {
  if (length(measured) > 0L) {
    stop_coevrs("data", c(measurement_words, i = traits_hint), call)
  }
}

# Which columns of `codes` stand mostly for fractions, if all others are whole, and are no fewer.
fractional_columns <- function(codes, numbers) {
  is_fraction <- numbers != round(numbers)
  if (!any(is_fraction, na.rm = TRUE)) {
    return(NULL)
  }
  shares <- colMeans(array(is_fraction[codes], dim(codes)), na.rm = TRUE)
  found <- which(shares > 0)
  if (all(shares[found] > 0.5) && length(found) <= ncol(codes) / 2) found
}

# The names of columns, such as a genome's size, that always dwarf every gene that is ever absent.
outsize_columns <- function(counts) {
  if (max(counts, 0L, na.rm = TRUE) <= 100L) {
    return(character())
  }
  counts <- unclass(counts)
  has_zero <- colSums(counts == 0L, na.rm = TRUE) > 0L
  least <- 10 * max(counts[, has_zero], 10L, na.rm = TRUE)
  others <- counts[, !has_zero, drop = FALSE]
  names(which(colMeans(others > least, na.rm = TRUE) == 1 & any(has_zero)))
}

# A data frame's genomes are named by its row names, or else by a first column of text.
frame_as_matrix <- function(frame, arg, call) {
  genomes <- if (is.character(attr(frame, "row.names"))) row.names(frame)
  columns <- lapply(frame, function(column) if (is.factor(column)) as.character(column) else column)
  if (!all(vapply(columns, function(column) is.atomic(column) && is.null(dim(column)), NA))) {
    stop_coevrs("data", "Each column of {.arg {arg}} must be a plain vector.", call)
  }
  if (length(columns) > 0L && is.character(columns[[1L]]) &&
        (is.null(genomes) || identical(genomes, columns[[1L]]))) {
    genomes <- columns[[1L]]
    columns <- columns[-1L]
  }
  values <- unlist(columns, use.names = FALSE) %||% integer()
  matrix(values, nrow(frame), length(columns), dimnames = list(genomes, names(columns)))
}

# The numbers that `values` spell: NA where unknown, NaN where they are no number.
spelled_numbers <- function(values) {
  if (!is.character(values)) {
    return(replace(as.double(values), is.na(values), NA))
  }
  # A table of locus tags has millions of distinct texts, so each gets one look.
  number <- "[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?"
  pattern <- paste0("^\\s*(", number, "|[a-z#/?]{0,7})\\s*$")
  plausible <- which(is.na(values) | grepl(pattern, values, ignore.case = TRUE, perl = TRUE))
  words <- tolower(trimws(values[plausible]))
  numbers <- rep(NaN, length(words))
  is_number <- grepl("[0-9]", words, perl = TRUE)
  numbers[is_number] <- as.double(chartr(",", ".", words[is_number]))
  numbers[words %in% c("true", "yes", "present")] <- 1
  numbers[words %in% c("false", "no", "absent")] <- 0
  numbers[words %in% c(NA, "", "na", "n/a", "#n/a", "nan", "null", "?")] <- NA
  replace(rep(NaN, length(values)), plausible, numbers)
}

# The counts of a named matrix of `codes`, which are places in `values`.
decode_counts <- function(codes, values, numbers = spelled_numbers(values), call = caller_env()) {
  used <- tabulate(codes, length(values)) > 0L
  faults <- list(
    "text where counts should be" = is.nan(numbers),
    "negative counts (absence is 0, and an unknown state is NA)" = numbers < 0,
    "counts too large to be true" = numbers > .Machine$integer.max,
    "counts that could be thousands or fractions (write them without a separator)" =
      could_be_thousands(values, used)
  )
  for (fault in names(faults)) {
    faulty <- which(used & faults[[fault]])
    if (length(faulty) > 0L) {
      stop_coevrs("data", c(
        "The table has {fault}: {examples(values[faulty])}.",
        x = "The first is at {first_cell(codes, faulty)}.",
        i = if (fault %in% names(faults)[1:3]) traits_hint
      ), call)
    }
  }
  fractions <- which(used & numbers != round(numbers))
  if (length(fractions) > 0L) {
    inform_coevrs("fractions", "Rounding up counts that are not whole, so that any amount above 0
                                is presence: {examples(values[fractions], 3L)}.")
  }
  counts <- as.integer(ceiling(replace(numbers, !used, NA)))[codes]
  attributes(counts) <- attributes(codes)
  counts
}

# Whether each value is like 1,200 or 1.200, while no other shows that its mark is a decimal one.
could_be_thousands <- function(values, used) {
  if (!is.character(values)) {
    return(FALSE)
  }
  grouped <- grepl("^[1-9][0-9]{0,2}[.,][0-9]{3}$", values, perl = TRUE)
  for (mark in unique(gsub("[0-9]", "", values[grouped]))) {
    marked <- grepl(mark, values, fixed = TRUE)
    grouped[marked] <- grouped[marked] & all(grouped[marked & used])
  }
  grouped
}

first_cell <- function(codes, wanted) {
  at <- arrayInd(which.max(codes %in% wanted), dim(codes))
  paste0(
    "row ", examples(rownames(codes)[at[[1L]]]), ", column ", examples(colnames(codes)[at[[2L]]])
  )
}
