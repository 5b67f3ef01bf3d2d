# The 16S alignment at default settings, against its known structure.
# Arguments: the pair models, of "coev", "rna" and "coev+gamma".

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

alignment <- read_alignment(help$shared_file("ssu-bacteria.sto.gz"))
models <- if (length(commandArgs(TRUE)) > 0L) commandArgs(TRUE) else c("coev", "rna")
for (model in models) {
  set.seed(1)
  pair_model <- sub("+gamma", "", model, fixed = TRUE)
  pair_gamma <- if (model == "coev+gamma") TRUE
  run <- help$timed(coevrj(alignment, pair_model = pair_model, pair_gamma = pair_gamma))
  print(run$value)
  print(glance(run$value))
  pairs <- coevrj_pairs(run$value)
  called <- pairs$probability > 0.95
  print(c(
    called = sum(called), in_structure = sum(pairs$in_structure[called]),
    precision = mean(pairs$in_structure[called]), cpu = run$cpu, seconds = run$wall,
    peak_mb = help$peak_megabytes()
  ), digits = 3L)
}
