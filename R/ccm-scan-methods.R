#' Summarise a scan
#'
#' @param object A result of [ccm_scan()].
#' @param ... Not used.
#' @return A list, which prints as a short report:
#' * `n_genes`, `n_genomes`, `n_tests`, `n_rows`, `n_failed`, `n_screened_out`: counts. The tests
#'   include those beyond `max_p`.
#' * `n_positive`, `n_negative`, `n_single_origin`: the rows with `q` under 0.05 whose genes occur
#'   together, replace each other, or rest on one event.
#' * `inflation`: how many times wider than the standard normal distribution the bulk of `z` is,
#'   from the median of all tests. Independent genes give 1 or a little less. Much more means that
#'   small p-values are no sign of a direct link. It is `NA` after a screen, which fits the
#'   extremes.
#' * `dropped`: what was left out, counted by reason.
#' @inherit ccm_scan examples
#' @export
summary.ccm_scan <- function(object, ...) {
  if (!is_whole_scan(object)) {
    return(NextMethod())
  }
  info <- attr(object, "info")
  found <- which(object$q < 0.05)
  sound <- object$status[found] == "ok"
  bulk <- stats::qnorm(info$median_p / 2) / stats::qnorm(0.25)
  structure(class = "summary.ccm_scan", list(
    n_genes = length(info$genes), n_genomes = info$n_genomes, n_tests = info$tested,
    n_rows = nrow(object), n_failed = info$failed, n_screened_out = info$screened_out,
    n_positive = sum(sound & object$z[found] > 0), n_negative = sum(sound & object$z[found] < 0),
    n_single_origin = sum(!sound), adjust = info$adjust,
    inflation = if (info$screened_out == 0 && info$tested > 0) bulk else NA_real_,
    dropped = table(attr(object, "dropped")$reason)
  ))
}

#' @export
print.summary.ccm_scan <- function(x, ...) {
  n <- lapply(x[startsWith(names(x), "n_")], big_number)
  writeLines(strwrap(exdent = 2L, c(
    paste("CCM scan of", n$n_genes, "genes in", n$n_genomes, "genomes"),
    paste0("Pairs tested: ", n$n_tests, ", of which ", n$n_rows, " have a row"),
    if (x$n_failed > 0) paste("Pairs that did not converge:", n$n_failed),
    if (x$n_screened_out > 0) paste("Pairs screened out without a fit:", n$n_screened_out),
    if (length(x$dropped) > 0L) {
      paste0("Left out: ", toString(paste0(big_number(c(x$dropped)), " (", names(x$dropped), ")")))
    },
    paste0(
      "Rows with q < 0.05 (", x$adjust, "): ", n$n_positive, " positive, ", n$n_negative,
      " negative, and ", n$n_single_origin, " that rest on a single origin"
    ),
    if (!is.na(x$inflation)) {
      sprintf("Inflation: the bulk of z is %.2f times as wide as N(0, 1)", x$inflation)
    },
    if (isTRUE(x$inflation > 1.2)) {
      "Small p-values are common here, so rank the pairs by score rather than by p."
    }
  )))
  invisible(x)
}

#' @export
print.ccm_scan <- function(x, n = 10L, ...) {
  if (!is_whole_scan(x)) {
    return(NextMethod())
  }
  info <- attr(x, "info")
  cat(
    "CCM scan of", big_number(length(info$genes)), "genes in", big_number(info$n_genomes),
    "genomes:", big_number(nrow(x)), "of", big_number(info$tested + info$failed), "fitted pairs"
  )
  cat(
    if (info$screened_out > 0) paste0(" (", big_number(info$screened_out), " screened out)"), "\n\n"
  )
  print_table(x[c("gene1", "gene2", "interaction", "se", "q", "score", "events", "status")], n)
  cat("\nNext: summary(), plot(), ccm_network(); as.data.frame() shows every column.\n")
  invisible(x)
}

# Choosing columns keeps the class of a data frame, but drops the rest.
is_whole_scan <- function(x) {
  needed <- c("gene1", "gene2", "interaction", "se", "z", "p", "q", "score", "events", "status")
  !is.null(attr(x, "info")) && all(needed %in% names(x))
}

check_scan <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "ccm_scan") || !is_whole_scan(x)) {
    stop_argument(x, "a result of ccm_scan(), with all of its columns", arg, call)
  }
  x
}
