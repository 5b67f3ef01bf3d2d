# The units that a search works on: the nodes, or the branches. Returns `rows`, their rows in the
# labels, of which the first `n_searched` are in the `clade`; `parent`, the unit above each or 0;
# and the `twin`. Unless they must be `rooted`, unrooted labels come in one order for any root.
label_units <- function(labels, clade = NULL, rooted = FALSE, call = caller_env()) {
  tree <- attr(labels, "tree")
  twin <- twin_edge(labels)
  rows <- setdiff(seq_len(nrow(labels)), twin)
  parent <- rows_above(labels, rows)
  places <- order_names(rownames(labels)[rows])
  if (attr(labels, "unrooted") && !rooted) {
    ranks <- order(order_names(tree$tip.label))
    ranks <- ranks[tree$edge[c(rows, twin), 2L]]
    hung <- rs_unrooted_units(parent, replace(ranks, is.na(ranks), .Machine$integer.max))
    places <- hung$order
    parent[places] <- c(0L, places)[hung$parent + 1L]
  }
  searched <- if (is.null(clade)) rows else clade_rows(labels, clade, twin, call)
  places <- places[order(!rows[places] %in% searched)]
  list(
    rows = rows[places], parent = match(parent[places], places, nomatch = 0L), twin = twin,
    n_searched = sum(rows %in% searched)
  )
}

# For each of `rows`, the place among them of the one above it, or 0.
rows_above <- function(labels, rows) {
  edge <- attr(labels, "tree")$edge
  nodes <- if (on_nodes(labels)) rows else edge[rows, 2L]
  match(edge[match(nodes, edge[, 2L]), 1L], nodes, nomatch = 0L)
}

# The root branch that is left out because the other one stands for it, if there is one.
twin_edge <- function(labels) {
  tree <- attr(labels, "tree")
  roots <- root_edges(tree)
  if (!attr(labels, "unrooted") || length(roots) != 2L) {
    return(integer())
  }
  # A reconstruction puts most changes on the longer of the two.
  lengths <- tree$edge.length[roots] %||% c(1, 1)
  roots[[order(lengths, as_utf8(rownames(labels)[roots]), method = "radix")[[1L]]]]
}

clade_rows <- function(labels, clade, twin, call) {
  tree <- attr(labels, "tree")
  if (is.list(clade) && length(clade) == 1L) {
    clade <- clade[[1L]]
  }
  top <- clade_top(tree, clade, "clade", call)
  edges <- clade_edges(tree, top)
  if (length(edges) == nrow(tree$edge) && length(clade) < length(tree$tip.label)) {
    warn_coevrs("clade", c(
      "The last common ancestor of {examples(clade, 3L)} is the root, so the whole tree is used.",
      i = "If that is not what you meant, root the tree on an outgroup before you make the labels."
    ))
  }
  if (on_nodes(labels)) {
    return(union(top, tree$edge[edges, 2L]))
  }
  if (any(twin %in% edges)) union(edges, root_edges(tree)) else edges
}

# The last common ancestor of the `tips` that a user named, or the node of one name like "a..b".
clade_top <- function(tree, tips, arg, call) {
  tips <- if (is.character(tips) || is.factor(tips)) plain_names(as.character(tips)) else tips
  if (rlang::is_string(tips) && tips %in% clade_names(tree)) {
    return(match(tips, clade_names(tree)))
  }
  tips <- check_places(tips, length(tree$tip.label), tree$tip.label, "tips", arg, call)
  if (length(tips) == 1L) tips else ape::getMRCA(tree, tips)
}

# The branches that descend from a node, with the one that leads to it.
clade_edges <- function(tree, top) {
  children <- split(tree$edge[, 2L], factor(tree$edge[, 1L], seq_len(nrow(tree$edge) + 1L)))
  nodes <- top
  while (length(top <- unlist(children[top], use.names = FALSE)) > 0L) {
    nodes <- c(nodes, top)
  }
  which(tree$edge[, 2L] %in% nodes)
}

# Adds the twin to the branches of a module that crosses the root through it, or has all others.
with_twin <- function(edges, twin, tree) {
  if (length(twin) == 0L) {
    return(edges)
  }
  crosses <- any(tree$edge[edges, 1L] == tree$edge[twin, 2L]) && any(edges %in% root_edges(tree))
  if (crosses || length(edges) == nrow(tree$edge) - 1L) sort(c(edges, twin)) else edges
}

# The rows of the labels that a module's `rows` are measured on, from the root downwards.
measured_rows <- function(rows, labels, twin = twin_edge(labels)) {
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
