# The share of data sets without co-evolution in which the default search reports a module.
# Usage: Rscript validation/local-null.R [runs] [pattern of scenarios]
library(coevrs)
source("validation/local-null-helpers.R")
args <- commandArgs(TRUE)
runs <- as.integer(c(args, 100L)[[1L]])
pattern <- c(args[-1L], ".")[[1L]]

measures <- c("distance", "correlation", "state", "trend")
cat(sprintf("%-26s", paste("Of", runs, "runs")), measures, "\n")
for (name in grep(pattern, names(scenarios), value = TRUE)) {
  found <- vapply(seq_len(runs), function(seed) {
    set.seed(seed)
    labels <- suppressWarnings(suppressMessages(scenarios[[name]]()))
    is_count <- grepl("families", name, fixed = TRUE)
    states <- if (is_count) labels_direction(labels) else labels > median(labels, na.rm = TRUE)
    c(vapply(measures, function(measure) {
      nrow(local_search(if (measure == "state") states else labels, measure = measure)) > 0L
    }, NA), isTRUE(attr(labels, "named")))
  }, logical(5L))
  cat(sprintf("%-26s", name), sprintf("%8d", rowSums(found)[1:4]), "\n")
  if (any(found[5L, ])) {
    cat("  Both genomes were named in", sum(found[5L, ]), "runs; modules in the others:",
        found[1:4, ] %*% !found[5L, ], "\n")
  }
}
