max_threads <- 1024L

# Calls `compute(run)`, where `run` tells Rust its threads, vector width and progress bar.
# `memory` is the limit for Rust's `Run::fits()`.
with_run <- function(compute, threads, label, call = caller_env(), memory = Inf) {
  threads <- check_count(threads, max = max_threads, call = call)
  hide_progress_in_documents()
  frame <- environment()
  bar <- NULL
  mention_at <- proc.time()[["elapsed"]] + 10
  # Rust first calls this after 50 ms, so a quick call never pays for a bar.
  progress <- function(done, total) {
    if (is.null(bar)) {
      bar <<- cli::cli_progress_bar(label, total = NA, .envir = frame, auto_terminate = FALSE)
    }
    if (proc.time()[["elapsed"]] > mention_at) {
      mention_at <<- Inf
      mention_idle_cores(threads)
    }
    cli::cli_progress_update(
      set = done, total = if (total > 0) total else NA, id = bar, .envir = frame
    )
  }
  run <- list(threads = threads, simd = simd_width(call), memory = memory, progress = progress)
  rust_value(compute(run), call)
}

mention_idle_cores <- function(threads, cores = rs_cores()) {
  if (cores > threads && !has_workers()) {
    inform_coevrs(
      "threads",
      c(i = "This runs on {threads} of {cores} cores. To use all of them, set
             {.code options(coevrs.threads = {cores})}."),
      .frequency = "once", .frequency_id = "coevrs_idle_cores"
    )
  }
}

simd_width <- function(call = caller_env()) {
  widths <- rs_widths()
  check_choice(getOption("coevrs.simd", widths), widths, "options(coevrs.simd)", call)
}

# A seed for Rust's generators, drawn from R's, so that set.seed() fixes every result.
draw_seed <- function() {
  sum(floor(stats::runif(2L) * 2^26) * c(2^26, 1))
}
