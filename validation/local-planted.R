# Error rates on planted modules.
# Usage: Rscript validation/local-planted.R [runs] [pattern of scenarios] [first seed]
library(coevrs)
args <- commandArgs(TRUE)
runs <- as.integer(c(args, 100L)[[1L]])
pattern <- c(args[-1L], ".")[[1L]]
seeds <- as.integer(c(args[-(1:2)], 1L)[[1L]]) + seq_len(runs) - 1L

scenario <- function(measure = "distance", simulate = list(), search = list()) {
  list(simulate = c(measure = measure, simulate), search = c(measure = measure, search))
}
scenarios <- list(
  "distance, the paper's" = scenario(),
  "distance, Gaussian noise" = scenario(simulate = list(noise = "normal", noise_sd = 0.087)),
  "correlation" = scenario("correlation"),
  "state" = scenario("state"),
  "trend" = scenario("trend"),
  "state, any overlap" = scenario("state", list(shared = 1)),
  "trend, any overlap" = scenario("trend", list(shared = 1)),
  "grower" = scenario(search = list(method = "grower", threshold = 0.3)),
  "splitter" = scenario(search = list(method = "splitter", threshold = 0.3)),
  "grower, default threshold" = scenario(search = list(method = "grower")),
  "grower, state" = scenario("state", search = list(method = "grower")),
  "splitter, state" = scenario("state", search = list(method = "splitter"))
)
for (measure in c("distance", "correlation", "state", "trend")) {
  scenarios[[paste0(measure, ", on nodes")]] <- scenario(measure, list(on = "nodes"))
  scenarios[[paste0(measure, ", 10% NA")]] <- scenario(measure, list(missing = 0.1))
}

for (name in grep(pattern, names(scenarios), value = TRUE)) {
  errors <- vapply(seeds, function(seed) {
    set.seed(seed)
    sim <- do.call(local_simulate, scenarios[[name]]$simulate)
    search <- c(list(sim$labels, sim$tree), scenarios[[name]]$search)
    local_accuracy(do.call(local_search, search), sim$truth)
  }, double(4L))
  cat(
    sprintf("%-26s", name), sprintf("%.5f", rowMeans(errors)),
    " seeds with an error over 0.1:", seeds[apply(errors, 2L, max) > 0.1], "\n"
  )
}
