# The CPU time of an iteration after the warm-up, and the memory of one run, as the taxa and the
# sites grow to ten times the paper's. A fifth of the sites coevolve. Each size runs in a forked
# process, so that it has a peak of memory of its own.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

measure <- function(n_taxa, n_sites) {
  set.seed(1)
  alignment <- coevrj_simulate(help$paper_tree(n_taxa), n_sites, n_sites / 10)
  until <- function(iterations) coevrj_until(ess = Inf, iterations = iterations)
  before <- help$peak_megabytes()
  warm <- help$timed(coevrj(alignment, runs = 1, warm_up = 30, until = until(130), threads = 1))
  more <- round(2e7 / (n_taxa * n_sites)) + 40
  later <- help$timed(coevrj_resume(warm$value, until(130 + more), threads = 1))
  data.frame(
    n_taxa = n_taxa, n_sites = n_sites, warm = warm$value$warmed_up, first_130_s = warm$cpu,
    iteration_ms = 1000 * later$cpu / more, megabytes = help$peak_megabytes() - before
  )
}

sizes <- data.frame(taxa = c(50, 150, 500, 50, 50), sites = c(1000, 1000, 1000, 3000, 10000))
table <- do.call(rbind, Map(function(taxa, sites) {
  parallel::mccollect(parallel::mcparallel(measure(taxa, sites)))[[1L]]
}, sizes$taxa, sizes$sites))
table$ns_per_cell <- 1e6 * table$iteration_ms / (table$n_taxa * table$n_sites)
print(table, digits = 3L)
