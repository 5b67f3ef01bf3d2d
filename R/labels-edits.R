# Functions such as pmin(), and assignments, change labels without a method that could change their
# simulated genes too. So labels remember, as `basis`, the values that those genes were made for.

# Edits of up to this share of the genes are corrections of the data, and leave the null as it is.
most_corrected <- 0.25

# `labels`, with simulated genes that have followed any edit; or without, if they cannot.
follow_edits <- function(labels) {
  basis <- attr(labels, "basis")
  simulated <- attr(labels, "simulated")
  if (length(simulated) == 0L || !identical(dim(basis), dim(labels)) || is.character(labels)) {
    return(labels)
  }
  values <- label_values(labels)
  changed <- values != basis
  if (!any(changed, na.rm = TRUE)) {
    return(labels)
  }
  recode <- recoding(basis, values) %||% recoding_by_row(basis, values)
  if (!is.null(recode)) {
    simulated <- lapply(simulated, recode)
  } else if (mean(colSums(changed, na.rm = TRUE) > 0L) > most_corrected || is.logical(basis)) {
    inform_dropped_null()
    simulated <- list()
  }
  with_values(labels, values, simulated)
}

inform_dropped_null <- function() {
  inform_coevrs("dropped", "Leaving out the simulated genes, which cannot follow how the labels were
                            changed. The search needs them to tell weak modules from chance.")
}

# The function that turned `old` into `new`, if equal labels stayed equal; otherwise NULL. Among
# continuous labels that is no test, so there the order must be kept or reversed.
recoding <- function(old, new) {
  known <- is.finite(old) & is.finite(new)
  from <- as.double(old[known])
  to <- as.double(new[known])
  if (any(to != to[match(from, from)])) {
    return(NULL)
  }
  if (identical(from, to)) {
    return(identity)
  }
  first <- !duplicated(from)
  in_order <- to[first][order(from[first])]
  if (sum(first) > 32L && is.unsorted(in_order) && is.unsorted(-in_order)) {
    return(NULL)
  }
  if (sum(first) == 1L) {
    return(function(x) replace(x, TRUE, to[[1L]]))
  }
  # A label that only simulated genes have takes after the next lower one, to stay in the code.
  step <- stats::approxfun(from[first], to[first], "constant", rule = 2L)
  function(x) replace(x, TRUE, step(x))
}

recoding_by_row <- function(old, new) {
  rows <- lapply(seq_len(nrow(old)), function(row) recoding(old[row, ], new[row, ]))
  if (!any(vapply(rows, is.null, NA))) {
    function(x) do.call(rbind, lapply(seq_along(rows), function(row) rows[[row]](x[row, ])))
  }
}

#' @export
cbind.coevrs_labels <- function(...) {
  parts <- list(...)
  # As in base R, a bare vector's column is named after its variable.
  written <- as.list(substitute(list(...)))[-1L]
  is_bare <- vapply(written, is.symbol, NA) & !nzchar(rlang::names2(parts))
  names(parts) <- replace(rlang::names2(parts), is_bare, as.character(written[is_bare]))
  parts <- Filter(Negate(is.null), parts)
  is_labels <- vapply(parts, inherits, NA, "coevrs_labels")
  if (!all(is_labels)) {
    parts[is_labels] <- lapply(parts[is_labels], label_values)
    return(do.call(cbind, parts))
  }
  call <- environment()
  tree <- attr(parts[[1L]], "tree")
  parts <- lapply(unname(parts), function(part) {
    is_alike <- identical(attr(part, "tree"), tree)
    if (is_alike) follow_edits(part) else check_labels(part, tree, "labels", call)
  })
  of_parts <- function(name) lapply(parts, attr, name)
  if (length(unique(vapply(parts, nrow, 1L))) > 1L) {
    stop_coevrs("data", "Labels on branches cannot be joined to labels on nodes.", call)
  }
  copies <- of_parts("simulated")
  if (any(lengths(copies) == 0L) && any(lengths(copies) > 0L)) {
    inform_dropped_null()
  }
  values <- do.call(cbind, lapply(parts, label_values))
  weights <- of_parts("weights")
  new_labels(
    values, tree, colnames(values),
    lapply(seq_len(min(lengths(copies))), function(i) do.call(cbind, lapply(copies, `[[`, i))),
    any(unlist(of_parts("unrooted"))), do.call(rbind, of_parts("dropped")),
    weights = if (all(lengths(weights) > 0L)) Reduce(`+`, weights) / length(weights),
    measure = if (length(unique(of_parts("measure"))) == 1L) attr(parts[[1L]], "measure"),
    misfits = unique(do.call(rbind, of_parts("misfits")))
  )
}
