# What the search finds in public data, and how its labels compare with other programs'.
# Usage: Rscript validation/local-real.R, with COEVRS_DATA set.
library(coevrs)
path <- function(...) file.path(Sys.getenv("COEVRS_DATA"), "labels", ...)
set.seed(1)

search_all <- function(labels, states) {
  list(
    distance = local_search(labels),
    correlation = local_search(labels, measure = "correlation"),
    state = local_search(states, measure = "state"),
    trend = local_search(labels, measure = "trend")
  )
}

# The share of each measure's modules that another measure, or k-means, also finds.
report <- function(name, labels, found) {
  cat("\n==", name, "==\n")
  for (modules in found) print(modules, n = 4L)
  points <- t(labels_rank(labels))
  points[is.na(points)] <- 0.5
  clusters <- lapply(c(5L, 10L, 20L, 50L), function(k) {
    split(colnames(labels), stats::kmeans(points, k, 100L, algorithm = "MacQueen")$cluster)
  })
  others <- c(found, list(kmeans = unname(unlist(clusters, recursive = FALSE))))
  print(sapply(others, function(other) vapply(found, local_overlap, 1, other)))
}

tree <- ape::read.tree(path("cafe_mammals", "mammals_tree.txt"))
counts <- read_profiles(path("cafe_mammals", "mammal_gene_families.txt.gz"), tree)
ours <- labels_from_counts(counts, tree)
cafe <- read_cafe(path("cafe_mammals"))
changes <- read.delim(path("cafe_mammals", "Base_change.tab.gz"), check.names = FALSE)
cat(
  "Changes equal to CAFE's:", mean(ours[rownames(cafe), colnames(cafe)] == c(cafe)),
  "; CAFE's that are 0:", mean(cafe == 0),
  "; read_cafe() equals its table for humans:", all(cafe["human", ] == changes[["human<0>"]]), "\n"
)
found <- search_all(ours, labels_direction(ours))
report("cafe_mammals", ours, found)
best <- found$distance[1L, ]
print(apply(ours[best$edges[[1L]], best$genes[[1L]]], 1L, stats::median))
report("cafe_mammals, CAFE's reconstruction", cafe, search_all(cafe, labels_direction(cafe)))

file <- path("rer_mammals", "subsetMammalGeneTrees.txt.gz")
rates <- labels_from_trees(file, ape::read.tree(file)[[1L]])
report("rer_mammals", rates, search_all(rates, labels_discretise(rates, 1.5)))

tree <- ape::read.tree(path("erc_yeast", "343yeast_master.tre"))
rates <- labels_from_trees(path("erc_yeast", "domains_trees.tre.gz"), tree)
found <- search_all(rates, labels_discretise(rates, 1.5))
report("erc_yeast", rates, found)

protein <- function(domains) sub("_[0-9]+$", "", domains)
known <- read.delim(path("erc_yeast", "complex_association.tsv"), strip.white = TRUE)
complex <- known$complex[match(colnames(rates), known$domain)]
pairs <- outer(protein(colnames(rates)), protein(colnames(rates)), `<`) &
  outer(!is.na(complex), !is.na(complex))
same <- outer(complex, complex, `==`)
cat("\nOf", sum(pairs), "pairs from different proteins,", sum(same[pairs]), "share a complex\n")
likeness <- rank(cor(rates, method = "spearman", use = "pairwise")[pairs], na.last = FALSE)
cat("Their mean percentile in correlation on the whole tree:", mean(likeness[same[pairs]]) /
      sum(pairs), "\n")
for (measure in names(Filter(nrow, found))) {
  member <- sapply(found[[measure]]$genes, function(genes) colnames(rates) %in% genes)
  together <- pairs & tcrossprod(member) > 0
  cat(measure, ":", sum(together), "share a module, and", sum(same[together]), "a complex too\n")
}

proteins <- lapply(found$correlation$genes, function(genes) unique(protein(genes)))
universe <- unique(protein(colnames(rates)))
complexes <- enrich(proteins, data.frame(protein(known$domain), known$complex))
print(complexes[complexes$p_adjusted < 0.2, c(1:2, 4:7, 10L)])
go <- read.delim(path("go_yeast", "go_slim_mapping.tab.gz"), header = FALSE, quote = "")
terms <- enrich(proteins, go[c(2L, 6L)], path("go_yeast", "goslim_yeast.obo.gz"), universe)
print(head(terms[c("set", "name", "overlap", "p", "p_adjusted")], 3L))
