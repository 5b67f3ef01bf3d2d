# False pairs in alignments without any, and true pairs in a coding gene. The argument is the number
# of replicates of each kind.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

n_replicates <- c(as.integer(commandArgs(TRUE)), 5L)[[1L]]
cells <- function(...) ape::as.character.DNAbin(coevrj_simulate(...))

# Each position has the rate, bases and exchange rates that are usual in a mitochondrial gene.
coding_gene <- function(tree, n_codons) {
  position <- function(rate, ...) {
    tree$edge.length <- rate * tree$edge.length
    cells(tree, n_codons, ...)
  }
  gene <- cbind(
    position(0.4, shape = 0.3, rates = c(1, 3, 1, 0.3, 12, 0.5), freqs = c(28, 22, 28, 22)),
    position(0.1, shape = 0.2, rates = c(2, 3, 1, 3, 3, 0.5), freqs = c(18, 26, 15, 41)),
    position(2.5, shape = 2, rates = c(1, 20, 1, 1, 15, 1), freqs = c(40, 28, 5, 27))
  )
  gene[, order(rep(seq_len(n_codons), 3L))]
}

# Deletions of whole clades, and a few columns that hardly any sequence has.
with_gaps <- function(alignment, tree) {
  clades <- ape::prop.part(tree)[-1L]
  for (first in sample(ncol(alignment) - 10L, 20L)) {
    alignment[tree$tip.label[sample(clades, 1L)[[1L]]], first + 0:sample(9L, 1L)] <- "-"
  }
  for (column in sample(ncol(alignment), 20L)) {
    alignment[, column] <- sample(c(sample(c("a", "c", "g", "t")), rep("-", nrow(alignment) - 4L)))
  }
  alignment
}

uneven <- function(tree, n_sites) {
  cells(tree, n_sites, shape = 0.5, rates = c(1, 4, 1, 1, 6, 1), freqs = c(3, 2, 3, 2))
}

kinds <- list(
  "Coev, 15 x 300" = list(15L, "coev", function(tree) uneven(tree, 300L)),
  "Coev, coding, 30 x 450" = list(30L, "coev", function(tree) coding_gene(tree, 150L)),
  "RNA, 30 x 150" = list(30L, "rna", function(tree) uneven(tree, 150L)),
  "RNA, gappy, 50 x 150" = list(50L, "rna", function(tree) with_gaps(uneven(tree, 150L), tree))
)

analyse <- function(alignment, ...) {
  suppressMessages(coevrj(alignment, ..., until = coevrj_until(goal = "pairs")))
}

set.seed(1)
for (kind in names(kinds)) {
  found <- replicate(n_replicates, {
    setting <- kinds[[kind]]
    fit <- analyse(setting[[3L]](help$paper_tree(setting[[1L]])), pair_model = setting[[2L]])
    c(
      largest = max(0, coevrj_pairs(fit)$probability),
      n_pairs = mean(posterior::as_draws_df(fit)$n_pairs),
      no_pairs = glance(fit)$no_pairs, parts = length(fit$spec$part_names)
    )
  })
  cat(kind, "\n")
  print(round(found, 2L))
}

cat("Pairs planted in a coding gene of 50 x 450\n")
print(replicate(n_replicates, {
  tree <- help$paper_tree()
  gene <- coding_gene(tree, 150L)
  planted <- coevrj_simulate(tree, 40L, 20L)
  columns <- sort(sample(ncol(gene), 40L))
  gene[, columns] <- ape::as.character.DNAbin(planted)
  truth <- with(attr(planted, "pairs"), paste(columns[site1], columns[site2]))
  called <- with(coevrj_pairs(analyse(gene)), paste(site1, site2)[significant])
  c(planted = length(truth), called = length(called), true = sum(called %in% truth))
}))

gene <- read_alignment("tests/testthat/cases/codon-positions/independent.fa")
fit <- suppressMessages(coevrj(gene))
print(fit)
print(tidy(fit)[3L, ])
