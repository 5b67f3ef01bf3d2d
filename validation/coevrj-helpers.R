# Shared by validation/coevrj-*.R and bench/coevrj-*.R, which run from the package's root.

library(coevrs)
options(cli.progress_show_after = Inf, width = 120L, warn = 1L)

shared_file <- function(name) {
  folder <- Sys.getenv("COEVRS_DATA")
  stopifnot("Set COEVRS_DATA to the folder of the data." = nzchar(folder))
  file.path(folder, "alignments", name)
}

# The value of `code`, with the CPU seconds (child processes included) and the seconds that it took.
timed <- function(code) {
  used <- system.time(value <- to_the_limit(code))
  list(value = value, cpu = sum(used[c(1L, 2L, 4L, 5L)], na.rm = TRUE), wall = used[["elapsed"]])
}

# Many runs are meant to end at their limit. Scripts report convergence where it matters.
to_the_limit <- function(code) {
  suppressWarnings(code, classes = "coevrs_warning_convergence")
}

# A split, named by its side without the taxon that sorts first.
split_key <- function(side, taxa) {
  taxa <- sort(taxa)
  paste(if (taxa[[1L]] %in% side) setdiff(taxa, side) else sort(side), collapse = ",")
}

fit_splits <- function(fit) {
  splits <- coevrj_splits(fit, min_probability = 0.002)
  stats::setNames(splits$probability, vapply(splits$taxa, split_key, "", fit$taxa))
}

reference_splits <- function(name, taxa) {
  table <- utils::read.delim(shared_file(paste0(name, "-splits.tsv")))
  stats::setNames(table$probability, vapply(strsplit(table$taxa, ","), split_key, "", taxa))
}

# Of named probabilities, in which a missing name stands for 0.
probability_of <- function(probabilities, keys) {
  unname(c(0, probabilities)[1L + match(keys, names(probabilities), 0L)])
}

largest_difference <- function(a, b) {
  keys <- union(names(a), names(b))
  max(abs(probability_of(a, keys) - probability_of(b, keys)))
}

# The paper's design: a random tree whose branches are exponential with rate 15.
paper_tree <- function(n_taxa = 50L) {
  ape::rtree(n_taxa, rooted = FALSE, br = function(n) stats::rexp(n, 15))
}

small_alignment <- function() {
  set.seed(1)
  coevrj_simulate(paper_tree(20L), 200L, 10L)
}

# Runs one MrBayes analysis under coevrj()'s default priors, and returns the stem of its files.
run_mrbayes <- function(alignment, site_model, generations, every, chains, seed, codons = FALSE) {
  stem <- file.path(tempfile("mrbayes"), "run")
  dir.create(dirname(stem))
  sequences <- apply(ape::as.character.DNAbin(alignment), 1L, paste, collapse = "")
  sequences <- gsub("(.{100})", "\\1\n", sequences, perl = TRUE)
  writeLines(con = paste0(stem, ".nex"), c(
    "#NEXUS", "begin data;",
    sprintf("dimensions ntax=%d nchar=%d;", nrow(alignment), ncol(alignment)),
    "format datatype=dna gap=- missing=?;", "matrix",
    paste0("t", seq_along(sequences), " ", sequences), ";", "end;", "begin mrbayes;",
    sprintf("set autoclose=yes nowarn=yes seed=%d swapseed=%d;", seed, seed),
    "set usebeagle=yes beaglesse=yes;",
    if (codons) {
      c(
        sprintf("charset codon%d = %d-.\\3;", 1:3, 1:3),
        "partition codons = 3: codon1, codon2, codon3;", "set partition=codons;"
      )
    },
    "prset brlenspr=unconstrained:exp(10) shapepr=exp(0.005);",
    switch(site_model,
      jc = "lset nst=1; prset statefreqpr=fixed(equal);",
      gtr_gamma = "lset nst=6 rates=gamma ngammacat=4;"
    ),
    if (codons) "unlink statefreq=(all) revmat=(all) shape=(all); prset ratepr=variable;",
    sprintf(
      "mcmc nruns=1 nchains=%d ngen=%.0f samplefreq=%d printfreq=%.0f checkpoint=no file=%s;",
      chains, generations, every, generations, stem
    ),
    "end;"
  ))
  stopifnot(system2("mb", paste0(stem, ".nex"), stdout = FALSE) == 0L)
  stem
}

# MrBayes's draws under coevrs's names.
mrbayes_draws <- function(stem) {
  draws <- utils::read.delim(paste0(stem, ".p"), skip = 1L, check.names = FALSE)
  draws <- draws[setdiff(names(draws), c("Gen", "LnPr", "lnPrior", ""))]
  part <- sub("^[^{]*(\\{all\\})?", "", names(draws))
  name <- sub("^pi\\((.)\\)", "freq_\\1", sub("\\{.*", "", names(draws)))
  name <- sub("^r\\((.)<->(.)\\)", "rate_\\1\\2", name)
  known <- c(
    LnL = "log_lik", lnLike = "log_lik", TL = "tree_length", alpha = "shape", m = "part_rate"
  )
  name <- ifelse(name %in% names(known), known[name], name)
  stats::setNames(draws, paste0(name, sub("\\{(.)\\}", "[codon\\1]", part)))
}

# The most memory that this process has held. Linux alone reports it.
peak_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1024
}
