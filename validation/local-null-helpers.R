# Labels of genes that evolve independently, for validation/local-null.R.

# Labels drawn by `draw(n, rate, branch)`, with a log-normal rate for each gene and each branch.
# The genes' rates have no effect on the share `noisy` of the branches.
with_rates <- function(draw, sd = 1, noisy = 0) {
  function() {
    sim <- local_simulate(n_modules = 0)
    n_edges <- nrow(sim$labels)
    rate <- matrix(rlnorm(ncol(sim$labels), 0, sd), n_edges, ncol(sim$labels), byrow = TRUE)
    for (e in sample.int(n_edges, round(noisy * n_edges))) rate[e, ] <- sample(rate[e, ])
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
# Each lacks up to the share `missing` of the species.
# `clock(tree)` gives a gene's own rate on each branch, and `distort(lengths, is_tip)` may change
# its lengths.
gene_trees <- function(n = 500L, n_tips = 30L, missing = 0, distort = function(x, is_tip) x,
                       clock = function(tree) 1) {
  tree <- ape::rtree(n_tips, br = function(n) rlnorm(n, -4, 1))
  genes <- lapply(seq_len(n), function(i) {
    sites <- rlnorm(1L, 6, 0.7)
    changes <- rpois(nrow(tree$edge), tree$edge.length * rlnorm(1L, 0, 0.7) * sites * clock(tree))
    tree$edge.length <- distort(changes / sites, tree$edge[, 2L] <= n_tips)
    ape::drop.tip(tree, sample.int(n_tips, runif(1L, 0, missing) * n_tips))
  })
  labels_from_trees(genes, tree)
}

# The log rate is Brownian motion, and varies a little more from branch to branch.
relaxed_clock <- function(tree) {
  exp(ape::rTraitCont(tree, sigma = 1, ancestor = TRUE)[tree$edge[, 2L]] +
        rnorm(nrow(tree$edge), 0, 0.25))
}

# The rate changes once, in a clade that is the gene's own choice.
one_shift <- function(tree) {
  shifts <- double(nrow(tree$edge) + 1L)
  shifts[[sample(tree$edge[tree$edge[, 2L] > length(tree$tip.label), 2L], 1L)]] <- rnorm(1L, 0, 0.7)
  tree$edge.length <- shifts[tree$edge[, 2L]]
  exp(ape::node.depth.edgelength(tree)[tree$edge[, 2L]] + rnorm(nrow(tree$edge), 0, 0.25))
}

# One gene in ten has a tip of length 10, as a wrong orthologue gets.
saturate <- function(lengths, is_tip) {
  if (runif(1L) < 0.1) replace(lengths, sample(which(is_tip), 1L), 10) else lengths
}

cap <- function(lengths, is_tip) pmin(lengths, 0.1)

# Independent genes that come and go slowly, in 25 genomes of which two have each other's names.
# The attribute `named` says whether a warning named both.
swapped <- function(n = 1000L) {
  tree <- ape::rtree(25L)
  present <- matrix(runif(n) < 0.5, nrow(tree$edge) + 1L, n, byrow = TRUE)
  rate <- rlnorm(n, -2.5, 0.7)
  for (e in seq_len(nrow(tree$edge))) {
    flips <- runif(n) < (1 - exp(-2 * rate * tree$edge.length[[e]])) / 2
    present[tree$edge[e, 2L], ] <- xor(present[tree$edge[e, 1L], ], flips)
  }
  two <- sample.int(25L, 2L)
  profiles <- present[1:25, ] + 0L
  dimnames(profiles) <- list(replace(tree$tip.label, two, tree$tip.label[rev(two)]), seq_len(n))
  labels <- suppressWarnings(labels_from_profiles(profiles, tree))
  structure(labels, named = all(tree$tip.label[two] %in% attr(labels, "misfits")$genome))
}

# Gene trees that lack up to 40% of the species, with lengths fitted to simulated sequences.
estimated_trees <- function(n = 500L) {
  tree <- ape::rtree(20L, br = function(n) rlnorm(n, -3.5, 1))
  genes <- lapply(seq_len(n), function(i) {
    own <- ape::unroot(ape::keep.tip(tree, sample(tree$tip.label, sample(12:20, 1L))))
    sites <- phangorn::simSeq(own, round(rlnorm(1L, 6, 0.5)), rate = rlnorm(1L, 0, 0.5))
    quiet <- phangorn::pml.control(epsilon = 1e-3, maxit = 1L, trace = 0L)
    phangorn::optim.pml(phangorn::pml(own, sites), control = quiet)$tree
  })
  labels_from_trees(genes, tree)
}

# Codon alignments, each gene with its own length, rate and dN/dS. A base mutates at random, and a
# new amino acid is kept with probability dN/dS.
codons <- function(n = 500L) {
  tree <- ape::rtree(10L, br = function(n) rlnorm(n, -2.5, 0.7))
  bases <- as.matrix(expand.grid(rep(list(c("a", "c", "g", "t")), 3L)))
  amino <- as.vector(as.character(ape::trans(ape::as.DNAbin(unname(bases)))))
  mutate <- function(codons, chance, omega) {
    for (place in c(1L, 4L, 16L)) {
      old <- (codons - 1L) %/% place %% 4L
      new <- codons + place * ((old + sample.int(3L, length(old), TRUE)) %% 4L - old)
      kept <- chance * (amino[new] != "*") * ifelse(amino[new] == amino[codons], 1, omega)
      codons <- ifelse(runif(length(old)) < kept, new, codons)
    }
    codons
  }
  genes <- lapply(seq_len(n), function(i) {
    rate <- rlnorm(1L, 0, 0.4)
    omega <- rbeta(1L, 1.5, 5)
    at <- list()
    at[[11L]] <- sample(which(amino != "*"), round(rlnorm(1L, 5.3, 0.5)), TRUE)
    for (e in seq_len(nrow(tree$edge))) {
      at[[tree$edge[e, 2L]]] <- mutate(at[[tree$edge[e, 1L]]], rate * tree$edge.length[[e]], omega)
    }
    tips <- t(sapply(rlang::set_names(at[1:10], tree$tip.label), function(x) c(t(bases[x, ]))))
    ape::as.DNAbin(tips[sample.int(10L, sample(8:10, 1L)), ])
  })
  labels_from_codons(genes, tree)
}

# Brownian motion at the nodes, each gene at its own pace. With `reconstructed`, the inner nodes
# are estimated from the tips by maximum likelihood.
brownian <- function(reconstructed = FALSE, n = 2000L, n_tips = sample(10:26, 1L)) {
  tree <- ape::rtree(n_tips, br = function(n) rlnorm(n, 0, 0.7))
  values <- matrix(rnorm(n), nrow(tree$edge) + 1L, n, byrow = TRUE)
  pace <- rlnorm(n, 0, 0.3)
  for (e in seq_len(nrow(tree$edge))) {
    step <- rnorm(n, 0, pace * sqrt(tree$edge.length[[e]]))
    values[tree$edge[e, 2L], ] <- values[tree$edge[e, 1L], ] + step
  }
  if (reconstructed) {
    ties <- matrix(0, nrow(values), nrow(values))
    ties[rbind(tree$edge, tree$edge[, 2:1])] <- 1 / tree$edge.length
    tips <- seq_along(tree$tip.label)
    precision <- (diag(rowSums(ties)) - ties)[-tips, -tips]
    values[-tips, ] <- solve(precision, ties[-tips, tips] %*% values[tips, ])
  }
  as_labels(values, tree)
}

# Rates that drift: each branch keeps the share `inherited` of its parent's log rate. That holds on
# the first `part` of the branches, which are neighbours.
drifting <- function(inherited = runif(1L, 0.1, 0.4), n = 500L, part = 1) {
  tree <- ape::rtree(40L)
  rates <- matrix(rnorm(nrow(tree$edge) * n), ncol = n)
  parents <- match(tree$edge[, 1L], tree$edge[, 2L])
  for (e in which(!is.na(parents) & seq_along(parents) <= part * length(parents))) {
    rates[e, ] <- rates[e, ] + inherited * rates[parents[[e]], ]
  }
  as_labels(exp(rates), tree)
}

# Labels as a user's own matrix would be: without simulated genes.
bare <- function(labels) as_labels(labels[seq_len(nrow(labels)), ], attr(labels, "tree"))

log_normal <- function(n, rate, branch) rate * branch * rlnorm(n, 0, 0.5)
poisson <- function(n, rate, branch) rpois(n, 3 * rate * branch)
scenarios <- list(
  "uniform noise" = function() local_simulate(n_modules = 0)$labels,
  "own rates, log-normal" = with_rates(log_normal),
  "own rates, times uniform" = with_rates(function(n, rate, branch) rate * runif(n, 0, 3), 0.5),
  "own rates, plus uniform" = with_rates(function(n, rate, branch) log(rate) + runif(n, 0, 3)),
  "own rates, Poisson" = with_rates(poisson),
  "noisy quarter, log-normal" = with_rates(log_normal, noisy = 0.25),
  "noisy quarter, Poisson" = with_rates(poisson, noisy = 0.25),
  "noisy 60%, log-normal" = with_rates(log_normal, noisy = 0.6),
  "gene trees" = gene_trees,
  "gene trees, 300 species" = function() gene_trees(220L, 300L, 0.5),
  "gene trees, saturated tips" = function() gene_trees(200L, 16L, distort = saturate),
  "gene trees, with a ceiling" = function() gene_trees(200L, distort = cap),
  "gene trees, relaxed clock" = function() gene_trees(300L, clock = relaxed_clock),
  "gene trees, one shift each" = function() gene_trees(300L, clock = one_shift),
  "two swapped genomes" = swapped,
  "estimated trees" = estimated_trees,
  "drifting rates" = drifting,
  "drift in part of the tree" = function() drifting(runif(1L, 0.4, 0.8), 200L, 0.4),
  "codons" = codons,
  "Brownian" = brownian,
  "Brownian, reconstructed" = function() brownian(TRUE),
  "Brownian, 150 species" = function() brownian(runif(1L) < 0.5, 500L, 150L),
  "families" = families,
  "families, on nodes" = function() families("nodes"),
  "bare families" = function() bare(families()),
  "bare families, on nodes" = function() bare(families("nodes"))
)
