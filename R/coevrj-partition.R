# The parts of an alignment, each of which has a site model of its own.

# Returns `of`, the part of each column; `names`, which is NULL for one part; `codon`, each column's
# place in its codon, where known; and `notes`, for the user, on what was chosen for them.
resolve_partition <- function(partition, alignment, bases, call = caller_env()) {
  n_sites <- ncol(bases)
  codon <- rep(NA_integer_, n_sites)
  notes <- NULL
  if (identical(partition, "none")) {
    part <- factor(character(n_sites))
  } else if (identical(partition, "codon")) {
    codon <- rep_len(1:3, n_sites)
    part <- factor(paste0("codon", codon))
  } else if (!is.null(partition)) {
    part <- membership(check_partition(partition, n_sites, call = call), n_sites)
  } else {
    sets <- attr(alignment, "partition") %||% attr(alignment, "charsets") %||% list()
    sets <- check_column_sets(sets, n_sites, "attr(, \"charsets\")", call)
    part <- membership(sets, n_sites)
    for (columns in split(seq_len(n_sites), part)) {
      codon[columns] <- codon_places(bases[, columns, drop = FALSE])
    }
    notes <- c(if (nlevels(part) > 1L) "file", if (!all(is.na(codon))) "codon")
    part <- by_codon(part, codon)
  }
  list(
    of = as.integer(part), names = if (nlevels(part) > 1L) make.unique(levels(part)),
    codon = if (!all(is.na(codon))) codon, notes = notes
  )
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

# The chance that columns without a period of three are taken for codons.
codon_test_level <- 1e-4

# Each column's place in its codon if every third column is alike, in how much it varies or in its
# bases, and otherwise NA. The test is Pillai's. The third place is the one that varies most.
codon_places <- function(bases) {
  counts <- count_bases(bases)
  filled <- rowSums(counts) > 0
  is_full <- function(place) min(tabulate(place[filled], 3L)) >= 5L
  frames <- Filter(is_full, list(rep_len(1:3, ncol(bases)), followed_frame(bases)))
  if (length(frames) == 0L) {
    return(NA_integer_)
  }
  shares <- proportions(counts[filled, ], 1L)
  diversity <- rank(1 - rowSums(shares^2))
  traits <- qr(cbind(1, diversity, shares[, -1L]))
  statistics <- vapply(frames, function(place) {
    sum(filled) * sum(qr.fitted(traits, stats::poly(place[filled], 2L))^2)
  }, 0)
  if (stats::pchisq(max(statistics), 8L, lower.tail = FALSE) > codon_test_level) {
    return(NA_integer_)
  }
  place <- frames[[which.max(statistics)]]
  # Codons start at the first column, unless that is clearly wrong.
  doubt <- 2 * stats::sd(diversity) * sqrt(6 / sum(filled))
  third <- which.max(rev(tapply(diversity, place[filled], mean) + c(0, 0, doubt)))
  (place + unname(third) - 2L) %% 3L + 1L
}

# Counts the columns in threes as most of their sequences do, so that a stray base in one sequence
# does not shift the frame of all that follows.
followed_frame <- function(bases) {
  expected <- integer(nrow(bases))
  place <- integer(ncol(bases))
  following <- 1L
  for (column in seq_along(place)) {
    present <- bases[, column] != as.raw(15L)
    place[[column]] <- which.max(tabulate(expected[present], 3L) + (1:3 == following) / 2)
    following <- place[[column]] %% 3L + 1L
    expected[present] <- following
  }
  place
}

mention_partition <- function(parts) {
  if (length(parts$notes) > 0L) {
    inform_coevrs("partition", c(
      i = if ("file" %in% parts$notes) "The alignment's file divides it into parts.",
      i = if ("codon" %in% parts$notes) "Every third column is alike, as in a coding gene.",
      i = "Each of {length(parts$names)} parts gets a site model of its own:
           {examples(parts$names, 6L)}. {.code partition = \"none\"} gives all sites one."
    ))
  }
}
