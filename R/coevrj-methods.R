#' Summarise a CoevRJ fit
#'
#' @param object,x A fit from [coevrj()].
#' @param parm The variables to give intervals for; by default all.
#' @param level The probability of the equal-tailed credible intervals.
#' @param ... Not used.
#' @return
#' * `tidy()`: a data frame with a row for each [variable][coevrj_draws]: `term`, `estimate` (the
#'   posterior mean), `std.error` (the posterior standard deviation), `conf.low`, `conf.high`, `ess`
#'   and `rhat`.
#' * `glance()`: one row that describes the analysis and its convergence; see [coevrj_until()].
#'   `no_pairs` is the posterior probability that no sites pair at all.
#' * `summary()`: a list of the `fit`, its tidy `parameters`, and how often each of the `moves` was
#'   proposed and accepted after the warm-up. A move on the parameters goes on proposing until a
#'   point is accepted.
#' * `coef()`, `vcov()` and `confint()`: the posterior means, covariances and intervals.
#'
#' If the fit stopped for its pairs alone, those three and `tidy()` warn that the rest has not
#' converged.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), until = coevrj_until(ess = 50))
#' summary(fit)
#' glance(fit)
#' @export
summary.coevrj <- function(object, ...) {
  object <- check_fit(object)
  tally <- matrix(Reduce(`+`, lapply(object$runs, `[[`, "tally")), 2L)
  moves <- data.frame(
    move = move_names[seq_len(ncol(tally))], proposed = tally[1L, ], accepted = tally[2L, ]
  )
  parameters <- if (length(object$kept) > 0L) parameter_table(object)
  summary <- list(fit = object, parameters = parameters, moves = moves[moves$proposed > 0, ])
  structure(summary, class = "summary.coevrj")
}

# In Rust's order.
move_names <- c(
  "branch length", "interchange", "prune and regraft", "site parameters", "pair parameters",
  "birth or death", "partner exchange", "mix two pairs", "merge or split", "profile", "swap chains",
  "grow or trim a helix", "pair rates"
)

#' @export
print.summary.coevrj <- function(x, ...) {
  print_lines(describe_fit(check_fit(x$fit)))
  if (is.null(x$parameters)) {
    return(invisible(x))
  }
  cat("\n")
  table <- as.data.frame(x$parameters)
  table[2:5] <- lapply(table[2:5], formatC, digits = 4L, format = "fg")
  table[c("ess", "rhat")] <- list(round(table$ess), round(table$rhat, 3L))
  print(table, row.names = FALSE)
  shares <- sprintf("%s %.2g%%", x$moves$move, 100 * x$moves$accepted / x$moves$proposed)
  cat("", strwrap(paste0("Accepted: ", toString(shares), "."), exdent = 2L), sep = "\n")
  invisible(x)
}

#' @export
print.coevrj <- function(x, ...) {
  fit <- check_fit(x)
  print_lines(describe_fit(fit))
  print_hint(if (length(fit$kept) == 0L) {
    "coevrj_resume()."
  } else {
    pairs <- if (fit$spec$pair_model != "none") "coevrj_pairs(), "
    paste0(pairs, "coevrj_consensus(), summary(), plot().")
  })
  invisible(x)
}

print_lines <- function(lines) {
  for (line in lines) print_text(line)
}

describe_fit <- function(fit) {
  about <- glance(fit)
  parts <- fit$spec[["part_names"]]
  dropped <- fit[["dropped"]]$sequence
  c(
    paste0(
      "CoevRJ: ", big_number(about$n_taxa), " sequences, ", big_number(about$n_sites), " sites (",
      big_number(fit$n_variable), " variable)"
    ),
    if (length(dropped) > 0L) paste("Left out, without data:", examples(dropped)),
    paste("Model:", describe_model(fit$spec)),
    if (!is.null(parts)) paste("Parts:", examples(parts, 9L)),
    paste0(
      cli::pluralize("{about$runs} run{?s} of {big_number(about$iterations)} iterations"),
      if (about$draws > 0L) {
        sprintf(
          "; %s draws after a burn-in of %s", big_number(about$draws), big_number(fit$burn_in)
        )
      }
    ),
    describe_convergence(fit),
    if (!is.na(about$no_pairs)) describe_pairs(fit, about)
  )
}

describe_model <- function(spec) {
  paste0(
    c(gtr_gamma = "GTR+G4", jc = "JC")[[spec$site_model]], " sites",
    if (!is.null(spec[["part_names"]])) paste(" in", length(spec$part_names), "parts"), ", ",
    c(coev = "Coev", rna = "RNA", none = "no")[[spec$pair_model]], if (spec$pair_gamma) "+G4",
    " pairs", if (spec$profiles == "shared") " with shared profiles",
    if (spec$stacking && spec$pair_model != "none") " that stack",
    if (!spec$free_topology) ", fixed topology", if (!spec$free_lengths) " and lengths",
    if (spec$power == 0) "; PRIOR ONLY"
  )
}

describe_convergence <- function(fit) {
  found <- fit$diagnostics
  if (!fit$converged) {
    return(c("NOT CONVERGED: do not rely on these results.", unname(unmet_reasons(fit))))
  }
  if (fit$until$goal == "pairs") {
    return(c(
      sprintf("Converged for the pairs: standard errors up to %.3f", found$pair_error),
      if (!fit$tree_converged) "The tree and the parameters have not converged."
    ))
  }
  paste0(
    sprintf("Converged: ESS %.0f, R-hat %.3f, ASDSF %.3f", found$ess, found$rhat, found$asdsf),
    sprintf(", largest standard error of a split %.3f", found$split_error)
  )
}

describe_pairs <- function(fit, about) {
  pairs <- coevrj_pairs(fit, 0.5)
  sure <- pairs$significant
  bound <- paste("seen in none of", big_number(about$draws), "draws")
  c(
    paste0(
      "Pairs: ", sum(sure), " with probability above 0.95",
      if (!is.null(fit$structure)) {
        paste0(" (", sum(pairs$in_structure[sure]), " of the ", nrow(fit$structure), " known)")
      },
      ", ", sum(pairs$probability > 0.5), " above 0.5"
    ),
    if (any(sure)) {
      rate <- signif(100 * max(pairs$q[sure]), 1L)
      paste0("False discovery rate above 0.95, if the model is right: ", rate, "%")
    },
    paste(
      "Probability that there are no pairs:",
      if (about$no_pairs > 0) signif(about$no_pairs, 2L) else bound
    )
  )
}

#' @rdname summary.coevrj
#' @export
tidy.coevrj <- function(x, level = 0.95, ...) {
  x <- check_tree_fit(x)
  level <- check_number(level, 0, 1)
  parameter_table(x, level)
}

parameter_table <- function(fit, level = 0.95) {
  draws <- scalar_draws(fit)
  pooled <- pooled_draws(fit)
  limits <- credible_limits(pooled, level)
  new_table(data.frame(
    term = fit$variables, estimate = colMeans(pooled), std.error = apply(pooled, 2L, stats::sd),
    conf.low = limits[, 1L], conf.high = limits[, 2L],
    ess = by_variable(draws, posterior::ess_bulk), rhat = by_variable(draws, posterior::rhat),
    row.names = NULL
  ))
}

#' @rdname summary.coevrj
#' @export
glance.coevrj <- function(x, ...) {
  x <- check_fit(x)
  has_pairs <- x$spec$pair_model != "none" && x$warmed_up
  new_table(data.frame(
    n_taxa = length(x$taxa), n_sites = x$n_sites, runs = length(x$runs), chains = x$spec$chains,
    iterations = iterations_done(x), burn_in = x$burn_in, draws = length(x$kept) * length(x$runs),
    x$diagnostics, converged = x$converged, tree_converged = x$tree_converged,
    no_pairs = if (has_pairs) mean(scalar_draws(x)[, , "n_pairs"] == 0) else NA_real_
  ))
}

#' @rdname summary.coevrj
#' @export
coef.coevrj <- function(object, ...) {
  object <- check_tree_fit(object)
  colMeans(pooled_draws(object))
}

#' @rdname summary.coevrj
#' @export
vcov.coevrj <- function(object, ...) {
  object <- check_tree_fit(object)
  stats::cov(pooled_draws(object))
}

#' @rdname summary.coevrj
#' @export
confint.coevrj <- function(object, parm = object$variables, level = 0.95, ...) {
  object <- check_tree_fit(object)
  level <- check_number(level, 0, 1)
  parm <- check_variables(if (is.numeric(parm)) object$variables[parm] else parm, object, "parm")
  credible_limits(pooled_draws(object)[, parm, drop = FALSE], level)
}

credible_limits <- function(draws, level) {
  t(apply(draws, 2L, stats::quantile, probs = 0.5 + c(-0.5, 0.5) * level))
}

pooled_draws <- function(fit) {
  matrix(scalar_draws(fit), ncol = length(fit$variables), dimnames = list(NULL, fit$variables))
}
