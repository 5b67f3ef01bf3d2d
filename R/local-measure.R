local_measures <- c("distance", "correlation", "state", "trend")

#' Measure how well genes agree on part of a tree
#'
#' Computes one of the four measures of Tuller and others (2010). Smaller is better, and 0 is
#' perfect agreement.
#'
#' | `measure` | In the paper | Definition |
#' | --- | --- | --- |
#' | `"distance"` | Dc1 | The largest L1 distance between two genes |
#' | `"correlation"` | Dc2 | 1 minus the smallest Spearman correlation between two genes |
#' | `"state"` | Dc3 | The most labels of one gene that differ from `state` |
#' | `"trend"` | Dc4 | On a path, the most labels that one gene must change to be monotone |
#'
#' These definitions are reconstructed from the paper's prose. Missing labels are left out, and a
#' distance over fewer branches is scaled up to all of them. A gene that is constant has no
#' correlation or trend, so the measure is then `NA`.
#'
#' @inheritParams local_search
#' @param genes Names or numbers of columns of `labels`.
#' @param edges Rows of `tree$edge`. With labels on nodes, the nodes at their ends are measured.
#'   For a trend they must form a path from an ancestor to a descendant.
#' @param state For `"state"`, the label that the genes should have. The default is the one that
#'   fits best.
#' @param direction For `"trend"`, whether labels rise (`"up"`) or fall (`"down"`) towards the
#'   tips. With `"both"`, the one that fits best.
#' @return A number.
#' @examples
#' sim <- local_simulate(n_tips = 10, n_genes = 500, n_modules = 1)
#' local_measure(sim$labels, sim$tree, sim$truth$genes[[1]], sim$truth$edges[[1]])
#' local_measure(sim$labels, sim$tree, 1:100, sim$truth$edges[[1]])
#' @export
local_measure <- function(labels, tree = attr(labels, "tree"), genes, edges,
                          measure = NULL, state = NULL,
                          direction = c("both", "up", "down"),
                          threads = getOption("coevrs.threads", 2L)) {
  labels <- check_labels_on(labels, tree)
  tree <- attr(labels, "tree")
  measure <- check_choice(measure %||% default_measure(labels, state), local_measures)
  genes <- check_places(genes, ncol(labels), colnames(labels), "columns of `labels`")
  edges <- check_places(edges, nrow(tree$edge), NULL, "rows of `tree$edge`")
  tops <- setdiff(tree$edge[edges, 1L], tree$edge[edges, 2L])
  if (measure == "trend" && (length(tops) > 1L || anyDuplicated(tree$edge[edges, 1L]))) {
    stop_coevrs("argument", "For a trend, {.arg edges} must be a path from ancestor to descendant.")
  }
  rows <- if (on_nodes(labels)) unique(c(tree$edge[edges, ])) else edges
  block <- labels[measured_rows(rows, labels), genes, drop = FALSE]
  variants <- check_variants(block, measure, state, direction)
  constant <- apply(block, 2L, function(x) length(unique(x[!is.na(x)])) < 2L)
  if (length(variants) == 0L || (measure %in% c("correlation", "trend") && any(constant))) {
    return(NA_real_)
  }
  min(module_values(rep(list(block), length(variants)), measure, variants, threads))
}

module_values <- function(blocks, measure, variants, threads, call = caller_env()) {
  compute <- function(run) rs_local_values(blocks, measure, variants, run)
  values <- with_run(compute, threads, "Measuring", call)
  replace(values, is.nan(values), NA)
}

# Distinct places among `n` things, given by number or by one of their `names`.
check_places <- function(x, n, names, what, arg = caller_arg(x), call = caller_env()) {
  if (!(is.character(x) || is.numeric(x)) || length(x) == 0L) {
    stop_argument(x, paste("one or more", what), arg, call)
  }
  places <- match(x, if (is.character(x)) names else seq_len(n))
  if (anyNA(places)) {
    stop_coevrs("names", "These {.arg {arg}} are not {what}: {examples(x[is.na(places)])}.", call)
  }
  unique(places)
}

max_states <- 20L

# The states or directions to try, as Rust takes them.
check_variants <- function(labels, measure, state, direction, call = caller_env()) {
  direction <- check_choice(direction, c("both", "up", "down"), call = call)
  if (measure != "state" && !is.null(state)) {
    stop_coevrs("argument", "{.arg state} needs {.code measure = \"state\"}.", call)
  }
  if (measure != "state") {
    return(if (measure == "trend") c(1, -1)[direction != c("down", "up")] else 0)
  }
  if (!is.null(state)) {
    return(check_number(if (is.logical(state)) state + 0 else state, arg = "state", call = call))
  }
  # A sample refuses continuous labels at once.
  states <- sort(unique(labels[seq(1, length(labels), length.out = 1e4)]))
  if (length(states) <= max_states) {
    states <- sort(unique(as.vector(labels)))
  }
  if (length(states) > max_states) {
    stop_coevrs("argument", c(
      "The labels have more than {max_states} different values, too many to be states.",
      i = "Give {.arg state}, or use {.fn labels_discretise} or {.fn labels_direction} first."
    ), call)
  }
  states
}
