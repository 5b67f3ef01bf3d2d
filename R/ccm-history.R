#' Where on the tree genes were gained and lost
#'
#' Reconstructs the history of each gene of a fit, or of modules of any size. Each is traced on its
#' own, so changes on the same branch are evidence of a link, and not a consequence of assuming one.
#'
#' @section Numbers to quote:
#' A gain or a loss is a branch whose two ends differ in the most probable history (with `joint`,
#' in their more probable states). `summary()` lists these. They are a cautious count: a gene that
#' was gained and lost again on one branch leaves no trace. The *expected* numbers include such
#' unseen changes. They rest on the model, and can be many times larger: do not quote them.
#'
#' A branch is named by its tip, or by two tips whose last common ancestor it leads to.
#'
#' @param fit A result of [ccm_fit()] or [ccm_modules()].
#' @param modules For a result of [ccm_modules()], the numbers of the modules to trace. The default
#'   is all of its rows.
#' @param joint For a fit, `TRUE` traces the genes together, at the fitted interactions. Strong
#'   interactions can imply many brief changes that no genome shows.
#' @return An object of class `ccm_history`, with the `tree` and four matrices that have a column
#'   for each gene or module:
#' * `states`: the probability of presence, with a row for each node as ape numbers them.
#' * `likeliest`: presence in the most probable history, with the same rows; `NULL` with `joint`.
#' * `gains`, `losses`: expected numbers, with a row for each row of `tree$edge`.
#'
#' `summary()` gives a row for each gain and loss: `gene`, `change`, `branch`, its `node`, the
#' number of `genomes` below it, and `certainty`, by how much the probability of presence differs
#' between its ends. `tidy()` gives a row for every branch, and [plot()][plot.ccm_history] draws
#' the changes on the tree.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(60)
#' profiles <- ccm_simulate(tree, c(x = -0.5, y = -0.5), matrix(c(0, 1, 1, 0), 2))
#' history <- ccm_history(ccm_fit(profiles, tree))
#' history
#' summary(history)
#' plot(history)
#' @export
ccm_history <- function(fit, modules = NULL, joint = FALSE) {
  joint <- check_flag(joint)
  if (inherits(fit, "ccm_modules")) {
    if (joint) {
      stop_argument(joint, "FALSE for modules, which have no joint fit", "joint", environment())
    }
    x <- choose_modules(check_ccm_modules(fit), modules)
    parts <- attr(x, "parts")
    states <- majority(parts$shares[, x$module, drop = FALSE])
    colnames(states) <- paste0(x$module, ": ", x$label)
    return(trace_history(ccm_data(states, parts$tree, parts$root), threads = 1L))
  }
  check_ccm_fit(fit)
  if (!is.null(modules)) {
    stop_argument(modules, "NULL for a fit", "modules", environment())
  }
  trace_history(fit, if (joint) unname(fit$coefficients) else double(), 1L)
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
  change <- along_edges(states, tree)
  likeliest <- if (length(theta) == 0L) {
    rows <- order(c(tree$edge[, 2L], length(tree$tip.label) + 1L))
    array(matrix(found$likeliest, nrow(states))[rows, ], dim(states), dimnames(states))
  }
  structure(class = "ccm_history", list(
    tree = tree, states = states, likeliest = likeliest,
    gains = pmax((change + found$flips) / 2, 0), losses = pmax((found$flips - change) / 2, 0)
  ))
}

# The rows of `states` at the lower end of each edge, less those at its upper end.
along_edges <- function(states, tree) {
  states[tree$edge[, 2L], , drop = FALSE] - states[tree$edge[, 1L], , drop = FALSE]
}

# For each branch and gene: 1 for a gain, -1 for a loss, and otherwise 0. Rounding must not decide
# a node that is as likely in one state as in the other.
likely_changes <- function(history) {
  along_edges(history$likeliest %||% (history$states > 0.5 + 1e-6), history$tree)
}

# For each edge, the number of `genomes` below it, the `first` and `last` of them, and its `name`.
describe_branches <- function(tree) {
  n_tips <- length(tree$tip.label)
  preorder <- rs_tree_places(tree_spec(tree))$preorder
  node <- tree$edge[preorder, 2L]
  tips <- tree$tip.label[node[node <= n_tips]]
  before <- (cumsum(node <= n_tips) - (node <= n_tips))[order(preorder)]
  genomes <- as.integer(sum_below(tree, rep(1, n_tips)))
  first <- tips[before + 1L]
  last <- tips[before + genomes]
  name <- ifelse(genomes == 1L, first, paste("ancestor of", first, "and", last))
  new_frame(genomes = genomes, first = first, last = last, name = name)
}

#' @rdname ccm_history
#' @param x,object A result of `ccm_history()`.
#' @param ... Not used.
#' @export
summary.ccm_history <- function(object, ...) {
  change <- likely_changes(object)
  branches <- describe_branches(object$tree)
  at <- unname(which(change != 0L, arr.ind = TRUE))
  at <- at[order(at[, 2L], -branches$genomes[at[, 1L]]), , drop = FALSE]
  edge <- at[, 1L]
  new_table(list(
    gene = colnames(change)[at[, 2L]], change = c("loss", "gain")[1L + (change[at] > 0L)],
    branch = branches$name[edge], node = object$tree$edge[edge, 2L],
    genomes = branches$genomes[edge],
    certainty = pmax(0, change[at] * (object$gains[at] - object$losses[at]))
  ))
}

#' @rdname ccm_history
#' @export
tidy.ccm_history <- function(x, ...) {
  edge <- as.vector(row(x$gains))
  node <- x$tree$edge[, 2L]
  new_table(list(
    gene = colnames(x$gains)[col(x$gains)], edge = edge, node = node[edge],
    name = rownames(x$gains)[edge], present = as.vector(x$states[node, ]),
    gains = as.vector(x$gains), losses = as.vector(x$losses),
    branch = describe_branches(x$tree)$name[edge]
  ))
}

#' @export
print.ccm_history <- function(x, n = 12L, ...) {
  change <- likely_changes(x)
  count <- function(cells) as.integer(colSums(cells))
  cat("Gains and losses on", big_number(nrow(change)), "branches\n\n")
  print_table(n = n, new_frame(
    gene = colnames(change), at_root = round(x$states[length(x$tree$tip.label) + 1L, ], 2L),
    gains = count(change > 0L), losses = count(change < 0L),
    shared = count(change != 0L & rowSums(change != 0L) > 1L)
  ))
  cat("\n")
  print_text("shared: changes on a branch where another changed too.")
  print_hint("summary() names the branches; plot(), tidy().")
  invisible(x)
}
