# For each edge, a name for its split that does not depend on the root: two sums of fixed random
# numbers over the side without the first tip. Listing the tips would take quadratic time.
split_keys <- function(tree) {
  n_tips <- length(tree$tip.label)
  numbers <- withr::with_seed(1L, matrix(floor(stats::runif(2L * n_tips) * 2^32), n_tips))
  has_first <- sum_below(tree, seq_len(n_tips) == 1L) > 0
  side <- function(values) abs(has_first * sum(values) - sum_below(tree, values))
  sprintf("%.0f %.0f", side(numbers[, 1L]), side(numbers[, 2L]))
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

# Roots a consensus tree halfway along the edge of `key`. `support` follows the splits.
root_for_display <- function(tree, key) {
  keys <- split_keys(tree)
  n_tips <- length(tree$tip.label)
  support <- c(rep(1, n_tips), tree$node.label)[tree$edge[, 2L]]
  tree$node.label <- NULL
  cut <- match(key, keys)
  new_node <- n_tips + tree$Nnode + 1L
  tree$edge <- rbind(tree$edge, c(new_node, tree$edge[cut, 2L]))
  tree$edge[cut, 2L] <- new_node
  tree$edge.length[c(cut, nrow(tree$edge))] <- tree$edge.length[[cut]] / 2
  tree$Nnode <- tree$Nnode + 1L
  tree <- ape::root(cladewise(tree), node = new_node)
  tree$support <- stats::setNames(support, keys)
  tree
}
