test_that("rounds end at the same iterations from wherever they are seen", {
  expect_identical(vapply(c(0, 299, 300, 1000), round_end, 0, 200), c(300, 300, 400, 1010))
})

test_that("stored draws are bounded, and evenly spaced", {
  alignment <- coevolved$alignment[1:5, ]
  fit <- short_coevrj(alignment, pair_model = "none", iterations = 1500, max_draws = 200)
  expect_identical(fit$runs[[2L]]$draws$iteration, seq(16, 1500, by = 16))
})

test_that("a run that reaches a limit warns, and is a prefix of the whole", {
  withr::local_seed(2L)
  expect_warning(
    fit <- coevrj(coevolved$alignment, until = coevrj_until(seconds = 0)),
    "time limit",
    class = "coevrs_warning_convergence"
  )
  draws <- fit$runs[[1L]]$draws$scalars
  expect_identical(draws, coevolved_fit$runs[[1L]]$draws$scalars[seq_along(draws)])
  expect_output(print(summary(fit)), "ended in its warm-up")
})

test_that("the time limit cuts a survey short, and the warning says how long is left", {
  skip_on_cran()
  withr::local_seed(1L)
  withr::local_options(cli.progress_show_after = Inf)
  wide <- coevrj_simulate(ape::rtree(60L), 6000L)
  until <- coevrj_until(seconds = 1)
  used <- system.time(expect_warning(
    fit <- coevrj(wide, runs = 1, until = until, threads = 1), "may need about",
    class = "coevrs_warning_convergence"
  ))
  expect_lt(used[["user.self"]], 3)
  expect_identical(fit$stopped, "seconds")
})

test_that("every call gets further, however short its time", {
  withr::local_seed(1L)
  fit <- short_coevrj(coevrj_simulate(coevolved$tree, 300L), iterations = 20)
  leg <- with_run(function(run) advance_runs(fit, elapsed_seconds() - 9, TRUE, run), 1L, "Sampling")
  expect_identical(iterations_done(leg$fit), 21)
})

test_that("an interrupt returns what has been sampled", {
  fit <- coevolved_fit
  fit$until <- coevrj_until(ess = Inf)
  interrupt_once <- function(fit, last) if (!last) rlang::interrupt()
  expect_identical(unconverged(run_rounds(fit, 1L, interrupt_once))$stopped, "interrupt")
})

test_that("workers give the result of one process", {
  skip_if_not_installed("future")
  skip_on_cran()
  alone <- short_coevrj(coevolved$alignment, runs = 3, iterations = 150)
  old <- future::plan(future::multisession, workers = 2L)
  withr::defer(future::plan(old))
  expect_identical(short_coevrj(coevolved$alignment, runs = 3, iterations = 150), alone)
})

test_that("an analysis too large for memory is refused at once", {
  withr::local_options(coevrs.memory = 1e6)
  expect_error(coevrj(coevolved$alignment), "memory", class = "coevrs_error_limit")
})
