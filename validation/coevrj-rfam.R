# The quick answer on RNA families whose structure is known. Arguments: files in the data's
# alignments folder, if not the six Rfam families. With LONGER=20 in the environment, each fit is
# compared with another seed's run that is twenty times as long. CPU seconds cover both runs.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

files <- commandArgs(TRUE)
if (length(files) == 0L) {
  files <- file.path("rfam", list.files(help$shared_file("rfam")))
}
longer <- as.numeric(Sys.getenv("LONGER", "0"))

probabilities <- function(fit) {
  pairs <- coevrj_pairs(fit, 0)
  stats::setNames(pairs$probability, paste(pairs$site1, pairs$site2))
}

rows <- lapply(files, function(file) {
  alignment <- read_alignment(help$shared_file(file))
  set.seed(1)
  run <- help$timed(coevrj(alignment, pair_model = "rna", until = coevrj_until(goal = "pairs")))
  called <- subset(coevrj_pairs(run$value), significant)
  row <- data.frame(
    file, glance(run$value)[c("iterations", "converged")], cpu = run$cpu, seconds = run$wall,
    called = nrow(called), true = sum(called$in_structure), fewest = min(called$n_sequences)
  )
  if (longer > 0) {
    set.seed(2)
    until <- coevrj_until(ess = Inf, iterations = longer * row$iterations)
    long <- help$to_the_limit(coevrj(alignment, pair_model = "rna", until = until))
    row$difference <- help$largest_difference(probabilities(run$value), probabilities(long))
  }
  row
})
print(do.call(rbind, rows), digits = 3L)
