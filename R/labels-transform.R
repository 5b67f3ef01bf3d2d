#' Transform labels
#'
#' The variants of labels that Tuller and others (2010) use. Each is applied to the simulated genes
#' that the labels carry too, as are arithmetic and functions such as `abs()` and `log()`.
#'
#' * `labels_rank()` replaces each label by its rank among the genes on its branch, scaled to lie
#'   between 0 and 1. Ties share their mid-rank.
#' * `labels_discretise()` counts the `breaks` that lie below each label. For dN/dS, the default
#'   gives 1 for positive selection and 0 otherwise; `c(0.9, 1.1)` adds a neutral level. For copy
#'   numbers at nodes, `breaks = 0` gives presence and absence.
#' * `labels_direction()` gives 1 for a gain, -1 for a loss and 0 for no change.
#' * `labels_mean()` averages the observed genes of each complex or pathway.
#'
#' @param labels A matrix with a column for each gene: see [as_labels()].
#' @param breaks Increasing numbers.
#' @param tolerance A change no larger than this is no change.
#' @param groups A named list of each group's genes, or a data frame of two columns: genes and
#'   groups.
#' @return A matrix like `labels`; from `labels_mean()`, with a column for each group.
#' @examples
#' labels <- local_simulate(n_tips = 5, n_genes = 4, n_modules = 0)$labels
#' labels_rank(labels)
#' labels_discretise(labels, breaks = c(0.9, 1.1))
#' labels_direction(labels - 1.5)
#' labels_mean(labels, list(first = c("gene1", "gene2"), second = c("gene3", "gene4")))
#' @export
labels_rank <- function(labels) {
  real <- label_numbers(labels, "labels", environment())
  sorted <- apply(unname(real), 1L, sort, simplify = FALSE)
  # Simulated genes are ranked among the real ones, so that equal labels stay equal.
  transform_labels(labels, function(values) {
    for (row in seq_along(sorted)) {
      values[row, ] <- rank_among(values[row, ], sorted[[row]])
    }
    values
  })
}

# The mid-rank of each of `x` among the `sorted` labels, between 0 and 1.
rank_among <- function(x, sorted) {
  below <- function(strictly) findInterval(x, sorted, left.open = strictly)
  (below(TRUE) + below(FALSE)) / (2 * max(1L, length(sorted)))
}

#' @rdname labels_rank
#' @export
labels_discretise <- function(labels, breaks = 1) {
  if (!is.numeric(breaks) || length(breaks) == 0L || !isTRUE(all(diff(c(-Inf, breaks)) > 0))) {
    stop_argument(breaks, "increasing numbers", "breaks", environment())
  }
  labels <- transform_labels(labels, function(values) {
    values[] <- findInterval(values, breaks, left.open = TRUE)
    values
  })
  marked_as_states(labels)
}

#' @rdname labels_rank
#' @export
labels_direction <- function(labels, tolerance = 0) {
  tolerance <- check_number(tolerance, min = 0)
  direction <- function(values) sign(values) * (abs(values) > tolerance)
  labels <- transform_labels(labels, direction)
  marked_as_states(labels)
}

# The search then looks for states by default.
marked_as_states <- function(labels) {
  if (inherits(labels, "coevrs_labels")) {
    attr(labels, "measure") <- "state"
  }
  labels
}

#' @rdname labels_rank
#' @export
labels_mean <- function(labels, groups) {
  groups <- check_annotation(groups)
  genes <- check_gene_names(colnames(labels), "labels")
  members <- Filter(length, places_in(groups, genes))
  if (length(members) == 0L) {
    stop_coevrs("names", c(
      "No gene of {.arg groups} is a column of {.arg labels}.",
      x = "The groups hold {examples(unlist(groups), 3L)}.",
      x = "The labels hold {examples(colnames(labels), 3L)}."
    ))
  }
  means <- transform_labels(labels, function(values) {
    mean_of <- function(own) rowMeans(values[, own, drop = FALSE], na.rm = TRUE)
    means <- do.call(cbind, lapply(members, mean_of))
    replace(means, is.nan(means), NA)
  })
  attr(means, "dropped") <- rbind(
    attr(labels, "dropped"),
    report_left_out(setdiff(unlist(groups), genes), "no labels"),
    report_left_out(setdiff(names(groups), names(members)), "no gene with labels")
  )
  means
}

transform_labels <- function(labels, transform, call = caller_env()) {
  if (inherits(labels, "coevrs_labels")) {
    map_labels(check_labels_on(labels, attr(labels, "tree"), call), transform)
  } else {
    transform(label_numbers(labels, "labels", call))
  }
}
