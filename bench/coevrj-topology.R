# The CPU time until every split of DS1 is within 0.04 of the reference, under JC: one run of
# coevrj() at its defaults, beside one run of MrBayes with its default four chains.
#
# Each program runs for a fixed length. Its draws so far, less the first quarter, are compared with
# the reference at lengths that grow by a tenth, and time is taken as proportional to length.
# Arguments: the seeds. With ALONE=1, MrBayes is not run.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

seeds <- if (length(commandArgs(TRUE)) > 0L) as.integer(commandArgs(TRUE)) else 1:5
generations <- 1.2e6
alignment <- read_alignment(help$shared_file("DS1.fasta"))
taxa <- rownames(alignment)

# With 27 taxa, a split is exactly a number whose bits are its side without the first taxon.
as_number <- function(tips) {
  sum(2^(if (1L %in% tips) setdiff(seq_along(taxa), tips) else tips))
}
reference <- help$reference_splits("DS1", taxa)
sides <- strsplit(names(reference), ",")
names(reference) <- vapply(sides, function(x) as_number(match(x, taxa)), 0)

# A matrix with the inner splits of a tree in each column. `numbers` gives the taxon of each tip.
splits_of <- function(trees, numbers) {
  vapply(seq_along(trees), function(i) {
    tree <- trees[[i]]
    vapply(ape::prop.part(tree)[-1L], function(tips) as_number(numbers(tree)[tips]), 0)
  }, numeric(length(taxa) - 3L))
}

# `at` is the share of the run that had passed at each tree.
time_to_reference <- function(splits, at, cpu) {
  shares <- rev(1.1^-(0:50))
  errors <- vapply(shares, function(share) {
    used <- at > share / 4 & at <= share
    found <- c(table(splits[, used])) / sum(used)
    if (sum(used) < 20L) 1 else help$largest_difference(found, reference)
  }, 0)
  stays <- rev(cumsum(rev(errors > 0.04)) == 0L)
  c(
    first = cpu * c(shares[errors <= 0.04], Inf)[[1L]],
    for_good = cpu * c(shares[stays], Inf)[[1L]],
    cpu = cpu, last_error = errors[[length(errors)]]
  )
}

results <- t(vapply(seeds, function(seed) {
  set.seed(seed)
  iterations <- 20000
  fit <- help$timed(coevrj(
    alignment,
    pair_model = "none", site_model = "jc", runs = 1, threads = 1, max_draws = 6000,
    until = coevrj_until(ess = Inf, iterations = iterations)
  ))
  fit$value$kept <- which(fit$value$runs[[1L]]$draws$iteration > 200)
  at <- fit$value$runs[[1L]]$draws$iteration[fit$value$kept] / iterations
  splits <- splits_of(coevrj_trees(fit$value), function(tree) seq_along(taxa))
  ours <- time_to_reference(splits, at, fit$cpu)
  if (nzchar(Sys.getenv("ALONE"))) {
    return(c(coevrs = ours, mrbayes = NA * ours))
  }

  peer <- help$timed(help$run_mrbayes(alignment, "jc", generations, generations / 4000, 4L, seed))
  trees <- ape::read.nexus(paste0(peer$value, ".t"))
  splits <- splits_of(trees, function(tree) as.integer(sub("t", "", tree$tip.label)))
  theirs <- time_to_reference(splits, (seq_along(trees) - 1) / (length(trees) - 1), peer$cpu)
  message("Seed ", seed, ": ", toString(signif(c(ours, theirs), 3L)))
  c(coevrs = ours, mrbayes = theirs)
}, numeric(8L)))
print(signif(rbind(results, median = apply(results, 2L, stats::median)), 3L))
