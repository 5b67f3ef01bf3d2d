# The sequences of a fit: those that are left out, and the numbering of each.

# The rows of `bases` that have any data. The others would go anywhere in the tree, and take the
# support from its true clades.
has_data <- function(bases, call = caller_env()) {
  filled <- unname(rowSums(bases != as.raw(15L)) > 0)
  empty <- rownames(bases)[!filled]
  if (sum(filled) < 4L) {
    stop_coevrs("data", c(
      "{.arg alignment} must have at least 4 sequences with data.",
      x = "Nothing but gaps and unknown bases: {examples(empty)}."
    ), call)
  }
  if (length(empty) > 0L) {
    inform_coevrs("dropped", c(
      i = "Left out {length(empty)} sequence{?s} of nothing but gaps and unknown bases:
           {examples(empty)}."
    ))
  }
  filled
}

# Whether each cell of a checked alignment is a gap. An N is not: it has a place in its sequence.
alignment_gaps <- function(alignment) {
  gaps <- c("-", ".", "~", "?", NA)
  if (inherits(alignment, "phyDat")) {
    is_gap <- attr(alignment, "allLevels") %in% gaps
    index <- attr(alignment, "index") %||%
      rep(seq_along(attr(alignment, "weight")), attr(alignment, "weight"))
    columns <- unlist(index[seq_along(index)])
    return(do.call(rbind, lapply(unclass(alignment), function(x) is_gap[x[columns]])))
  }
  cells <- unclass(alignment)
  cells <- if (is.list(cells)) do.call(rbind, cells) else cells
  is_gap <- if (is.raw(cells)) as.integer(cells) %in% dnabin_codes[gaps] else cells %in% gaps
  matrix(is_gap, nrow(cells))
}

# The cells of `bases` that hold an N, rather than a gap. Few do.
unknown_cells <- function(bases, gaps) {
  which(bases == as.raw(15L) & !gaps)
}

# The rows of a fit's alignment as letters, with "-" for a gap.
sequence_letters <- function(fit) {
  symbols <- strsplit("ACMGRSVTWYHKDB-", "")[[1L]]
  symbols <- if (fit$spec$pair_model == "rna") chartr("T", "U", symbols) else symbols
  cells <- matrix(symbols[as.integer(fit$spec$bases)], length(fit$taxa))
  cells[fit$unknown] <- "N"
  cells
}

# One sequence without its gaps, as its `name`, `letters` and their `columns`. Without a
# `reference`, it is the commonest base of every column.
reference_sequence <- function(fit, reference, call = caller_env()) {
  if (is.null(reference)) {
    counts <- count_bases(fit$spec$bases)
    symbols <- c("N", "A", "C", "G", if (fit$spec$pair_model == "rna") "U" else "T")
    commonest <- symbols[max.col(cbind(0, counts), "first")]
    return(list(name = "consensus", letters = commonest, columns = seq_len(fit$n_sites)))
  }
  if (!rlang::is_string(reference)) {
    stop_argument(reference, "the name of one sequence", "reference", call)
  }
  row <- match_taxa(reference, fit, "reference", call)
  cells <- sequence_letters(fit)[row, ]
  if (is.null(fit[["unknown"]]) && any(cells == "-")) {
    warn_coevrs("reference", "A fit of coevrs 0.3.0 takes each N in {.arg reference} for a gap.")
  }
  list(name = fit$taxa[[row]], letters = cells[cells != "-"], columns = which(cells != "-"))
}

match_taxa <- function(names, fit, arg, call) {
  if (!is.character(names) || length(names) == 0L) {
    stop_argument(names, "the names of sequences", arg, call)
  }
  rows <- match(plain_names(names), fit$taxa)
  if (anyNA(rows)) {
    stop_coevrs("names", c(
      "{.arg {arg}} names what is not among the fit's sequences: {examples(names[is.na(rows)])}.",
      i = "They are {examples(fit$taxa)}."
    ), call)
  }
  unique(rows)
}
