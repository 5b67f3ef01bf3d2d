# The burn-in, and the tests of convergence that coevrj_until() sets.

# Fewer draws than this from a run say nothing about convergence.
least_draws <- 20L

# The draws of each run that follow the burn-in, as `kept`. All runs keep the same iterations.
with_burn_in <- function(fit) {
  common <- min(vapply(fit$runs, function(run) length(run$draws$iteration), 0L))
  iterations <- fit$runs[[1L]]$draws$iteration[seq_len(common)]
  warm <- which(iterations > max(vapply(fit$runs, `[[`, 0, "warm_up")))
  fit$warmed_up <- length(warm) >= least_draws
  fit$kept <- warm
  if (fit$warmed_up) {
    # A chain that is still drifting has fewer effective draws with its start than without.
    watched <- intersect(c("log_lik", "tree_length", "n_pairs"), fit$variables)
    traces <- scalar_draws(fit)[, , watched, drop = FALSE]
    starts <- 1L + floor(length(warm) * c(0, 0.1, 0.25, 0.5))
    ess <- vapply(starts, function(start) {
      later <- traces[start:length(warm), , , drop = FALSE]
      min(Inf, by_variable(later, posterior::ess_basic), na.rm = TRUE)
    }, 0)
    fit$kept <- warm[starts[[which.max(ess)]]:length(warm)]
  }
  fit$burn_in <- if (length(warm) > 0L) c(0, iterations)[[fit$kept[[1L]]]] else iterations_done(fit)
  fit
}

# posterior warns when it caps the ESS of draws that are better than independent.
by_variable <- function(draws, diagnostic) {
  suppressWarnings(apply(draws, 3L, diagnostic))
}

# The measures of convergence: how each is computed from a fit with its burn-in, and how many times
# as many draws would bring its `value` within the limit. A test passes if that is at most 1.
convergence_tests <- list(
  ess = list(
    # A variable that never varies has neither an ESS nor an R-hat.
    measure = function(fit) {
      min(Inf, by_variable(scalar_draws(fit), posterior::ess_bulk), na.rm = TRUE)
    },
    shortfall = function(value, until) wanted_ess(until) / value
  ),
  rhat = list(
    measure = function(fit) max(1, by_variable(scalar_draws(fit), posterior::rhat), na.rm = TRUE),
    shortfall = function(value, until) (value - 1) / (until$rhat - 1)
  ),
  asdsf = list(
    measure = function(fit) split_disagreement(fit),
    shortfall = function(value, until) (value / until$asdsf)^2
  ),
  pair_agreement = list(
    measure = function(fit) pair_agreement(fit),
    shortfall = function(value, until) until$pair_agreement / max(value, 0.5 * until$pair_agreement)
  ),
  pair_error = list(
    measure = function(fit) pair_error(fit),
    shortfall = function(value, until) (value / pair_goal(until))^2
  )
)

tree_tests <- c("ess", "rhat", "asdsf")
goal_tests <- list(all = c(tree_tests, "pair_agreement"), pairs = "pair_error")

wanted_ess <- function(until) {
  if (is.finite(until$ess)) until$ess else coevrj_until()$ess
}

# A perfect value against a limit of perfection, 0 / 0, passes.
shortfall <- function(test, value, until) {
  max(0, convergence_tests[[test]]$shortfall(value, until), na.rm = TRUE)
}

# Adds the diagnostics and `unmet`, the tests of the goal that fail, to a fit with its burn-in.
judge <- function(fit) {
  measures <- c(lapply(convergence_tests, `[[`, "measure"), split_error = split_error)
  found <- lapply(measures, function(measure) if (fit$warmed_up) measure(fit) else NA_real_)
  failing <- function(tests) {
    if (!fit$warmed_up) {
      return("warm_up")
    }
    Filter(function(test) shortfall(test, found[[test]], fit$until) > 1, tests)
  }
  fit$diagnostics <- found
  fit$unmet <- failing(goal_tests[[fit$until$goal]])
  fit$converged <- length(fit$unmet) == 0L
  fit$tree_converged <- length(failing(tree_tests)) == 0L
  fit
}

# The length of a usual analysis, in warm-ups. It stands in until there are draws to judge by.
usual_length <- c(all = 15, pairs = 8)

# `NULL` if the analysis may stop, or else how many iterations it is likely to need in all.
iterations_needed <- function(fit, allowance = refining_iterations(fit)) {
  fit <- with_burn_in(fit)
  done <- iterations_done(fit)
  times_as_many_draws <- function(times) ceiling(fit$burn_in + (done - fit$burn_in) * times)
  if (!fit$warmed_up) {
    return(max(2 * done, usual_length[[fit$until$goal]] * fit$spec$warm_up))
  }
  times <- if (done < 4 * allowance) (split_error(fit) / split_goal(fit))^2 else 0
  longest <- allowance * min(4, times)
  if (isTRUE(times > 1 && done < longest)) {
    return(min(round(longest), times_as_many_draws(times)))
  }
  for (test in goal_tests[[fit$until$goal]]) {
    times <- shortfall(test, convergence_tests[[test]]$measure(fit), fit$until)
    if (times > 1) {
      return(times_as_many_draws(times))
    }
  }
  NULL
}

# One field of the kept draws, in the groups that are compared: the runs, or the halves of one.
compared_draws <- function(fit, field) {
  groups <- kept_draws(fit, field)
  if (length(groups) > 1L) {
    return(groups)
  }
  half <- length(fit$kept) %/% 2L
  list(utils::head(groups[[1L]], half), utils::tail(groups[[1L]], half))
}

# For each split that has the share `least` of some group of `trees`, the SD of its shares.
split_spreads <- function(trees, least) {
  size <- length(trees$nodes) / trees$n_runs
  shares <- matrix(rs_rj_splits(trees, least * size)$counts, trees$n_runs) / size
  apply(shares, 2L, stats::sd)
}

split_disagreement <- function(fit) {
  spreads <- split_spreads(tree_sample(fit, compared_draws), 0.1)
  if (length(spreads) == 0L) 0 else mean(spreads)
}

# The largest Monte Carlo standard error of a split's probability, from the means of batches.
split_error <- function(fit) {
  n_batches <- min(length(fit$kept), ceiling(32 / length(fit$runs)))
  size <- length(fit$kept) %/% n_batches
  fit$kept <- utils::tail(fit$kept, n_batches * size)
  trees <- tree_sample(fit)
  trees$n_runs <- n_batches * length(fit$runs)
  max(0, split_spreads(trees, 0.05)) / sqrt(trees$n_runs)
}

# Even independent draws leave an error of up to 0.5 / sqrt(draws), and only so many are stored.
split_goal <- function(fit) {
  max(fit$until$split_error, 0.63 / sqrt(length(fit$runs) * fit$max_draws))
}

# The iterations for which a run that has converged may go on, for the sake of its least precise
# split; up to four times as many while that is far from its goal. An iteration costs a quarter of a
# nanosecond for each byte of a chain's likelihood. A clock would tie the result to the machine.
refining_iterations <- function(fit) {
  spec <- fit$spec
  if (spec$pair_model != "none" || !spec$free_topology) {
    return(0)
  }
  min(3e4, 6e10 / (rs_rj_cache_bytes(spec)[[1L]] * (1 + spec$chains) / 2))
}

# The `key`, `probability` and Monte Carlo standard `error` of each pair, from the means of batches.
# They are few and long, since pairs follow the tree, which moves slowly.
pair_errors <- function(fit) {
  n_batches <- max(2L, ceiling(8 / length(fit$runs)))
  size <- length(fit$kept) %/% n_batches
  last <- function(draws) utils::tail(draws, n_batches * size)
  draws <- do.call(c, lapply(kept_draws(fit, "pairs"), last))
  n_batches <- n_batches * length(fit$runs)
  keys <- pair_keys(pair_columns(unlist(draws)), fit$n_sites)
  key <- unique(keys)
  batch <- rep((seq_along(draws) - 1L) %/% size, lengths(draws) / 3L)
  counts <- tabulate(match(keys, key) + batch * length(key), length(key) * n_batches)
  shares <- matrix(counts / size, length(key), n_batches)
  probability <- rowMeans(shares)
  variance <- rowSums((shares - probability)^2) / (n_batches - 1)
  list(key = key, probability = probability, error = sqrt(variance / n_batches))
}

pair_error <- function(fit) {
  max(0, pair_errors(fit)$error)
}

pair_goal <- function(until) {
  1 / sqrt(2 * wanted_ess(until))
}

pair_agreement <- function(fit) {
  groups <- compared_draws(fit, "pairs")
  tables <- lapply(groups, pair_table, n_sites = fit$n_sites)
  likely <- unique(unlist(lapply(tables, function(table) table$key[table$probability > 0.5])))
  if (length(likely) == 0L) {
    return(1)
  }
  shares <- lapply(tables, function(table) {
    c(0, table$probability)[1L + match(likely, table$key, 0L)]
  })
  mean(do.call(pmax, shares) - do.call(pmin, shares) <= fit$until$pair_difference)
}

# What is still wanting, as plain sentences.
unmet_reasons <- function(fit) {
  found <- lapply(fit$diagnostics, signif, 3L)
  c(
    warm_up = if (length(fit$kept) == 0L) {
      "It ended in its warm-up, and has no draws."
    } else {
      "It has too few draws after its warm-up."
    },
    pair_error = paste0("A pair's probability has a standard error of ", found$pair_error, "."),
    ess = paste0("The smallest effective sample size is ", round(found$ess), "."),
    rhat = paste0("The largest R-hat is ", found$rhat, "."),
    asdsf = paste0("The runs' split frequencies differ by ", found$asdsf, " (ASDSF)."),
    pair_agreement = paste0("The runs agree on ", 100 * found$pair_agreement, "% of likely pairs.")
  )[fit$unmet]
}

# What a reader of the fit's pairs, or of its trees, must be told; or NULL.
pairs_note <- function(fit) {
  if (!fit$converged) "This analysis has NOT CONVERGED."
}

tree_note <- function(fit) {
  if (!fit$converged) {
    pairs_note(fit)
  } else if (!fit$tree_converged) {
    "The run stopped for its pairs; the tree has NOT CONVERGED."
  }
}
