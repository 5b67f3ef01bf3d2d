labels_version <- 1L

#' Labels on a tree
#'
#' A label is one number for one gene on one branch (or node): a change in copy number, a relative
#' rate, dN/dS. The `labels_from_*()` functions and the readers return a matrix of class
#' `coevrs_labels`, with a column for each gene. It remembers its branches by the tips below them,
#' so it stays right when the tree is reordered or ladderized. `as_labels()` gives your own matrix
#' the same memory.
#'
#' Selecting genes, as in `labels[, 1:100]`, keeps the class; selecting rows gives a plain matrix.
#' `cbind()` joins the genes of several such matrices, branch by branch.
#' A branch is named after its tip, or as `"a..b"` when it leads to the last common ancestor of the
#' tips a and b.
#'
#' @param x A numeric or logical matrix, or a data frame, with a column for each gene. It has a row
#'   for each row of `tree$edge`, or a row for each node, in ape's numbering with the tips first.
#'   Rows that are named as in a `coevrs_labels` matrix may come in any order. `NA` is a missing
#'   label.
#' @param tree A tree of class `phylo`. It needs no branch lengths.
#' @return A numeric matrix of class `coevrs_labels`, with these attributes:
#' * `tree`;
#' * `weights`, for rates from gene trees: how much each branch can show, between 0 and 1;
#' * `measure`, the default of [local_search()], if the source of the labels suggests one;
#' * `misfits`, each `genome` that does not fit the tree, with its `changes` and those `expected`;
#' * `dropped`, a data frame with the `name` of whatever was left out, and the `reason`;
#' * `simulated`, a list of matrices like it of genes that evolve independently, if the labels come
#'   from a model that can draw them. [local_search()] uses them as its null. They follow
#'   arithmetic, a choice of genes, `cbind()` of labels that all have them, and recodings
#'   such as `pmin()` or `x[x > 1] <- 1`. `apply()` returns a plain matrix, without them.
#' @seealso [labels_rank()] for transformations.
#' @examples
#' tree <- ape::read.tree(text = "((a,b),(c,d));")
#' as_labels(matrix(1:12, nrow = 6), tree)
#' @export
as_labels <- function(x, tree) {
  check_labels(x, check_tree(tree, lengths = FALSE))
}

# `unrooted` says that the root's two branches are one observation.
new_labels <- function(values, tree, genes, simulated = list(), unrooted = FALSE, dropped = NULL,
                       weights = NULL, measure = NULL, misfits = NULL) {
  nodes <- if (nrow(values) == nrow(tree$edge)) tree$edge[, 2L] else seq_len(nrow(values))
  dimnames(values) <- list(clade_names(tree)[nodes], genes)
  structure(
    values,
    tree = tree, simulated = simulated, basis = basis_of(values, simulated), unrooted = unrooted,
    dropped = dropped %||% left_out(character(), character()), weights = weights, measure = measure,
    misfits = misfits, version = labels_version, class = c("coevrs_labels", "matrix", "array")
  )
}

# What follow_edits() compares the labels with.
basis_of <- function(values, simulated) {
  if (length(simulated) > 0L) matrix(values, nrow(values))
}

left_out <- function(names, reason) {
  data.frame(name = as.character(names), reason = rep_len(reason, length(names)))
}

# Counts the `names` in a message, and returns them as rows of the attribute `dropped`.
report_left_out <- function(names, reason) {
  if (length(names) > 0L) {
    inform_coevrs("dropped", "Found {big_number(length(names))} with {reason}:
                              {examples(names, 3L)}.")
  }
  left_out(names, reason)
}

label_values <- function(labels) {
  attributes(labels) <- list(dim = dim(labels), dimnames = dimnames(labels))
  labels
}

# Applies `transform` to the matrix, and to each simulated one.
map_labels <- function(labels, transform) {
  labels <- follow_edits(labels)
  values <- transform(label_values(labels))
  simulated <- lapply(attr(labels, "simulated"), function(copy) {
    unname(transform(structure(copy, dimnames = dimnames(labels))))
  })
  with_values(labels, values, simulated)
}

# Whether `b` is labels with the same cells as `a`, real and simulated.
are_paired <- function(a, b) {
  inherits(b, "coevrs_labels") && identical(dimnames(a), dimnames(b)) &&
    length(attr(a, "simulated")) == length(attr(b, "simulated"))
}

# Applies `combine` to the two matrices, and to each pair of simulated ones.
map_paired <- function(a, b, combine) {
  copies <- lapply(list(a, b), function(labels) attr(follow_edits(labels), "simulated"))
  simulated <- if (all(lengths(copies) > 0L)) Map(combine, copies[[1L]], copies[[2L]]) else list()
  with_values(a, combine(label_values(a), label_values(b)), simulated)
}

with_values <- function(labels, values, simulated) {
  kept <- c("tree", "unrooted", "dropped", "weights", "measure", "misfits", "version", "class")
  kept <- attributes(labels)[intersect(kept, names(attributes(labels)))]
  null <- list(simulated = simulated, basis = basis_of(values, simulated))
  attributes(values) <- c(attributes(values), kept, null)
  values
}

on_nodes <- function(labels) {
  nrow(labels) > nrow(attr(labels, "tree")$edge)
}

#' @export
`[.coevrs_labels` <- function(x, i, j, ..., drop = TRUE) {
  values <- NextMethod()
  if (!missing(i) || missing(j) || !is.matrix(values)) {
    return(values)
  }
  map_labels(x, function(labels) labels[, j, drop = FALSE])
}

# In `x[x > 1] <- 1`, each simulated gene is changed where it meets the condition itself.
#' @export
`[<-.coevrs_labels` <- function(x, i, j, ..., value) {
  if (missing(i) || !are_paired(x, i) || !is.logical(i) || length(value) != 1L) {
    return(NextMethod())
  }
  map_paired(x, i, function(values, chosen) replace(values, chosen, value))
}

#' @export
t.coevrs_labels <- function(x) {
  t(label_values(x))
}

# Arithmetic must reach the simulated genes too, or they would no longer be the labels' null.
#' @export
Math.coevrs_labels <- function(x, ...) {
  name <- get(".Generic")
  operate <- function(values) get(name)(values, ...)
  if (startsWith(name, "cum")) operate(label_values(x)) else map_labels(x, operate)
}

#' @export
Ops.coevrs_labels <- function(e1, e2) {
  operation <- get(get(".Generic"))
  if (missing(e2)) {
    return(map_labels(e1, operation))
  }
  if (!inherits(e1, "coevrs_labels")) {
    return(map_labels(e2, function(values) operation(e1, values)))
  }
  if (are_paired(e1, e2)) {
    return(map_paired(e1, e2, operation))
  }
  if (inherits(e2, "coevrs_labels")) {
    return(operation(label_values(e1), label_values(e2)))
  }
  map_labels(e1, function(values) operation(values, e2))
}

#' @export
print.coevrs_labels <- function(x, ...) {
  cat(
    "Labels of ", big_number(ncol(x)), if (ncol(x) == 1L) " gene on " else " genes on ",
    big_number(nrow(x)),
    if (on_nodes(x)) " nodes" else " branches",
    if (anyNA(x)) paste0(", ", format(100 * mean(is.na(x)), digits = 2L), "% missing"), "\n",
    sep = ""
  )
  print(x[seq_len(min(nrow(x), 8L)), seq_len(min(ncol(x), 6L)), drop = FALSE], digits = 3L)
  if (NROW(attr(x, "dropped")) > 0L) {
    print_text("attr(, \"dropped\") lists what was left out.")
  }
  print_hint("local_search() for modules, or local_pairs() for pairs of genes.")
  invisible(x)
}
