# The time of the local search on two threads, beside Cheng and Church's biclustering.
# Usage: Rscript bench/local-search.R [large]
library(coevrs)
seconds <- function(expression, times = 1L) {
  expression <- substitute(expression)
  frame <- parent.frame()
  median(replicate(times, system.time(eval(expression, frame))[["elapsed"]]))
}
simulate <- function(n_genes, n_edges, measure = "distance") {
  set.seed(1)
  local_simulate(n_edges / 2 + 1, n_genes, 3, measure)
}
time_search <- function(n_genes, n_edges, measure = "distance", times = 1L, ...) {
  sim <- simulate(n_genes, n_edges, measure)
  time <- seconds(modules <- local_search(sim$labels, measure = measure, ...), times)
  cat(sprintf(
    "%5d genes, %3d branches, %-11s %-8s %7.3f s, largest error %.3f\n",
    n_genes, n_edges, measure, c(list(...)$method, "auto")[[1L]], time,
    max(local_accuracy(modules, sim$truth))
  ))
}
measures <- c("distance", "correlation", "state", "trend")

if ("large" %in% commandArgs(TRUE)) {
  sim <- simulate(20000, 700, "correlation")
  labels <- replace(sim$labels, runif(length(sim$labels)) < 0.1, NA)
  cat("All pairs of 20,000 genes on 700 branches:", seconds(local_pairs(labels, sim$tree)), "s\n")
  rm(sim, labels)
  for (measure in measures) time_search(20000, 500, measure)
  cat(grep("VmHWM", readLines("/proc/self/status"), value = TRUE), "\n")
  quit()
}

for (measure in measures) time_search(3000, 50, measure, times = 3L)
for (method in c("grower", "splitter")) time_search(3000, 50, method = method, threshold = 0.3)
if (requireNamespace("biclust", quietly = TRUE)) {
  labels <- t(simulate(3000, 50)$labels)
  time <- seconds(biclust::biclust(labels, biclust::BCCC(), delta = 0.01, alpha = 1.2, number = 3))
  cat("Cheng-Church:", time, "s\n")
}
if (nzchar(Sys.getenv("COEVRS_DATA"))) {
  dir <- file.path(Sys.getenv("COEVRS_DATA"), "labels", "cafe_mammals")
  tree <- ape::read.tree(file.path(dir, "mammals_tree.txt"))
  counts <- read_profiles(file.path(dir, "mammal_gene_families.txt.gz"), tree)
  cat("Ancestral counts:", seconds(labels_from_counts(counts, tree, simulations = 0L)), "s\n")
  cat("With their null:", seconds(labels_from_counts(counts, tree)), "s\n")
}
