#' Summarise a scan
#'
#' A scan prints its strongest pairs, with their annotations. Genes that are in exactly the same
#' genomes are shown once, as `gene (+3)`, and their pairs with each other as one row.
#'
#' @param object A result of [ccm_scan()].
#' @param ... Not used.
#' @return A list, which prints as a short report:
#' * `n_genes`, `n_profiles`, `n_genomes`, `n_tests`, `n_rows`, `n_failed`, `n_screened_out`:
#'   counts. `n_profiles` counts identical genes as one. The tests include those that have no row.
#' * `n_positive`, `n_negative`, `n_single_origin`: the rows with `q` under 0.05 whose genes occur
#'   together, replace each other, or rest on one event. `n_distinct` is the number of pairs of
#'   profiles among them, and `flags` counts them by their [flag][tidy.ccm_modules].
#' * `inflation`: how many times wider than the standard normal distribution the bulk of the tests
#'   is, from their median p-value. Independent genes give 1 or a little less. Much more means that
#'   small p-values are no sign of a direct link. It is `NA` where the median is not known.
#' * `dropped`: what was left out, counted by reason.
#' @inherit ccm_scan examples
#' @export
summary.ccm_scan <- function(object, ...) {
  if (!is_whole_scan(object)) {
    return(NextMethod())
  }
  info <- attr(object, "info")
  found <- object[which(object$q < 0.05), ]
  sound <- found$status != "single_origin"
  bulk <- stats::qnorm(info$median_p / 2) / stats::qnorm(0.25)
  structure(class = "summary.ccm_scan", list(
    n_genes = length(info$genes), n_profiles = count_profiles(info), n_genomes = info$n_genomes,
    n_tests = info$tested, n_rows = nrow(object), n_failed = info$failed,
    n_screened_out = info$screened_out, n_positive = sum(sound & scan_strength(found) > 0),
    n_negative = sum(sound & scan_strength(found) < 0), n_single_origin = sum(!sound),
    n_distinct = sum(!duplicated(profile_pairs(found, info$genes, info$profile))),
    flags = table(found[["flag"]]), adjust = info$adjust,
    inflation = if (info$screened_out == 0 && info$tested > 0) bulk else NA_real_,
    dropped = table(attr(object, "dropped")$reason)
  ))
}

#' @export
print.summary.ccm_scan <- function(x, ...) {
  n <- lapply(x[startsWith(names(x), "n_")], big_number)
  counts <- function(heading, table) {
    if (length(table) > 0L) {
      paste0(heading, toString(paste0(big_number(c(table)), " (", names(table), ")")))
    }
  }
  print_text(c(
    scan_heading(x$n_genes, x$n_profiles, x$n_genomes),
    paste0("Pairs tested: ", n$n_tests, ", of which ", n$n_rows, " have a row"),
    if (x$n_failed > 0) paste("Pairs that did not converge:", n$n_failed),
    if (x$n_screened_out > 0) paste("Pairs screened out without a fit:", n$n_screened_out),
    counts("Left out: ", x$dropped),
    paste0(
      "Rows with q < 0.05 (", x$adjust, "): ", n$n_positive, " positive, ", n$n_negative,
      " negative, and ", n$n_single_origin, " that rest on a single origin"
    ),
    if (isTRUE(x$n_profiles < x$n_genes)) paste("Pairs of profiles among them:", n$n_distinct),
    counts("Flags on them: ", x$flags),
    if (!is.na(x$inflation)) {
      sprintf("Inflation: the bulk of the tests is %.2f times as wide as N(0, 1)", x$inflation)
    },
    if (isTRUE(x$inflation > 1.2)) "Small p-values are common here, so go by the order of the rows."
  ))
  invisible(x)
}

#' @export
print.ccm_scan <- function(x, n = 10L, ...) {
  if (!is_whole_scan(x)) {
    return(NextMethod())
  }
  n <- check_number(n, 0, whole = TRUE, infinite = TRUE)
  info <- attr(x, "info")
  print_text(
    scan_heading(length(info$genes), count_profiles(info), info$n_genomes), ": ",
    big_number(nrow(x)), " of ", counted(info$tested + info$failed, "tested pair"),
    if (info$screened_out > 0) paste0(" (", big_number(info$screened_out), " screened out)")
  )
  cat("\n")
  top <- distinct_pairs(x, n)
  with_more <- function(genes, more) {
    paste0(short_names(genes, printed_name_width), ifelse(more > 0L, paste0(" (+", more, ")"), ""))
  }
  ranking <- if (isTRUE(info$background)) "strength" else c("interaction", "score")
  shown <- c(
    list(gene1 = with_more(top$gene1, top$more1), gene2 = with_more(top$gene2, top$more2)),
    as.list(top)[c(ranking, "q", "events")],
    list(flag = ifelse(top$status == "ok", top[["flag"]] %||% NA_character_, top$status))
  )
  print_table(list2DF(Filter(function(column) nrow(top) == 0L || !all(is.na(column)), shown)))
  left <- nrow(x) - nrow(top)
  if (left > 0L) {
    print_text("... and ", big_number(left), " more")
  }
  if (any(top$more1 + top$more2 > 0L)) {
    print_text("(+n): that many more genes are in the same genomes, and their rows are not shown.")
  }
  print_annotations(unique(c(rbind(top$gene1, top$gene2))), info$annotations)
  print_hint("ccm_modules(), summary(), plot(); as.data.frame() shows it all.")
  invisible(x)
}

# Two of these, each with its count, leave room for the other columns in 80.
printed_name_width <- 14L

scan_heading <- function(n_genes, n_profiles, n_genomes) {
  paste0(
    "CCM scan of ", big_number(n_genes), " genes ",
    if (isTRUE(n_profiles < n_genes)) paste0("(", counted(n_profiles, "distinct profile"), ") "),
    "in ", big_number(n_genomes), " genomes"
  )
}

print_annotations <- function(genes, annotations) {
  text <- annotation_of(genes, annotations)
  known <- !is.na(text)
  names <- short_names(genes, printed_name_width)
  if (any(known)) {
    groups <- split(names[known], factor(text[known], unique(text[known])))
    lines <- paste0(" ", format(short_text(joined(groups, ", "), 28L)), "  ", names(groups))
    writeLines(c("", short_text(lines, print_width())))
  }
}

# A scan that 0.3.0 stored does not say which genes are identical.
count_profiles <- function(info) {
  if (is.null(info[["profile"]])) NA_integer_ else length(unique(info$profile))
}

scan_strength <- function(x) {
  x[["strength"]] %||% (sign(x$interaction) * pmax(abs(x$score), 1e-9))
}

# A number for each of `pairs` that is the same for those with the same two profiles.
profile_pairs <- function(pairs, genes, profile) {
  profile <- profile %||% seq_along(genes)
  a <- profile[match(pairs$gene1, genes)]
  b <- profile[match(pairs$gene2, genes)]
  pmin(a, b) * as.double(max(profile)) + pmax(a, b)
}

# The first `n` rows of a scan that have distinct profiles. `more1` and `more2` count the further
# genes that each stands for.
distinct_pairs <- function(x, n) {
  info <- attr(x, "info")
  looked_at <- 1000
  repeat {
    first <- lapply(unclass(x)[c("gene1", "gene2")], utils::head, looked_at)
    rows <- which(!duplicated(profile_pairs(first, info$genes, info[["profile"]])))
    if (length(rows) >= n || looked_at >= nrow(x)) break
    looked_at <- 10 * looked_at
  }
  top <- list2DF(lapply(unclass(x), `[`, utils::head(rows, n)))
  profile <- info[["profile"]] %||% seq_along(info$genes)
  a <- profile[match(top$gene1, info$genes)]
  b <- profile[match(top$gene2, info$genes)]
  top$more1 <- (tabulate(profile)[a] - 1L) * (a != b)
  top$more2 <- tabulate(profile)[b] - 1L - (a == b)
  top
}

# Whether it still has the columns that its methods need.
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
