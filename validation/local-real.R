# What the search finds in public data, and how its labels compare with other programs'.
# Usage: Rscript validation/local-real.R, with COEVRS_DATA set.
library(coevrs)
path <- function(...) file.path(Sys.getenv("COEVRS_DATA"), "labels", ...)
set.seed(1)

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
print(local_search(ours))
print(local_search(cafe))

file <- path("rer_mammals", "subsetMammalGeneTrees.txt.gz")
rates <- labels_from_trees(file, ape::read.tree(file)[[1L]])
print(local_search(rates))
print(local_pairs(rates))

tree <- ape::read.tree(path("erc_yeast", "343yeast_master.tre"))
rates <- labels_from_trees(path("erc_yeast", "domains_trees.tre.gz"), tree)
modules <- local_search(rates)
pairs <- local_pairs(rates)
print(modules, n = 30L)

protein <- function(domains) sub("_[0-9]+$", "", domains)
known <- read.delim(path("erc_yeast", "complex_association.tsv"), strip.white = TRUE)
complex <- function(domains) known$complex[match(domains, known$domain)]
same <- complex(pairs$gene1) == complex(pairs$gene2)
counted <- !is.na(same) & protein(pairs$gene1) != protein(pairs$gene2)
hits <- same[counted]
cat(
  "Of", length(hits), "pairs from different proteins,", sum(hits), "share a complex.",
  "Average precision:", mean((cumsum(hits) / seq_along(hits))[hits]), "\n"
)

judge <- function(name, sets) {
  holds_pair <- function(genes) pairs$gene1 %in% genes & pairs$gene2 %in% genes
  together <- counted & Reduce(`|`, lapply(sets, holds_pair))
  proteins <- lapply(sets, function(genes) unique(protein(genes)))
  found <- suppressMessages(enrich(proteins, data.frame(protein(known$domain), known$complex)))
  cat(
    length(sets), name, "hold", sum(together), "pairs, and", mean(same[together]),
    "of them share a complex. Enriched:", unique(found$term[found$p_adjusted < 0.05]), "\n"
  )
}
judge("modules", modules$genes)
network <- ccm_cluster(ccm_network(pairs))
judge("clusters of pairs", split(igraph::V(network)$name, igraph::V(network)$cluster))
