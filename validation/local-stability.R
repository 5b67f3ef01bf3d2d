# Whether the modules of public data change with the seed, the root, or the loss of one gene.
# Usage: Rscript validation/local-stability.R [runs], with COEVRS_DATA set.
library(coevrs)
`%||%` <- rlang::`%||%`
runs <- seq_len(as.integer(c(commandArgs(TRUE), 10L)[[1L]]))
path <- function(...) file.path(Sys.getenv("COEVRS_DATA"), "labels", ...)

# For each module with p < 1e-4 in any run: its genes' best Jaccard index in each other run.
compare <- function(name, results) {
  jaccard <- function(a, b) length(intersect(a, b)) / length(union(a, b))
  indices <- unlist(lapply(seq_along(results), function(i) {
    lapply(results[[i]]$genes[results[[i]]$p < 1e-4], function(genes) {
      vapply(results[-i], function(other) max(0, vapply(other$genes, jaccard, 1, genes)), 1)
    })
  })) %||% NA
  cat(sprintf(
    "%-16s modules: %s; Jaccard index: least %.2f, mean %.2f, share of 0.9 or more %.2f\n", name,
    toString(vapply(results, nrow, 1L)), min(indices), mean(indices), mean(indices >= 0.9)
  ))
}

with_seeds <- function(search) {
  lapply(runs, function(seed) {
    set.seed(seed)
    suppressWarnings(suppressMessages(search()))
  })
}

mammals <- path("rer_mammals", "subsetMammalGeneTrees.txt.gz")
data <- list(
  mammals = list(mammals, ape::read.tree(mammals)[[1L]]),
  yeast = list(
    path("erc_yeast", "domains_trees.tre.gz"),
    ape::read.tree(path("erc_yeast", "343yeast_master.tre"))
  )
)
for (name in names(data)) {
  file <- data[[name]][[1L]]
  tree <- data[[name]][[2L]]
  # Each run has another seed too.
  compare(paste(name, "roots"), with_seeds(function() {
    rooted <- ape::root(tree, sample(tree$tip.label, 1L), resolve.root = TRUE)
    local_search(labels_from_trees(file, rooted))
  }))
  labels <- labels_from_trees(file, tree)
  compare(paste(name, "less one"), with_seeds(function() {
    local_search(labels[, -sample.int(ncol(labels), 1L)])
  }))
}

tree <- ape::read.tree(path("cafe_mammals", "mammals_tree.txt"))
counts <- read_profiles(path("cafe_mammals", "mammal_gene_families.txt.gz"), tree)
compare("families", with_seeds(function() local_search(labels_from_counts(counts, tree))))
