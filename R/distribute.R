# After this many failures in a row, the fault lies with the plan rather than with a worker.
max_worker_failures <- 3L

# Calls `work(task(i), run)` for each of `indices`, and `collect(i, value)` here as each one ends.
# Under a future plan with workers, the calls run there and may end in any order. `work` must be a
# function of this package, and returns what Rust returned. `run` comes from with_run().
map_tasks <- function(indices, task, work, collect, run, call = caller_env()) {
  done <- 0L
  finish <- function(i, value) {
    collect(i, rust_value(value, call))
    done <<- done + 1L
    run$progress(done, length(indices))
  }
  here <- run
  here$progress <- function(part, whole) run$progress(done + part / max(whole, 1), length(indices))
  work_here <- function(i) finish(i, work(task(i), here))
  if (has_workers()) {
    map_on_workers(indices, task, work, finish, work_here, run, call)
  } else {
    for (i in indices) work_here(i)
  }
  invisible()
}

# A user who has set a plan has loaded future.
has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), c("sequential", "uniprocess"))
}

map_on_workers <- function(indices, task, work, finish, work_here, run, call) {
  running <- list()
  failures <- 0L
  fail <- function(job, cause) {
    # Jobs that were running together, as on one lost node, fail as one.
    failures <<- max(failures, job$after + 1L)
    if (failures > max_worker_failures) {
      stop_coevrs("workers", "The workers of the future plan keep failing.", call, parent = cause)
    }
    inform_coevrs("workers", "A worker failed, so its part is computed here.")
    work_here(job$i)
  }
  waiting <- as.list(indices)
  while (length(waiting) + length(running) > 0L) {
    if (length(waiting) > 0L && length(running) < future::nbrOfWorkers()) {
      future <- start_future(work, task(waiting[[1L]]), run)
      running <- c(running, list(list(i = waiting[[1L]], future = future, after = failures)))
      waiting <- waiting[-1L]
      next
    }
    ended <- Position(function(job) has_ended(job$future), running)
    if (is.na(ended)) {
      Sys.sleep(0.02)
      next
    }
    job <- running[[ended]]
    running <- running[-ended]
    value <- future_value(job$future)
    if (inherits(value, "FutureError")) {
      fail(job, value)
    } else {
      failures <- 0L
      finish(job$i, value)
    }
  }
}

# These three pass a FutureError, which is a fault of the worker and not of the work, as a value.
start_future <- function(work, task, run) {
  old <- options(future.globals.maxSize = Inf)
  on.exit(options(old))
  run$progress <- NULL
  globals <- list(on_worker = on_worker, work = work, task = task, run = run)
  tryCatch(
    future::future(
      quote(on_worker(work, task, run)), substitute = FALSE, globals = globals, seed = NULL
    ),
    FutureError = identity
  )
}

has_ended <- function(future) {
  inherits(future, "FutureError") || tryCatch(
    future::resolved(future), FutureError = function(e) TRUE
  )
}

future_value <- function(future) {
  if (inherits(future, "FutureError")) future else tryCatch(
    future::value(future), FutureError = identity
  )
}

# A worker may have an older processor than the machine that sends it work.
on_worker <- function(work, task, run) {
  widths <- rs_widths()
  run$simd <- c(intersect(run$simd, widths), widths)[[1L]]
  value <- work(task, c(run, progress = function(done, total) NULL))
  resume_jump()
  value
}
