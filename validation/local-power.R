# How often a shared fluctuation is found when it is planted on a clade of the mammal gene trees.
# Then the same for an expansion that is planted in the mammal gene families.
# Usage: Rscript validation/local-power.R [runs], with COEVRS_DATA set.
library(coevrs)
runs <- as.integer(c(commandArgs(TRUE), 10L)[[1L]])
file <- file.path(Sys.getenv("COEVRS_DATA"), "labels/rer_mammals/subsetMammalGeneTrees.txt.gz")
tree <- ape::read.tree(file)[[1L]]
labels <- suppressMessages(labels_from_trees(file, tree))
tree <- attr(labels, "tree")

below <- c(as.list(seq_along(tree$tip.label)), unclass(ape::prop.part(tree)))[tree$edge[, 2L]]
clades <- lapply(below, function(tips) which(vapply(below, function(own) all(own %in% tips), NA)))
clades <- clades[lengths(clades) >= 19L & lengths(clades) <= 45L]
jaccard <- function(a, b) length(intersect(a, b)) / length(union(a, b))

cat("SD of the log rate; found; Jaccard index of branches (mean, least) and of genes\n")
for (sd in c(0.3, 0.5, 0.75, 1, 2)) {
  found <- vapply(seq_len(runs), function(seed) {
    set.seed(seed)
    edges <- clades[[sample.int(length(clades), 1L)]]
    genes <- sample(colnames(labels), 25L)
    labels[edges, genes] <- labels[edges, genes] * exp(rnorm(length(edges), 0, sd))
    modules <- suppressMessages(local_search(labels, measure = "correlation"))
    alike <- vapply(modules$genes, jaccard, 1, genes)
    best <- which.max(alike)
    if (any(alike > 0.3)) c(jaccard(modules$edges[[best]], edges), alike[[best]]) else c(NA, NA)
  }, double(2L))
  found <- found[, !is.na(found[1L, ]), drop = FALSE]
  figures <- c(mean(found[1L, ]), min(found[1L, ], 1), mean(found[2L, ]))
  cat(sprintf("%4.2f %2d of %d", sd, ncol(found), runs), sprintf("%.2f", figures), "\n")
}

dir <- file.path(Sys.getenv("COEVRS_DATA"), "labels/cafe_mammals")
tree <- ape::read.tree(file.path(dir, "mammals_tree.txt"))
counts <- suppressMessages(read_profiles(file.path(dir, "mammal_gene_families.txt.gz"), tree))
# Each group of families gains copies on the way to some related species, on three or four branches.
gains <- list(
  c(human = 6L, chimp = 6L, orang = 4L, gibbon = 2L), c(cat = 6L, horse = 4L, cow = 2L),
  c(human = 1L, chimp = 4L, orang = 2L, gibbon = 2L, macaque = 5L, baboon = 3L)
)
set.seed(1)
groups <- split(sample(colnames(counts), 210L), rep(1:3, c(30L, 60L, 120L)))
for (i in 1:3) {
  counts[names(gains[[i]]), groups[[i]]] <- counts[names(gains[[i]]), groups[[i]]] + gains[[i]]
}
modules <- local_search(labels_from_counts(counts, tree))
for (genes in groups) {
  best <- max(0, vapply(modules$genes, jaccard, 1, genes))
  cat(length(genes), "families: Jaccard index", best, "\n")
}
