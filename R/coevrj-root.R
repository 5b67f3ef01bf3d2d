# Rooting CoevRJ's unrooted trees.

# The edge that comes nearest to having `tips` on one side and all others on the other, and how
# many tips are on the wrong side of it.
outgroup_edge <- function(tree, tips) {
  signs <- ifelse(seq_along(tree$tip.label) %in% tips, -1, 1)
  misplaced <- length(tips) + sum_below(tree, signs)
  misplaced <- pmin(misplaced, length(signs) - misplaced)
  list(edge = which.min(misplaced), misplaced = min(misplaced))
}

# Roots a tree halfway along an edge. A node's label stays with the branch above it.
root_on_edge <- function(tree, cut) {
  n_tips <- length(tree$tip.label)
  edge <- tree$edge
  labels <- c(rep(1, n_tips), tree$node.label)[c(edge[, 2L], edge[cut, 2L])]
  above <- match(edge[, 1L], edge[, 2L])
  path <- integer()
  step <- above[[cut]]
  while (!is.na(step)) {
    path[[length(path) + 1L]] <- step
    step <- above[[step]]
  }
  edge[path, ] <- edge[path, 2:1]
  # ape's root is the first node after the tips.
  edge <- edge + (edge > n_tips)
  edge <- rbind(edge, c(n_tips + 1L, edge[cut, 1L]))
  edge[cut, 1L] <- n_tips + 1L
  tree$edge <- edge
  tree$edge.length[c(cut, nrow(edge))] <- tree$edge.length[[cut]] / 2
  tree$Nnode <- tree$Nnode + 1L
  if (!is.null(tree$node.label)) {
    tree$node.label <- c(1, labels[match(n_tips + 2:tree$Nnode, edge[, 2L])])
  }
  cladewise(tree)
}

# Roots each of a fit's `trees` between `outgroup` and the rest, or as near to that as it allows.
root_on_outgroup <- function(trees, outgroup, fit, call = caller_env()) {
  if (is.null(outgroup)) {
    return(trees)
  }
  tips <- match_taxa(outgroup, fit, "outgroup", call)
  if (length(tips) == length(fit$taxa)) {
    stop_coevrs("argument", "{.arg outgroup} cannot hold every sequence.", call)
  }
  places <- lapply(trees, outgroup_edge, tips)
  n_mixed <- sum(vapply(places, `[[`, 0, "misplaced") > 0)
  if (n_mixed > 0L) {
    where <- if (length(trees) == 1L) "this tree" else paste(n_mixed, "of", length(trees), "trees")
    warn_coevrs("outgroup", c(
      paste0("No branch separates {.arg outgroup} from the other sequences in ", where, "."),
      i = "The root is on the branch that comes nearest."
    ))
  }
  Map(function(tree, place) root_on_edge(tree, place$edge), trees, places)
}
