# A DNAbin matrix with what is known of its columns: a table of `pairs`, and named lists of columns.
# Its subclass keeps them true when columns are taken out.
with_sites <- function(x, pairs = NULL, charsets = NULL, partition = NULL) {
  filled <- function(sets) if (any(lengths(sets) > 0L)) sets[lengths(sets) > 0L]
  known <- list(pairs = pairs, charsets = filled(charsets), partition = filled(partition))
  class <- c(if (any(lengths(known) > 0L)) "coevrs_alignment", "DNAbin")
  rlang::inject(structure(x, !!!known, class = class))
}

# Gives `part` what `known` says of the `columns` that it was taken from.
with_sites_at <- function(part, known, columns) {
  pairs <- known[["pairs"]]
  if (is.data.frame(pairs)) {
    pairs[c("site1", "site2")] <- lapply(pairs[c("site1", "site2")], match, columns)
    pairs <- pairs[!is.na(pairs$site1 + pairs$site2), , drop = FALSE]
    row.names(pairs) <- NULL
  }
  renumber <- function(sets) lapply(sets, function(set) which(columns %in% set))
  with_sites(part, pairs, renumber(known[["charsets"]]), renumber(known[["partition"]]))
}

#' @export
`[.coevrs_alignment` <- function(x, i, j, drop = FALSE) {
  part <- NextMethod()
  if (!is.matrix(part)) {
    return(part)
  }
  columns <- stats::setNames(seq_len(ncol(x)), colnames(x))
  with_sites_at(part, attributes(x), unname(columns[j]))
}

# A matrix of two columns as a table of distinct pairs, in order.
sorted_pairs <- function(sites) {
  sites <- unique(cbind(pmin(sites[, 1L], sites[, 2L]), pmax(sites[, 1L], sites[, 2L])))
  rows <- order(sites[, 1L], sites[, 2L])
  new_frame(site1 = sites[rows, 1L], site2 = sites[rows, 2L])
}
