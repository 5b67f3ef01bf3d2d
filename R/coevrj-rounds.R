# Runs advance in rounds, and convergence is tested between them. Where rounds end, and how draws
# are thinned, depends on the iteration alone. A round is covered in legs, which a clock may cut
# short: that decides when results are saved, and never what they are.

# A leg on a worker may first have to wait in a queue, so it is longer.
leg_seconds <- c(here = 30, worker = 600)

# So long after the time limit, a survey that is still under way is given up.
grace_seconds <- 0.5

# Rounds grow with the run, so that testing stays a small part of the work.
round_end <- function(iteration, warm_up) {
  shortest <- max(25, min(100, warm_up %/% 2))
  end <- warm_up + 100
  while (end <= iteration) {
    end <- end + max(shortest, 10 * (end %/% 80))
  }
  end
}

new_run <- function() {
  list(state = raw(), iteration = 0, warm_up = Inf, tally = NULL, draws = NULL)
}

iterations_done <- function(fit) {
  min(vapply(fit$runs, `[[`, 0, "iteration"))
}

# Samples until `fit$until` is met. `save` is offered the fit after each leg, and at the end.
run_rounds <- function(fit, threads, save = function(fit, last) NULL, call = caller_env()) {
  began <- list(seconds = elapsed_seconds(), iteration = iterations_done(fit))
  deadline <- began$seconds + fit$until$seconds
  sample <- function(run) {
    expected <- usual_length[[fit$until$goal]] * fit$spec$warm_up
    allowance <- refining_iterations(fit)
    repeat {
      done <- iterations_done(fit)
      if (is.finite(fit$until$ess) && done == round_end(done - 1, fit$spec$warm_up)) {
        expected <- iterations_needed(fit, allowance)
        if (is.null(expected)) {
          return("converged")
        }
      }
      if (done >= fit$until$iterations || elapsed_seconds() >= deadline && done > 0) {
        return(if (done >= fit$until$iterations) "iterations" else "seconds")
      }
      shown <- leg_progress(run, fit, began, expected)
      leg <- advance_runs(fit, deadline, done == began$iteration, shown, call)
      fit <<- leg$fit
      if (leg$interrupted) {
        return("interrupt")
      }
      save(fit, last = FALSE)
    }
  }
  stopped <- tryCatch(
    with_run(sample, threads, "Sampling", call),
    interrupt = function(condition) "interrupt"
  )
  if (iterations_done(fit) == 0) {
    rlang::interrupt()
  }
  save(fit, last = TRUE)
  fit$stopped <- stopped
  pace <- (elapsed_seconds() - began$seconds) / (iterations_done(fit) - began$iteration)
  fit <- judge(with_burn_in(fit))
  warn_unconverged(fit, pace)
  fit
}

elapsed_seconds <- function() {
  proc.time()[["elapsed"]]
}

check_coevrj_memory <- function(fit, call) {
  chains <- fit$spec$chains * if (has_workers()) 1L else length(fit$runs)
  draws <- length(fit$runs) * fit$max_draws * 32 * length(fit$taxa)
  check_memory(
    chains * sum(rs_rj_cache_bytes(fit$spec)) + draws, "This analysis",
    "Use fewer {.arg chains}, {.arg runs}, sequences or sites.", call
  )
}

# Rust counts the iterations of one leg; the bar shows those of the whole call, and its time left.
leg_progress <- function(run, fit, began, expected) {
  show <- run$progress
  before <- iterations_done(fit)
  end <- round_end(before, fit$spec$warm_up)
  total <- min(fit$until$iterations, if (is.finite(fit$until$ess)) max(expected, end))
  run$progress <- function(done, ...) {
    done <- min(end, before + done %/% length(fit$runs))
    show(done - began$iteration, if (is.finite(total)) total - began$iteration else 0)
  }
  run
}

# One leg. Workers get a run each; otherwise the runs share this process's threads.
advance_runs <- function(fit, deadline, is_first, run, call) {
  end <- round_end(iterations_done(fit), fit$spec$warm_up)
  fit$thin <- 2^max(0, ceiling(log2(end / fit$max_draws)))
  task <- function(indices) {
    left <- deadline - elapsed_seconds()
    leg <- list(
      target = min(end, fit$until$iterations), stride = fit$thin,
      seconds = min(left, leg_seconds[[1L + has_workers()]]), cut_off = left + grace_seconds
    )
    if (is_first && is.finite(left)) {
      # However short the time, each call gets further than the last.
      leg[c("target", "cut_off")] <- list(iterations_done(fit) + 1, Inf)
    }
    list(
      spec = fit$spec, states = lapply(fit$runs[indices], `[[`, "state"), indices = indices,
      leg = leg
    )
  }
  interrupted <- FALSE
  collect <- function(indices, result) {
    fit$runs[indices] <<- Map(extend_run, fit$runs[indices], result$runs, fit$thin)
    interrupted <<- interrupted || result$interrupted
  }
  indices <- seq_along(fit$runs)
  if (has_workers()) {
    map_tasks(indices, task, advance_task, collect, run, call)
  } else {
    collect(indices, rust_value(advance_task(task(indices), run), call))
  }
  list(fit = fit, interrupted = interrupted)
}

advance_task <- function(task, run) {
  rs_rj_advance(task$spec, task$states, task$indices, task$leg, run)
}

extend_run <- function(old, new, thin) {
  draws <- if (is.null(old$draws)) new$draws else Map(c, old$draws, new$draws)
  new$draws <- lapply(draws, `[`, draws$iteration %% thin == 0)
  new
}

# `pace` is the seconds that an iteration took.
warn_unconverged <- function(fit, pace) {
  if (fit$converged) {
    return(invisible())
  }
  cause <- switch(fit$stopped,
    interrupt = "was interrupted",
    seconds = "reached its time limit",
    iterations = "reached its limit of iterations"
  )
  reasons <- unmet_reasons(fit)
  warn_coevrs("convergence", c(
    paste("CoevRJ", cause, "and has not converged."),
    rlang::set_names(reasons, rep("x", length(reasons))),
    i = paste0("{.fn coevrj_resume} carries on from this fit", time_left(fit, pace), "."),
    i = if (fit$until$goal == "all" && fit$spec$pair_model != "none") {
      "If only the pairs matter, {.code coevrj_until(goal = \"pairs\")} stops much sooner."
    }
  ))
}

time_left <- function(fit, pace) {
  seconds <- pace * (iterations_needed(fit, 0) - iterations_done(fit))
  if (!isTRUE(is.finite(seconds))) {
    return("")
  }
  units <- c(second = 1, minute = 60, hour = 3600, day = 86400)
  unit <- units[max(1L, which(seconds >= 2 * units))]
  amount <- max(2, signif(round(seconds / unit), 2L))
  paste0(", and may need about ", big_number(amount), " more ", names(unit), "s")
}
