#' Where on the tree genes were gained and lost
#'
#' Reconstructs the history of a fitted community, given all of its genes: the probability that each
#' was present at each node, and its expected gains and losses on each branch. The evidence for an
#' interaction lies on the branches where genes changed together.
#'
#' @param fit A result of [ccm_fit()].
#' @return An object of class `ccm_history`, with the `tree` and three matrices that have a column
#'   for each gene:
#' * `states`: the probability of presence, with a row for each node as ape numbers them.
#' * `gains`, `losses`: expected numbers, with a row for each row of `tree$edge`.
#'
#' `tidy()` gives them as one data frame, and [plot()][plot.ccm_history] draws them on the tree.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(60)
#' profiles <- ccm_simulate(tree, c(x = -0.5, y = -0.5), matrix(c(0, 1, 1, 0), 2))
#' history <- ccm_history(ccm_fit(profiles, tree))
#' history
#' plot(history)
#' @export
ccm_history <- function(fit) {
  check_ccm_fit(fit)
  trace_history(fit, unname(fit$coefficients), 1L)
}

# The history of the genes of ccm_data(): jointly at `theta`, or without it of each gene alone.
trace_history <- function(data, theta = double(), threads, call = caller_env()) {
  tree <- data$tree
  genes <- colnames(data$profiles)
  check_memory(64 * nrow(tree$edge) * length(genes), "The history", "Use fewer genes.", call)
  compute <- function(run) rs_ccm_history(data$rust, theta, run)
  found <- with_run(compute, threads, "Tracing gains and losses", call)
  states <- matrix(0, nrow(tree$edge) + 1L, length(genes), dimnames = list(node_names(tree), genes))
  states[length(tree$tip.label) + 1L, ] <- found$root
  states[tree$edge[, 2L], ] <- pmin(found$present, 1)
  change <- states[tree$edge[, 2L], , drop = FALSE] - states[tree$edge[, 1L], , drop = FALSE]
  structure(class = "ccm_history", list(
    tree = tree, states = states,
    gains = pmax((change + found$flips) / 2, 0), losses = pmax((found$flips - change) / 2, 0)
  ))
}

#' @rdname ccm_history
#' @param x A result of `ccm_history()`.
#' @param ... Not used.
#' @export
tidy.ccm_history <- function(x, ...) {
  edge <- as.vector(row(x$gains))
  node <- x$tree$edge[, 2L]
  new_frame(
    gene = colnames(x$gains)[col(x$gains)], edge = edge, node = node[edge],
    name = rownames(x$gains)[edge], present = as.vector(x$states[node, ]),
    gains = as.vector(x$gains), losses = as.vector(x$losses)
  )
}

# For each branch and gene: 1 for a likely gain, -1 for a likely loss, and otherwise 0.
likely_changes <- function(history) {
  net <- history$gains - history$losses
  sign(net) * (abs(net) > 0.5)
}

#' @export
print.ccm_history <- function(x, ...) {
  changed <- likely_changes(x) != 0
  cat("History of", ncol(changed), "genes on", big_number(nrow(changed)), "branches\n\n")
  print_table(new_frame(
    gene = colnames(changed), at_root = x$states[length(x$tree$tip.label) + 1L, ],
    gains = colSums(x$gains), losses = colSums(x$losses),
    likely_changes = as.integer(colSums(changed)),
    shared = as.integer(colSums(changed & rowSums(changed) > 1L))
  ))
  cat("\nA likely change is shared when another gene has one on the same branch.\n")
  cat("Next: plot(), tidy().\n")
  invisible(x)
}
