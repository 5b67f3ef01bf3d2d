max_copies <- 1000L
# The simulated families are fewer than asked for when they would hold more labels than this.
max_simulated_labels <- 5e7

#' Labels from copy numbers
#'
#' Reconstructs each family's copy number at the ancestral nodes by maximum likelihood, under a
#' birth-death model like CAFE's, and returns the change on each branch. Each family has its own
#' rate, from a distribution that is fitted to all of them, and may have arisen within the tree.
#'
#' Reconstruction makes neighbouring branches depend on each other, even in families that evolve
#' independently. So the result also carries families simulated from the fitted model and put
#' through the same reconstruction, and [local_search()] reports only what they do not show. They
#' change as often on each branch as the real families do, so a poorly assembled genome makes no
#' module. Genomes that change far too much, or belong elsewhere in the tree, are named in a
#' warning. Two swapped names make no module either.
#'
#' @param counts A table of genomes by families, as [read_profiles()] returns. `NA` is unknown.
#'   Families with more than 1,000 copies in a genome are left out.
#' @param tree A rooted tree of class `phylo`, with branch lengths.
#' @param on `"branches"` for the changes, or `"nodes"` for the counts themselves.
#' @param simulations The number of simulated families for each real one. It is lowered, but not
#'   below 4, to keep them under 50 million labels. With fewer than 4, p-values rest on too few
#'   decoys: use 0 only if you will not search the labels.
#' @param threads The number of threads.
#' @return A [labels][as_labels] matrix. Its attribute `rates` holds each family's rate of birth
#'   and of death, per copy and unit of branch length.
#' @seealso [read_cafe()], [labels_direction()]
#' @examples
#' tree <- ape::read.tree(text = "((cat:1,dog:1):1,(rat:1,mouse:1):1);")
#' counts <- cbind(amylase = c(cat = 1, dog = 8, rat = 1, mouse = 1), opsin = c(2, 2, 3, 3))
#' labels_from_counts(counts, tree)
#' labels_from_counts(counts, tree, on = "nodes")
#' @export
labels_from_counts <- function(counts, tree, on = c("branches", "nodes"), simulations = 10L,
                               threads = getOption("coevrs.threads", 2L)) {
  tree <- check_tree(tree)
  on <- check_choice(on, c("branches", "nodes"))
  counts <- check_profiles(counts, presence = FALSE)
  fit <- fit_copy_numbers(counts, tree, simulations, threads)
  count_labels(fit$counts, fit, tree, on)
}

# The counts at all nodes for the real and the simulated families. With the `model` "Base" or
# "Gamma", they are reconstructed as CAFE does it.
fit_copy_numbers <- function(counts, tree, simulations, threads, model = "own",
                             call = caller_env()) {
  matched <- counts_on_tips(counts, tree, call)
  counts <- matched$counts
  too_large <- colSums(counts > max_copies, na.rm = TRUE) > 0L
  if (all(too_large)) {
    stop_coevrs("limit", "Every family has over {big_number(max_copies)} copies somewhere.", call)
  }
  oversized <- report_left_out(colnames(counts)[too_large], "over 1,000 copies")
  counts <- counts[, !too_large, drop = FALSE]
  copies <- affordable_simulations(simulations, counts, tree, call)
  seed <- draw_seed()
  by_node <- function(values) matrix(values, ncol = ncol(counts))
  # One run, so that its progress shows however short each of its steps is.
  fit <- with_run(function(run) {
    reconstruct <- function(stretched, copies) {
      trees <- list(given = tree_spec(tree), stretched = tree_spec(stretched))
      rust_value(rs_copy_numbers(trees, counts, model, copies, max_copies, seed, run), call)
    }
    changes <- function(stretched) {
      fit <- reconstruct(stretched, 1L)
      lapply(c(fit["counts"], fit$simulated), function(all) changes_along(by_node(all), tree))
    }
    stretched <- if (copies > 0L) stretch_branches(tree, counts, changes)
    c(reconstruct(stretched$tree %||% tree, copies), list(misfits = stretched$misfits))
  }, threads, "Reconstructing counts", call)
  list(
    counts = replace(by_node(fit$counts), !nodes_seen(counts, tree), NA),
    simulated = lapply(fit$simulated, by_node),
    rates = rlang::set_names(fit$rates, colnames(counts)),
    dropped = rbind(matched$dropped, oversized), misfits = fit$misfits
  )
}

# The `counts` with a row for each tip, unknown for the tips that they lack, and what was `dropped`.
counts_on_tips <- function(counts, tree, call = caller_env()) {
  if (!any(rownames(counts) %in% tree$tip.label) && any(colnames(counts) %in% tree$tip.label)) {
    stop_coevrs("names", "The tips of the tree must be the table's rows: transpose it.", call)
  }
  dropped <- match_tips(rownames(counts), tree, call = call)$dropped
  counts <- counts[match(tree$tip.label, rownames(counts)), , drop = FALSE]
  rownames(counts) <- tree$tip.label
  list(counts = counts, dropped = dropped)
}

affordable_simulations <- function(simulations, counts, tree, call = caller_env()) {
  simulations <- check_count(simulations, min = 0L, max = 1000L, call = call)
  cells <- as.double(nrow(tree$edge)) * ncol(counts)
  copies <- as.integer(min(simulations, max(4, max_simulated_labels %/% cells)))
  check_memory(24 * cells * (copies + 1), "The labels", "Use fewer genes or genomes.", call)
  copies
}

# For each node and gene, whether any tip below the node is known.
nodes_seen <- function(counts, tree) {
  matrix(rs_nodes_seen(tree_spec(tree), counts), ncol = ncol(counts))
}

count_labels <- function(counts, fit, tree, on) {
  labels <- if (on == "nodes") identity else function(counts) changes_along(counts, tree)
  result <- new_labels(
    check_some_known(labels(counts), caller_env()), tree, names(fit$rates),
    lapply(fit$simulated, labels),
    unrooted = on == "branches", dropped = fit$dropped, misfits = fit$misfits
  )
  structure(result, rates = fit$rates)
}

changes_along <- function(counts, tree) {
  counts[tree$edge[, 2L], , drop = FALSE] - counts[tree$edge[, 1L], , drop = FALSE]
}
