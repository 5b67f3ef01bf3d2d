# The parts of an alignment, each of which has a site model of its own.

# Returns `of`, the part of each column; `names`, which is NULL for one part; `codon`, each column's
# place in its codon, where known; and `notes`, for the user, on what was chosen for them.
resolve_partition <- function(partition, alignment, bases, call = caller_env()) {
  n_sites <- ncol(bases)
  codon <- NA
  notes <- NULL
  if (identical(partition, "none")) {
    part <- factor(character(n_sites))
  } else if (identical(partition, "codon")) {
    codon <- rep_len(1:3, n_sites)
    part <- factor(paste0("codon", codon))
  } else {
    part <- membership(given_sets(partition, alignment, n_sites, call), n_sites)
    codon <- match(rs_rj_codons(t(count_bases(bases))), 1:3)
    is_mixed <- mixes_codons(part, codon)
    if (is.null(partition)) {
      notes <- c(if (nlevels(part) > 1L) "file", if (any(is_mixed)) "codon")
      part <- by_codon(part, replace(codon, !is_mixed, NA))
    } else if (any(is_mixed)) {
      notes <- "mixed"
    }
  }
  list(
    of = as.integer(part), names = if (nlevels(part) > 1L) make.unique(levels(part)),
    codon = if (!all(is.na(codon))) codon, notes = notes
  )
}

given_sets <- function(partition, alignment, n_sites, call) {
  if (!is.null(partition)) {
    return(check_partition(partition, n_sites, call))
  }
  sets <- attr(alignment, "partition") %||% attr(alignment, "charsets") %||% list()
  check_column_sets(sets, n_sites, "attr(, \"charsets\")", call)
}

check_column_sets <- function(sets, n_sites, arg, call) {
  are_columns <- function(x) is.numeric(x) && all(x %in% seq_len(n_sites))
  ok <- is.list(sets) && (length(sets) == 0L || rlang::is_dictionaryish(sets))
  if (!ok || !all(vapply(sets, are_columns, NA))) {
    what <- paste("\"codon\", \"none\", or a named list of columns from 1 to", n_sites)
    stop_argument(sets, what, arg, call)
  }
  lapply(sets, unique)
}

check_partition <- function(partition, n_sites, call) {
  partition <- check_column_sets(partition, n_sites, "partition", call)
  columns <- unlist(partition, use.names = FALSE)
  if (anyDuplicated(columns)) {
    stop_coevrs("argument", c(
      "A column can be in only one part.",
      x = "{.arg partition} repeats {examples(unique(columns[duplicated(columns)]))}."
    ), call)
  }
  partition
}

# A factor that joins the columns that are in just the same sets, such as one gene's third
# positions. It is named by those of the sets that hold no other of them, or else "other".
membership <- function(sets, n_sites) {
  holds <- matrix(vapply(sets, `%in%`, logical(n_sites), x = seq_len(n_sites)), n_sites)
  within <- crossprod(holds) == lengths(sets)
  # Of equal sets, the first gives the name.
  within <- within & (!t(within) | upper.tri(within))
  named <- holds & !(holds %*% within)
  label <- apply(named, 1L, function(is_named) paste(names(sets)[is_named], collapse = "+"))
  label[!nzchar(label)] <- make.unique(c(names(sets), "other"))[[length(sets) + 1L]]
  factor(label, unique(label[order(max.col(cbind(named, TRUE), "first"))]))
}

by_codon <- function(part, codon) {
  label <- paste0(if (nlevels(part) > 1L) paste0(part, "_"), "codon", codon)
  label[is.na(codon)] <- as.character(part[is.na(codon)])
  factor(label, unique(label[order(part, codon)]))
}

# For each column, whether its part holds all three positions, of five codons or more.
mixes_codons <- function(part, codon) {
  unname(apply(table(part, factor(codon, 1:3)), 1L, min) >= 5L)[part]
}

mention_partition <- function(parts) {
  if (identical(parts$notes, "mixed")) {
    warn_coevrs("partition", c(
      "A part of {.arg partition} mixes codon positions, which would pass for pairs.",
      i = "Give each position a part, or leave {.arg partition} out to have them found."
    ))
  } else if (length(parts$notes) > 0L) {
    inform_coevrs("partition", c(
      i = if ("file" %in% parts$notes) "The alignment's file divides it into parts.",
      i = if ("codon" %in% parts$notes) "Every third column is alike, as in a coding gene.",
      i = "Each of {length(parts$names)} parts gets a site model of its own:
           {examples(parts$names, 6L)}. {.code partition = \"none\"} gives all sites one."
    ))
  }
}
