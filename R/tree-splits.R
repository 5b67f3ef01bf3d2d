# For each edge, a name for its split that does not depend on the root.
split_keys <- function(tree) {
  rust_value(rs_split_keys(tree_spec(tree)))
}

# The distance from `tip` to each node.
distances_from <- function(tree, tip) {
  depth <- node_depths(tree)
  tree$edge.length <- tree$edge.length * sum_below(tree, seq_along(tree$tip.label) == tip)
  depth + depth[[tip]] - 2 * node_depths(tree)
}

# The key of the `allowed` edge that is nearest to the middle of the tree's longest path.
central_split <- function(tree, allowed = TRUE) {
  from_farthest <- function(from) distances_from(tree, which.max(from[seq_along(tree$tip.label)]))
  one_end <- from_farthest(distances_from(tree, 1L))
  reach <- pmax(one_end, from_farthest(one_end))
  middle <- reach[tree$edge[, 1L]] + reach[tree$edge[, 2L]] - tree$edge.length
  split_keys(tree)[allowed][[which.min(middle[allowed])]]
}
