# The share of the time that checkpoints take, on an alignment of the paper's size.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

set.seed(1)
writing <- 0
invisible(suppressMessages(trace(
  "write_part",
  tracer = quote(started <- Sys.time()), where = asNamespace("coevrs"), print = FALSE,
  exit = quote(writing <<- writing + as.numeric(Sys.time() - started, units = "secs"))
)))
large <- coevrj_simulate(help$paper_tree(), 1000L, 100L)
until <- coevrj_until(ess = Inf, iterations = 2000)
run <- help$timed(coevrj(large, dir = tempfile(), until = until))
cat(sprintf("Checkpoints took %.2f of %.1f s\n", writing, run$wall))
