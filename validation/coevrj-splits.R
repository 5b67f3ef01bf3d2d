# Split probabilities under JC against the references from ten long MrBayes runs.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

for (name in c("DS3", "DS1")) {
  alignment <- read_alignment(help$shared_file(paste0(name, ".fasta")))
  reference <- help$reference_splits(name, rownames(alignment))
  limits <- list(
    default = coevrj_until(),
    long = coevrj_until(ess = Inf, iterations = c(DS3 = 4000, DS1 = 15000)[[name]])
  )
  for (limit in names(limits)) {
    set.seed(1)
    run <- help$timed(coevrj(
      alignment,
      pair_model = "none", site_model = "jc", until = limits[[limit]], max_draws = 5000, threads = 1
    ))
    cat(sprintf(
      "%s, %s: %.0f iterations, %.1f CPU s, largest difference %.4f\n", name, limit,
      glance(run$value)$iterations, run$cpu,
      help$largest_difference(help$fit_splits(run$value), reference)
    ))
  }
}
