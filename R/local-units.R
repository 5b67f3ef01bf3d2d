# The units that a search works on: the nodes, or the branches. Returns `rows`, their rows in the
# labels; `parent`, the unit above each or 0; and `twin`, the root branch that is left out because
# the other one stands for it.
label_units <- function(labels) {
  tree <- attr(labels, "tree")
  rows <- seq_len(nrow(labels))
  if (on_nodes(labels)) {
    above <- tree$edge[match(rows, tree$edge[, 2L]), 1L]
    return(list(rows = rows, parent = match(above, rows, nomatch = 0L), twin = integer()))
  }
  roots <- root_edges(tree)
  twin <- integer()
  if (attr(labels, "unrooted") && length(roots) == 2L) {
    # A reconstruction puts most changes on the longer of the two.
    lengths <- tree$edge.length[roots] %||% c(1, 1)
    twin <- roots[[order(lengths, rownames(labels)[roots], method = "radix")[[1L]]]]
  }
  rows <- setdiff(rows, twin)
  parent <- match(tree$edge[rows, 1L], tree$edge[rows, 2L], nomatch = 0L)
  list(rows = rows, parent = parent, twin = twin)
}

# Adds the twin to the branches of a module that crosses the root through it.
with_twin <- function(edges, twin, tree) {
  if (length(twin) == 0L) {
    return(edges)
  }
  crosses <- any(tree$edge[edges, 1L] == tree$edge[twin, 2L]) && any(edges %in% root_edges(tree))
  if (crosses) sort(c(edges, twin)) else edges
}

# The rows of the labels that a module's `rows` are measured on, from the root downwards.
measured_rows <- function(rows, labels, twin = label_units(labels)$twin) {
  tree <- attr(labels, "tree")
  if (all(root_edges(tree) %in% rows)) {
    rows <- setdiff(rows, twin)
  }
  nodes <- if (on_nodes(labels)) rows else tree$edge[rows, 2L]
  tree$edge.length <- NULL
  rows[order(node_depths(tree)[nodes])]
}

edges_between <- function(nodes, tree) {
  which(tree$edge[, 1L] %in% nodes & tree$edge[, 2L] %in% nodes)
}
