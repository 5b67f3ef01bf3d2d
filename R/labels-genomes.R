# The `tree` on which simulated genes change as much on each branch as the real ones. Otherwise a
# genome that is poorly assembled, or fast, would make all of its changes look like a module. Also
# the `misfits`. `changes(tree)` gives the real genes' changes, and those of genes simulated on it.
stretch_branches <- function(tree, at_tips, changes) {
  shortest <- mean(tree$edge.length) / 100
  placed <- place_genomes(tree, at_tips)
  given <- tree
  # Swapped genomes evolve in their true places, and are then reconstructed in the wrong ones.
  tips <- match(seq_along(tree$tip.label), tree$edge[, 2L])
  tree$edge[tips[placed$places], 2L] <- seq_along(tips)
  for (step in 1:4) {
    amounts <- lapply(changes(tree), function(own) rowSums(pmin(abs(own), 1), na.rm = TRUE))
    if (step == 1L) {
      misfits <- misfit_genomes(given, placed$is_misplaced, amounts[[1L]], amounts[[2L]])
    }
    # A few imaginary changes keep a quiet branch from swinging with chance.
    ratios <- (amounts[[1L]] + 5) / (amounts[[2L]] + 5)
    ratios[tips[placed$places]] <- ratios[tips]
    tree$edge.length <- pmax(tree$edge.length, shortest) * pmin(pmax(ratios, 1 / 3), 3)
  }
  list(tree = tree, misfits = misfits)
}

# Warns of the genomes that have far more `changes` on their branch than `expected`, or that
# belong elsewhere; and lists them.
misfit_genomes <- function(tree, is_misplaced, changes, expected) {
  tips <- match(seq_along(tree$tip.label), tree$edge[, 2L])
  changes <- changes[tips]
  # The misfits' own changes make the genes seem fast, and so raise what is expected everywhere.
  expected <- expected[tips] * stats::median((changes + 0.5) / (expected[tips] + 0.5))
  genomes <- new_frame(genome = tree$tip.label, changes = changes, expected = expected)
  is_misfit <- stands_out(changes, expected) & changes > 2 * expected
  # A change beside the root may as well have been on the other side of it.
  is_misfit <- (is_misfit & !tips %in% root_edges(tree)) | is_misplaced
  if (any(is_misfit)) {
    warn_coevrs("genomes", c(
      "Some genomes do not fit the tree: {examples(genomes$genome[is_misfit], 10L)}.",
      i = "Look for swapped names, a wrong place in the tree, or a poor assembly. The search allows
           for them, but be wary of a module on their branches."
    ))
    new_table(genomes[is_misfit, ])
  }
}

# Distances are measured in this many parts of the genes, whose scatter shows what chance does.
distance_parts <- 20L
most_placed_tips <- 500L

# As place_tips(), by the table `at_tips`. On a larger tree, its changes give a genome away.
place_genomes <- function(tree, at_tips) {
  if (nrow(at_tips) < 8L || nrow(at_tips) > most_placed_tips || ncol(at_tips) < 100L) {
    return(list(places = seq_len(nrow(at_tips)), is_misplaced = FALSE))
  }
  gaps <- pmin(pmax(scale(at_tips, scale = FALSE), -1), 1)
  parts <- split(seq_len(ncol(gaps)), seq_len(ncol(gaps)) %% distance_parts)
  place_tips(ape::cophenetic.phylo(tree), lapply(parts, function(genes) {
    products <- tcrossprod(replace(gaps[, genes], is.na(gaps[, genes]), 0))
    outer(diag(products), diag(products), `+`) - 2 * products
  }))
}

# The species that the fullest `gene_trees` put elsewhere than `tree` does.
misplaced_species <- function(gene_trees, tree) {
  tips <- tree$tip.label
  shared <- vapply(gene_trees, function(own) sum(plain_names(own$tip.label) %in% tips), 1L)
  fullest <- utils::head(order(-shared), min(distance_parts, sum(shared >= 8L)))
  if (length(tips) > most_placed_tips || length(fullest) < distance_parts / 2L) {
    return(character())
  }
  steps <- function(own) {
    own$tip.label <- plain_names(own$tip.label)
    own <- ape::keep.tip(own, intersect(own$tip.label, tips))
    distances <- ape::cophenetic.phylo(ape::compute.brlen(ape::unroot(own), 1))
    places <- match(tips, rownames(distances))
    distances[places, places] / mean(distances)
  }
  parts <- lapply(gene_trees[fullest], steps)
  expected <- steps(tree)
  fill <- function(part) ifelse(is.na(part), expected, part)
  tips[place_tips(expected, lapply(parts, fill))$is_misplaced]
}

# The `places` of the tips once swaps are undone, and whether each `is_misplaced`, by the distances
# that the tree leads one to expect and those that are seen in some `parts` of the genes.
place_tips <- function(expected, parts) {
  places <- seq_len(nrow(expected))
  repeat {
    two <- swapped_tips(expected[places, places], parts)
    # Each tip moves once at most.
    if (length(two) == 0L || any(places[two] != two)) break
    places[two] <- places[rev(two)]
  }
  is_elsewhere <- fits_elsewhere(expected[places, places], Reduce(`+`, parts))
  list(places = places, is_misplaced = places != seq_along(places) | unname(is_elsewhere))
}

# Two tips that each belong in the other's place, or none. The other tips that should be nearer to
# the first than to the second are then nearer to the second, and the reverse.
swapped_tips <- function(expected, parts) {
  seen <- Reduce(`+`, parts)
  n <- nrow(seen)
  # For each pair: the sum of products of its two rows' difference in `a` and in `b`, both centred,
  # over the other tips.
  products <- function(a, b) {
    all <- tcrossprod(a, b)
    gaps <- function(x) outer(rowSums(x), rowSums(x), `-`)
    outer(diag(all), diag(all), `+`) - all - t(all) - 2 * a * b - gaps(a) * gaps(b) / (n - 2L)
  }
  agreement <- products(seen, expected)
  sizes <- products(seen, seen) * products(expected, expected)
  agreement[agreement > -0.8 * sqrt(pmax(sizes, 0)) | sizes < 1e-12 * max(sizes)] <- 0
  if (!any(agreement < 0)) {
    return(integer())
  }
  two <- c(arrayInd(which.min(agreement), dim(seen)))
  difference <- function(x) x[two[[1L]], -two] - x[two[[2L]], -two]
  by_part <- vapply(parts, function(part) stats::cov(difference(part), difference(expected)), 1)
  if (mean(by_part) < -5 * stats::sd(by_part) / sqrt(length(parts))) two else integer()
}

# Whether each tip's distances to the others follow another tip's closely, and its own poorly.
fits_elsewhere <- function(expected, seen) {
  # Each distance less the two genomes' own means, so that a long or noisy branch changes nothing.
  centred <- function(distances) {
    diag(distances) <- NA
    means <- rowMeans(distances, na.rm = TRUE)
    left <- distances - outer(means, means, `+`) + mean(means)
    diag(left) <- 0
    # A lone outgroup is equally far from all, and its row must not be blown up to a pattern.
    sizes <- sqrt(rowSums(left^2))
    left / pmax(sizes, stats::median(sizes), 1e-9 * mean(means), 1e-300)
  }
  fits <- tcrossprod(centred(seen), centred(expected))
  best <- apply(fits, 1L, max)
  best > 0.6 & diag(fits) < best / 2
}
