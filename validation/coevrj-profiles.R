# The paper's prior on profiles beside the shared one: on simulated alignments of 300 sites without
# pairs and with ten, and on the SRP RNA. Argument: the number of replicates.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

n_replicates <- c(as.integer(commandArgs(TRUE)), 10L)[[1L]]

tally <- function(alignment, profiles, iterations = 400) {
  fit <- help$to_the_limit(coevrj(
    alignment,
    priors = coevrj_priors(profiles = profiles), runs = 1, warm_up = 100, threads = 1,
    until = coevrj_until(ess = Inf, iterations = iterations)
  ))
  called <- coevrj_pairs(fit, 0.95)$in_structure
  c(n_pairs = coef(fit)[["n_pairs"]], true = sum(called), false = sum(!called))
}

cases <- expand.grid(
  profiles = c("observed", "shared"), taxa = c(15L, 30L, 50L), planted = c(0L, 10L),
  stringsAsFactors = FALSE
)
means <- t(do.call(mapply, c(cases, USE.NAMES = FALSE, function(profiles, taxa, planted) {
  rowMeans(vapply(seq_len(n_replicates), function(replicate) {
    set.seed(500 + replicate)
    tally(coevrj_simulate(help$paper_tree(taxa), 300L, planted), profiles)
  }, numeric(3L)))
})))
print(cbind(cases, means), digits = 3L)

set.seed(1)
srp <- read_alignment(help$shared_file("srp-euk.sto"))
print(sapply(c("observed", "shared"), tally, alignment = srp, iterations = 3000), digits = 3L)
