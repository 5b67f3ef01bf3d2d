# The `tree` on which simulated genes change as much on each branch as the real ones. Otherwise a
# genome that is poorly assembled, or fast, would make all of its changes look like a module. Also
# the `misfits`. `changes(tree)` gives the real genes' changes, and those of genes simulated on it.
stretch_branches <- function(tree, at_tips, changes) {
  shortest <- mean(tree$edge.length) / 100
  for (step in 1:4) {
    amounts <- lapply(changes(tree), function(own) rowSums(pmin(abs(own), 1), na.rm = TRUE))
    if (step == 1L) {
      misfits <- misfit_genomes(tree, at_tips, amounts[[1L]], amounts[[2L]])
    }
    # A few imaginary changes keep a quiet branch from swinging with chance.
    ratios <- (amounts[[1L]] + 5) / (amounts[[2L]] + 5)
    tree$edge.length <- pmax(tree$edge.length, shortest) * pmin(pmax(ratios, 1 / 3), 3)
  }
  list(tree = tree, misfits = misfits)
}

# Warns of the genomes that have far more `changes` on their branch than `expected`, or that
# belong elsewhere by the table `at_tips`; and lists them.
misfit_genomes <- function(tree, at_tips, changes, expected) {
  tips <- match(seq_along(tree$tip.label), tree$edge[, 2L])
  changes <- changes[tips]
  # The misfits' own changes make the genes seem fast, and so raise what is expected everywhere.
  expected <- expected[tips] * stats::median((changes + 0.5) / (expected[tips] + 0.5))
  genomes <- new_frame(genome = tree$tip.label, changes = changes, expected = expected)
  is_misfit <- stands_out(changes, expected) & changes > 2 * expected
  # A change beside the root may as well have been on the other side of it.
  is_misfit <- (is_misfit & !tips %in% root_edges(tree)) | fits_elsewhere(tree, at_tips)
  if (any(is_misfit)) {
    warn_coevrs("genomes", c(
      "Some genomes do not fit the tree: {examples(genomes$genome[is_misfit], 10L)}.",
      i = "Look for swapped names, a wrong place in the tree, or a poor assembly. The search allows
           for them, but be wary of a module on their branches."
    ))
    new_table(genomes[is_misfit, ])
  }
}

# Whether each genome's distances to the others follow another tip's distances in the tree closely,
# and its own poorly. On a larger tree, a misplaced genome's changes give it away.
fits_elsewhere <- function(tree, at_tips) {
  if (nrow(at_tips) < 8L || nrow(at_tips) > 500L || ncol(at_tips) < 100L) {
    return(FALSE)
  }
  gaps <- pmin(pmax(scale(at_tips, scale = FALSE), -1), 1)
  products <- tcrossprod(replace(gaps, is.na(gaps), 0))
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
  fits <- tcrossprod(
    centred(outer(diag(products), diag(products), `+`) - 2 * products),
    centred(ape::cophenetic.phylo(tree))
  )
  best <- apply(fits, 1L, max)
  best > 0.6 & diag(fits) < best / 2
}
