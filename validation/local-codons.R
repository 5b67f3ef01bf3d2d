# dN and dS beside PAML's. Usage: Rscript validation/local-codons.R, with COEVRS_DATA set and the
# program yn00 on the PATH.
library(coevrs)
path <- function(name) file.path(Sys.getenv("COEVRS_DATA"), "labels", "paml_codon", name)

# `distances` of each pair of sequences, in the order of yn00's table.
pairwise <- function(alignment, distances, ...) {
  pairs <- which(upper.tri(diag(nrow(alignment))), arr.ind = TRUE)
  t(apply(pairs, 1L, function(pair) distances(alignment[pair, ], ...)))
}

by_coevrs <- function(two, ...) {
  tree <- ape::stree(2L, tip.label = rownames(two))
  vapply(c("dN", "dS"), function(value) labels_from_codons(two, tree, value, ...)[[1L]], 1)
}

# The rows of the first table after `heading`.
table_after <- function(lines, heading, n) {
  lines <- lines[-seq_len(grep(heading, lines)[[1L]])]
  rows <- grep("^ +[0-9]+ +[0-9]+ +[0-9.]+ ", lines, value = TRUE)
  as.matrix(read.table(text = gsub("+-", "", rows[seq_len(n)], fixed = TRUE)))
}

by_yn00 <- function(two) {
  withr::local_dir(withr::local_tempdir())
  sequences <- apply(toupper(as.character(two)), 1L, paste, collapse = "")
  writeLines(c(paste(2L, ncol(two)), paste0(c("a", "b"), "   ", sequences)), "two.nuc")
  writeLines(c("seqfile = two.nuc", "outfile = yn", "weighting = 0"), "yn00.ctl")
  system2("yn00", stdout = FALSE)
  table_after(readLines("yn"), "seq. seq.", 1L)[, c(8L, 10L)]
}

for (name in c("abglobin.nuc", "lysozymeSmall.nuc")) {
  alignment <- read_alignment(path(name))
  gaps <- abs(pairwise(alignment, by_coevrs) - pairwise(alignment, by_yn00))
  cat(name, "differs from yn00 by at most", apply(gaps, 2L, max), "in", nrow(gaps), "pairs\n")
}

yang <- table_after(readLines(path("YN00abglobin.result")), "seq. seq.", 10L)[, 8:9]
ours <- pairwise(read_alignment(path("abglobin.nuc")), by_coevrs, kappa = 1.5804)
cat("Largest relative difference from Yang's table:", apply(abs(ours / yang - 1), 2L, max), "\n")

codeml <- read_codeml(path("lysozymeSmall.freeratio.mlc"))
ours <- labels_from_codons(path("lysozymeSmall.nuc"), attr(codeml, "tree"))
print(round(cbind(coevrs = ours[, 1L], codeml = codeml[, 1L]), 2L))
