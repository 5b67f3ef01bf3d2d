# Runs advance in rounds, and convergence is tested between them. Where rounds end, and how draws
# are thinned, depends on the iteration alone. A round is covered in legs, which a clock may cut
# short: that decides when results are saved, and never what they are.

leg_seconds <- 30

# Rounds grow with the run, so that testing stays a small part of the work.
round_end <- function(iteration, warm_up) {
  end <- warm_up + 100
  while (end <= iteration) {
    end <- end + max(100, 10 * (end %/% 80))
  }
  end
}

new_run <- function() {
  list(state = raw(), iteration = 0, warm_up = Inf, tally = NULL, draws = NULL)
}

iterations_done <- function(fit) {
  min(vapply(fit$runs, `[[`, 0, "iteration"))
}

# Samples until `fit$until` is met. `save` is called with the fit after each leg.
run_rounds <- function(fit, threads, save = function(fit, last) NULL, call = caller_env()) {
  deadline <- proc.time()[["elapsed"]] + fit$until$seconds
  stopped <- NULL
  sample <- function(run) {
    expected <- 0
    repeat {
      done <- iterations_done(fit)
      if (is.finite(fit$until$ess) && done == round_end(done - 1, fit$spec$warm_up)) {
        verdict <- judge(fit, thorough = FALSE)
        if (verdict$converged) {
          return("converged")
        }
        expected <- expected_iterations(verdict)
      }
      seconds <- deadline - proc.time()[["elapsed"]]
      if (done >= fit$until$iterations || seconds <= 0 && done > 0) {
        return(if (done >= fit$until$iterations) "iterations" else "seconds")
      }
      leg <- advance_runs(fit, min(seconds, leg_seconds), leg_progress(run, fit, expected), call)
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
  if (length(fit$runs[[1L]]$draws$iteration) == 0L || iterations_done(fit) == 0) {
    rlang::interrupt()
  }
  save(fit, last = TRUE)
  fit$stopped <- stopped
  fit <- judge(fit)
  warn_unconverged(fit)
  fit
}

expected_iterations <- function(verdict) {
  sampled <- iterations_done(verdict) - verdict$burn_in
  expected <- verdict$burn_in + sampled * verdict$until$ess / verdict$diagnostics$ess
  if (is.na(expected)) 0 else round(expected)
}

# Rust counts the iterations of one leg; the bar shows those of the whole analysis.
leg_progress <- function(run, fit, expected) {
  show <- run$progress
  before <- iterations_done(fit)
  expected <- max(expected, round_end(before, fit$spec$warm_up))
  total <- min(fit$until$iterations, if (is.finite(fit$until$ess)) expected)
  run$progress <- function(done, ...) {
    show(before + done %/% length(fit$runs), if (is.finite(total)) total else 0)
  }
  run
}

advance_runs <- function(fit, seconds, run, call) {
  end <- round_end(iterations_done(fit), fit$spec$warm_up)
  fit$thin <- 2^max(0, ceiling(log2(end / fit$max_draws)))
  leg <- list(target = min(end, fit$until$iterations), stride = fit$thin, seconds = seconds)
  states <- lapply(fit$runs, `[[`, "state")
  result <- rust_value(rs_rj_advance(fit$spec, states, seq_along(states), leg, run), call)
  fit$runs <- Map(function(old, new) {
    draws <- if (is.null(old$draws)) new$draws else Map(c, old$draws, new$draws)
    new$draws <- lapply(draws, `[`, draws$iteration %% fit$thin == 0)
    new
  }, fit$runs, result$runs)
  list(fit = fit, interrupted = result$interrupted)
}

warn_unconverged <- function(fit) {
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
    "CoevRJ {cause} and has not converged.",
    rlang::set_names(reasons, rep("x", length(reasons))),
    i = "{.fn coevrj_resume} carries on from this fit."
  ))
}
