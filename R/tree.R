# The one validator of trees. With `lengths = FALSE`, a tree may come without branch lengths.
# The labels come back as plain_names().
check_tree <- function(tree, lengths = TRUE, arg = caller_arg(tree), call = caller_env()) {
  force(arg)
  check_class(tree, "phylo", "one tree of class <phylo>, as ape::read.tree() returns", arg, call)
  if (!has_tree_shape(tree) || !rs_is_tree(tree_spec(tree, lengths = FALSE))) {
    stop_coevrs("tree", c(
      "{.arg {arg}} is malformed: its {.field edge}, {.field tip.label} and {.field Nnode}
       do not describe a tree of two or more tips.",
      i = "{.fn ape::checkValidPhylo} lists the faults."
    ), call)
  }
  if (anyNA(tree$tip.label)) {
    stop_coevrs("names", c(
      "Some tips of {.arg {arg}} have no label: {examples(which(is.na(tree$tip.label)))}.",
      i = "ape reads a quoted label that holds an apostrophe as NA."
    ), call)
  }
  tree$tip.label <- check_unique_names(plain_names(tree$tip.label), "tip labels of the tree", call)
  if (is.character(tree$node.label)) {
    tree$node.label <- plain_names(tree$node.label)
  }
  if (lengths) {
    check_branch_lengths(tree, arg, call)
  }
  storage.mode(tree$edge) <- "integer"
  # ape would call the tree rooted, and prune it as such.
  if (!is.null(tree$root.edge) && !is_rooted(tree)) {
    tree$root.edge <- NULL
  }
  tree
}

# Whether the first fork has two branches. An edge above it, such as RAxML's ":0.0", roots nothing.
is_rooted <- function(tree) {
  n_children <- tabulate(tree$edge[, 1L])
  parents <- tree$edge[rs_tree_places(tree_spec(tree, FALSE))$preorder, 1L]
  n_children[parents][n_children[parents] > 1L][[1L]] == 2L
}

has_tree_shape <- function(tree) {
  if (!is.list(tree) || !is.character(tree[["tip.label"]]) || !is.numeric(tree[["edge"]])) {
    return(FALSE)
  }
  n_tips <- length(tree$tip.label)
  n_nodes <- NROW(tree$edge) + 1L
  n_tips >= 2L && identical(dim(tree$edge), c(n_nodes - 1L, 2L)) &&
    is.numeric(tree$Nnode) && isTRUE(n_tips + tree$Nnode == n_nodes) &&
    all(tree$edge %in% seq_len(n_nodes)) && !(n_tips + 1L) %in% tree$edge[, 2L]
}

check_branch_lengths <- function(tree, arg, call) {
  lengths <- tree$edge.length
  if (is.null(lengths)) {
    stop_coevrs("tree", c(
      "{.arg {arg}} has no branch lengths.",
      i = "{.fn ccm_branch_lengths} estimates them from a table of genes."
    ), call)
  }
  if (!is.numeric(lengths) || length(lengths) != nrow(tree$edge)) {
    stop_coevrs("tree", "{.arg {arg}} is malformed: it needs one length for each branch.", call)
  }
  faults <- list("missing or infinite" = !is.finite(lengths), negative = lengths < 0)
  for (fault in names(faults)) {
    if (any(faults[[fault]])) {
      stop_coevrs("tree", c(
        "{.arg {arg}} has {fault} branch lengths.",
        x = "They lead to {examples(node_names(tree)[tree$edge[faults[[fault]], 2L]])}."
      ), call)
    }
  }
  if (all(lengths == 0)) {
    stop_coevrs("tree", "All branch lengths of {.arg {arg}} are zero.", call)
  }
}

node_names <- function(tree) {
  c(tree$tip.label, paste("node", length(tree$tip.label) + seq_len(tree$Nnode)))
}

# A checked tree as Rust takes it. Without lengths, every branch has length 1.
tree_spec <- function(tree, lengths = !is.null(tree$edge.length)) {
  list(
    parent = as.integer(tree$edge[, 1L]),
    child = as.integer(tree$edge[, 2L]),
    length = if (lengths) as.double(tree$edge.length) else rep(1, nrow(tree$edge)),
    n_tips = length(tree$tip.label)
  )
}

# ape's functions for the next three jobs recurse, and crash on a deep tree.

# The tree with each edge before those below it, as ape::reorder.phylo() gives it.
cladewise <- function(tree) {
  edges <- rs_tree_places(tree_spec(tree))$preorder
  tree$edge <- tree$edge[edges, , drop = FALSE]
  tree$edge.length <- tree$edge.length[edges]
  structure(tree, order = "cladewise")
}

# Each node's distance from the root.
node_depths <- function(tree) {
  rs_tree_places(tree_spec(tree))$depth
}

# For each edge, the sum of the tips' `values` below it.
sum_below <- function(tree, values) {
  rs_sums_below(tree_spec(tree), as.double(values))[tree$edge[, 2L]]
}
