# The share of data sets without co-evolution in which the default search reports a module.
# Usage: Rscript validation/local-null.R [runs] [pattern of scenarios]
library(coevrs)
args <- commandArgs(TRUE)
runs <- as.integer(c(args, 100L)[[1L]])
pattern <- c(args[-1L], ".")[[1L]]

# Labels drawn by `draw(n, rate, branch)`, with a log-normal rate for each gene and each branch.
with_rates <- function(draw, sd = 1) {
  function() {
    sim <- local_simulate(n_modules = 0)
    n_edges <- nrow(sim$labels)
    rate <- rep(rlnorm(ncol(sim$labels), 0, sd), each = n_edges)
    as_labels(matrix(draw(length(rate), rate, rlnorm(n_edges, 0, 0.7)), n_edges), sim$tree)
  }
}

# Independent families on CAFE's mammal tree, by a simulator that shares nothing with the package:
# root counts from the real table, and gamma rates around CAFE's estimate.
families <- function(on = "branches", n = 12653L) {
  dir <- file.path(Sys.getenv("COEVRS_DATA"), "labels", "cafe_mammals")
  tree <- ape::read.tree(file.path(dir, "mammals_tree.txt"))
  real <- read.delim(file.path(dir, "mammal_gene_families.txt.gz"))
  counts <- matrix(0L, nrow(tree$edge) + 1L, n)
  counts[length(tree$tip.label) + 1L, ] <- pmax(1L, sample(real$cow, n, replace = TRUE))
  rate <- 0.0018 * rgamma(n, shape = 1)
  for (e in seq_len(nrow(tree$edge))) {
    alpha <- 1 - 1 / (1 + rate * tree$edge.length[[e]])
    survivors <- rbinom(n, counts[tree$edge[e, 1L], ], 1 - alpha)
    births <- rnbinom(n, pmax(survivors, 1L), 1 - alpha) * (survivors > 0L)
    counts[tree$edge[e, 2L], ] <- survivors + births
  }
  tips <- counts[seq_along(tree$tip.label), ]
  rownames(tips) <- tree$tip.label
  labels_from_counts(tips[, colSums(tips) > 0L], tree, on = on)
}

# Gene trees whose lengths are counts of substitutions, in genes of unequal rate and size.
gene_trees <- function(n = 500L) {
  tree <- ape::rtree(30L, br = function(n) rlnorm(n, -4, 1))
  genes <- lapply(seq_len(n), function(i) {
    sites <- rlnorm(1L, 6, 0.7)
    changes <- rpois(nrow(tree$edge), tree$edge.length * rlnorm(1L, 0, 0.7) * sites)
    tree$edge.length <- changes / sites
    tree
  })
  labels_from_trees(genes, tree)
}

scenarios <- list(
  "uniform noise" = function() local_simulate(n_modules = 0)$labels,
  "own rates, log-normal" = with_rates(function(n, rate, branch) rate * branch * rlnorm(n, 0, 0.5)),
  "own rates, times uniform" = with_rates(function(n, rate, branch) rate * runif(n, 0, 3), 0.5),
  "own rates, plus uniform" = with_rates(function(n, rate, branch) log(rate) + runif(n, 0, 3)),
  "own rates, Poisson" = with_rates(function(n, rate, branch) rpois(n, 3 * rate * branch)),
  "gene trees" = gene_trees,
  "families" = families,
  "families, on nodes" = function() families("nodes")
)

measures <- c("distance", "correlation", "state", "trend")
cat(sprintf("%-26s", paste("Of", runs, "runs")), measures, "\n")
for (name in grep(pattern, names(scenarios), value = TRUE)) {
  found <- vapply(seq_len(runs), function(seed) {
    set.seed(seed)
    labels <- scenarios[[name]]()
    is_count <- startsWith(name, "families")
    states <- if (is_count) labels_direction(labels) else labels > median(labels, na.rm = TRUE)
    vapply(measures, function(measure) {
      nrow(local_search(if (measure == "state") states else labels, measure = measure)) > 0L
    }, NA)
  }, logical(4L))
  cat(sprintf("%-26s", name), sprintf("%8d", rowSums(found)), "\n")
}
