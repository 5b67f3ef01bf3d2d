# Any labels as a `coevrs_labels` matrix whose rows are in the order of the checked `tree`.
check_labels <- function(labels, tree, arg = caller_arg(labels), call = caller_env()) {
  force(arg)
  own_tree <- if (inherits(labels, "coevrs_labels")) attr(labels, "tree")
  if (!is.null(own_tree)) {
    check_stored_version(labels, labels_version, arg, call)
  }
  values <- label_numbers(labels, arg, call)
  n_edges <- nrow(tree$edge)
  rows <- if (is.null(own_tree)) {
    rows_by_name(values, tree, arg, call)
  } else {
    rows_by_clade(nrow(values), check_tree(own_tree, FALSE, arg, call), tree, arg, call)
  }
  in_order <- function(x) if (is.unsorted(rows)) x[rows, , drop = FALSE] else x
  values <- check_some_known(in_order(values), call)
  genes <- colnames(values) %||% paste0("gene", seq_len(ncol(values)))
  check_unique_names(genes, "gene names", call)
  simulated <- if (!is.null(own_tree)) attr(follow_edits(labels), "simulated")
  unknown <- if (length(simulated) > 0L) which(is.na(values))
  simulated <- lapply(simulated, function(copy) {
    if (!identical(dim(copy), dim(values)) || !(is.numeric(copy) || is.logical(copy))) {
      stop_coevrs("data", "The simulated genes of {.arg {arg}} no longer match it.", call)
    }
    copy <- in_order(if (is.double(copy)) copy else copy + 0)
    # Means and permutations must meet the same gaps in the null as in the real genes.
    if (length(unknown) > 0L) replace(copy, unknown, NA) else copy
  })
  unrooted <- nrow(values) == n_edges &&
    (isTRUE(attr(labels, "unrooted")) || root_rows_agree(values, tree))
  own <- if (!is.null(own_tree)) attributes(labels)
  new_labels(
    values, tree, genes, simulated, unrooted, attr(labels, "dropped"), own[["weights"]][rows],
    own[["measure"]], own[["misfits"]]
  )
}

# What 0.3.0 stored has no version.
check_stored_version <- function(x, version, arg, call) {
  if (isTRUE(attr(x, "version") > version)) {
    stop_coevrs("data", "{.arg {arg}} was made by a later version of coevrs. Please update.", call)
  }
}

check_some_known <- function(values, call = caller_env()) {
  if (anyNA(values) && all(is.na(values))) {
    stop_coevrs("data", "Every label is {.code NA}, so there is nothing to compare.", call)
  }
  values
}

# Labels that already know their tree, or that are given one.
check_labels_on <- function(labels, tree, call = caller_env()) {
  if (is.null(tree)) {
    stop_coevrs("argument", "{.arg tree} is needed, unless {.arg labels} comes from a
                             {.code labels_from_*()} function or {.fn as_labels}.", call)
  }
  check_labels(labels, check_tree(tree, lengths = FALSE, call = call), call = call)
}

label_numbers <- function(labels, arg, call) {
  if (is.data.frame(labels)) {
    labels <- frame_as_matrix(labels, arg, call)
  } else if (isS4(labels) && inherits(labels, "Matrix")) {
    labels <- as.matrix(labels)
  }
  if (!is.matrix(labels) || !typeof(labels) %in% c("logical", "integer", "double", "character")) {
    stop_argument(labels, "a matrix or data frame with a column for each gene", arg, call)
  }
  if (length(labels) == 0L) {
    stop_coevrs("data", "{.arg {arg}} has no genes or no rows.", call)
  }
  values <- matrix(as.double(if (is.character(labels)) spelled_numbers(labels) else labels),
    nrow(labels),
    dimnames = dimnames(labels)
  )
  faulty <- which(if (is.character(labels)) values %in% c(NaN, Inf, -Inf) else is.infinite(values))
  if (length(faulty) > 0L) {
    stop_coevrs("data", c(
      "{.arg {arg}} has cells that are not finite numbers: {examples(unique(labels[faulty]))}.",
      x = "They are at {examples(cell_names(values, faulty), 3L)}.",
      i = "Use {.code NA} for a label that is unknown or undefined."
    ), call)
  }
  values
}

# "gene on branch", for positions in a matrix of labels.
cell_names <- function(values, cells) {
  at <- arrayInd(cells, dim(values))
  genes <- colnames(values) %||% paste("column", seq_len(ncol(values)))
  rows <- rownames(values) %||% paste("row", seq_len(nrow(values)))
  sprintf("%s on %s", genes[at[, 2L]], rows[at[, 1L]])
}

rows_by_name <- function(values, tree, arg, call) {
  n_edges <- nrow(tree$edge)
  if (!nrow(values) %in% (n_edges + 0:1)) {
    stop_coevrs("data", c(
      "{.arg {arg}} has {nrow(values)} row{?s}, but the tree has {n_edges} branches and
       {n_edges + 1L} nodes.",
      i = if (ncol(values) %in% (n_edges + 0:1)) "Genes must be columns: try {.code t({arg})}."
    ), call)
  }
  nodes <- if (nrow(values) == n_edges) tree$edge[, 2L] else seq_len(n_edges + 1L)
  given <- rownames(values)
  for (names in list(clade_names(tree), c(tree$tip.label, tree$node.label))) {
    rows <- match(names[nodes], given)
    if (!anyNA(rows) && !anyDuplicated(rows)) {
      return(rows)
    }
  }
  is_name <- given %in% tree$tip.label & !given %in% seq_len(2L * n_edges)
  misplaced <- given[is_name & given != node_names(tree)[nodes]]
  if (length(misplaced) > 0L) {
    stop_coevrs("names", c(
      "The rows of {.arg {arg}} do not follow the tree.",
      x = "These tips name a row that is not theirs: {examples(misplaced)}.",
      i = "Rows follow {.code tree$edge}, or the nodes' numbers."
    ), call)
  }
  seq_len(nrow(values))
}

rows_by_clade <- function(n_rows, own_tree, tree, arg, call) {
  only_data <- setdiff(own_tree$tip.label, tree$tip.label)
  only_tree <- setdiff(tree$tip.label, own_tree$tip.label)
  source <- "labels"
  if (length(only_data) + length(only_tree) > 0L) {
    stop_coevrs("names", c(
      "{.arg {arg}} was made on a tree with other tips.",
      unmatched_bullets(only_data, only_tree, source, "x")
    ), call)
  }
  keys <- function(of) rs_clade_keys(tree_spec(of, FALSE), match(of$tip.label, tree$tip.label))
  own_node <- match(keys(tree), keys(own_tree))
  if (anyNA(own_node) || tree$Nnode != own_tree$Nnode) {
    shared <- intersect(clade_names(tree)[!is.na(own_node)], clade_names(own_tree))
    stop_other_shape(setdiff(c(clade_names(tree), clade_names(own_tree)), shared), arg, call)
  }
  if (!n_rows %in% (length(own_node) - 0:1)) {
    stop_coevrs("data", "{.arg {arg}} no longer has a row for each branch of its tree.", call)
  }
  if (n_rows == length(own_node)) {
    return(own_node)
  }
  match(own_node[tree$edge[, 2L]], own_tree$edge[, 2L])
}

stop_other_shape <- function(clades, arg, call) {
  stop_coevrs("tree", c(
    "{.arg {arg}} was made on a tree of another shape, or with another root.",
    x = "These clades are in only one of them: {examples(clades)}.",
    i = "Leave out {.arg tree} to use the labels' own."
  ), call)
}

# Labels from an unrooted analysis give the root's two branches the same, or opposite, values.
root_rows_agree <- function(values, tree) {
  rows <- root_edges(tree)
  both <- if (length(rows) == 2L) stats::na.omit(t(values[rows, , drop = FALSE]))
  NROW(both) >= 20L && all(apply(both, 2L, stats::var) > 0) &&
    abs(stats::cor(both, method = "spearman")[[2L]]) > 0.95
}
