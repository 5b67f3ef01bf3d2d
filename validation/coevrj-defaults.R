# How long the six Rfam families take to converge with every default, under both pair models.
# Arguments: cases such as RF00011:coev, if not all twelve. An analysis is given up after 600 CPU
# seconds, which is five minutes of two cores.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

cases <- commandArgs(TRUE)
if (length(cases) == 0L) {
  families <- sub("[.].*", "", list.files(help$shared_file("rfam")))
  cases <- paste0(families, ":", rep(c("rna", "coev"), each = length(families)))
}

for (case in strsplit(cases, ":")) {
  alignment <- read_alignment(help$shared_file(paste0("rfam/", case[[1L]], ".sto.gz")))
  set.seed(as.integer(Sys.getenv("SEED", "1")))
  until <- coevrj_until(seconds = 30)
  run <- help$timed(coevrj(alignment, pair_model = case[[2L]], until = until))
  # Pauses do not change the draws.
  while (run$value$stopped != "converged" && run$cpu < 600) {
    more <- help$timed(coevrj_resume(run$value))
    run <- list(value = more$value, cpu = run$cpu + more$cpu, wall = run$wall + more$wall)
  }
  called <- subset(coevrj_pairs(run$value), significant)
  shown <- c("iterations", "converged", "ess", "rhat", "asdsf", "pair_agreement")
  print(digits = 3L, row.names = FALSE, data.frame(
    family = case[[1L]], model = case[[2L]], glance(run$value)[shown], cpu = run$cpu,
    seconds = run$wall, called = nrow(called), true = sum(called$in_structure)
  ))
}
