# Split probabilities under JC, at the default settings, against the references from ten long
# MrBayes runs. Arguments: the seeds.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

seeds <- if (length(commandArgs(TRUE)) > 0L) as.integer(commandArgs(TRUE)) else 1:5
for (name in c("DS3", "DS1")) {
  alignment <- read_alignment(help$shared_file(paste0(name, ".fasta")))
  reference <- help$reference_splits(name, rownames(alignment))
  for (seed in seeds) {
    set.seed(seed)
    run <- help$timed(coevrj(alignment, pair_model = "none", site_model = "jc", threads = 1))
    about <- glance(run$value)
    cat(sprintf(
      "%s, seed %d: %.0f iterations, %.1f CPU s, standard error %.3f, largest difference %.3f\n",
      name, seed, about$iterations, run$cpu, about$split_error,
      help$largest_difference(help$fit_splits(run$value), reference)
    ))
  }
}
