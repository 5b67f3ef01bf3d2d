# Genes this many places apart on the chromosome, or fewer, are neighbours.
max_neighbour_distance <- 5

# What else could explain a link between `gene1` and `gene2`, or NA. The first that holds is given:
# * "complement": each genome has exactly one of them, as with two families made of one gene.
# * "variants": they have one name or annotation, and no genome has both.
# * "fragments": they have one name or annotation, and lie side by side.
# * "neighbours": they lie close together on the chromosome.
# * "identical": they are in the same genomes.
pair_flags <- function(profiles, gene1, gene2, annotations = gene_annotations(profiles)) {
  force(annotations)
  if (length(gene1) == 0L) {
    return(character())
  }
  genes <- unique(c(gene1, gene2))
  a <- match(gene1, genes)
  b <- match(gene2, genes)
  present <- profiles[, genes, drop = FALSE] > 0L
  profile <- similar_profiles(as_states(cbind(present, !present)), 0, 1L)
  known <- annotations[match(genes, annotations$gene), ]
  same <- function(text) {
    code <- match(text, unique(text), incomparables = NA)
    code[a] == code[b]
  }
  alike <- which(same(known$name) | same(informative(known$annotation)))
  apart <- genes_apart(annotations, gene1, gene2)
  flag <- rep(NA_character_, length(a))
  flag[profile[a] == profile[b]] <- "identical"
  flag[which(apart <= max_neighbour_distance)] <- "neighbours"
  flag[alike[which(apart[alike] <= 1)]] <- "fragments"
  flag[alike[never_together(present, a[alike], b[alike])]] <- "variants"
  flag[profile[a] == profile[b + length(genes)]] <- "complement"
  flag
}

# Whether no row of `present` is true in both column `a` and column `b`, though chance would give
# three: two rare genes miss each other anyway.
never_together <- function(present, a, b) {
  never <- logical(length(a))
  for (pairs in split(seq_along(a), a)) {
    rows <- which(present[, a[[pairs[[1L]]]]])
    never[pairs] <- colSums(present[rows, b[pairs], drop = FALSE], na.rm = TRUE) == 0
  }
  counts <- colSums(present, na.rm = TRUE)
  never & counts[a] * counts[b] >= 3 * nrow(present)
}
