#' Simulate labels with planted modules
#'
#' The simulation of Tuller and others (2010, section 5.1): a random tree of 13 to 51 nodes, 1,000
#' to 3,000 genes whose labels are uniform between 0 and 3, and modules of 100 to 300 genes that
#' share their labels, apart from noise, on a random subtree of 5 to 20 nodes. Whatever you leave as
#' `NULL` is drawn from those ranges. Modules may share branches, but no genes.
#'
#' For the other measures, which the paper does not simulate:
#' * `"correlation"`: each member shifts and scales the shared labels, on 10 branches or more;
#' * `"state"`: labels are 1 with probability 0.2 and otherwise 0, and a module is all 1, on 5
#'   branches or more;
#' * `"trend"`: each member's labels are sorted along a path of 10 branches or more, before noise is
#'   added. The random tree is made of three such paths, and has 36 to 48 tips.
#'
#' State modules lie on trees of 14 to 26 tips, and on at most half of the branches: a state that
#' some genes have everywhere is their own rate, and no local module.
#'
#' @param n_tips,n_genes,n_modules The numbers of tips, genes and modules (by default 1 to 3).
#' @param measure The kind of module: see [local_measure()].
#' @param module_genes,module_edges The number of genes, and of branches, in each module; or the
#'   range from which to draw it.
#' @param noise,noise_sd The distribution of the noise, and its standard deviation. The default is
#'   the paper's: uniform between -0.15 and 0.15.
#' @param on Whether the labels are on branches or on nodes.
#' @param missing The share of labels that are `NA`.
#' @param shared The largest share of a module's branches that another may lie on. The default is
#'   1, but a third for states and trends, as two of those on just the same branches are one
#'   module. A module that finds no room is not planted.
#' @param tree A tree of class `phylo` to use instead of a random one.
#' @return A list of `labels`, `tree`, and `truth`, a data frame of the planted modules with the
#'   list columns `genes` and `edges`.
#' @seealso [local_search()], [local_accuracy()]
#' @examples
#' sim <- local_simulate(n_tips = 12, n_genes = 600, n_modules = 2, module_genes = 50)
#' sim$labels
#' sim$truth$edges
#' @export
local_simulate <- function(n_tips = NULL, n_genes = NULL, n_modules = NULL,
                           measure = c("distance", "correlation", "state", "trend"),
                           module_genes = c(100, 300), module_edges = NULL,
                           noise = c("uniform", "normal"), noise_sd = 0.15 / sqrt(3),
                           on = c("branches", "nodes"), missing = 0, shared = NULL, tree = NULL) {
  measure <- check_choice(measure, local_measures)
  noise <- check_choice(noise, c("uniform", "normal"))
  noise_sd <- check_number(noise_sd, min = 0, max = 1e6)
  on <- check_choice(on, c("branches", "nodes"))
  missing <- check_number(missing, min = 0, max = 1)
  fewest <- c(distance = 4, correlation = 10, state = 5, trend = 10)[[measure]]
  shared <- shared %||% if (measure %in% c("state", "trend")) 1 / 3 else 1
  shared <- check_number(shared, min = 0, max = 1)
  module_genes <- check_range(module_genes)
  n_genes <- check_count(n_genes %||% draw_between(1000L, 3000L), arg = "n_genes")
  n_modules <- check_count(n_modules %||% draw_between(1L, 3L), 0L, n_genes, arg = "n_modules")
  tree <- check_tree(tree %||% simulated_tree(n_tips, measure), lengths = FALSE, arg = "tree")
  n_rows <- nrow(tree$edge) + (on == "nodes")
  if (as.double(n_rows) * n_genes > 2e8) {
    stop_coevrs("limit", "At most 200 million labels can be simulated.")
  }
  most <- if (measure == "state") min(19L, nrow(tree$edge) %/% 2L) else 19L
  module_edges <- check_range(module_edges %||% c(min(fewest, most), most), "module_edges")
  edges <- random_subtrees(tree, n_modules, module_edges, measure == "trend", shared)
  n_modules <- length(edges)
  sizes <- draw_between(module_genes[[1L]], module_genes[[2L]], n_modules)
  sizes <- pmin(sizes, n_genes %/% n_modules)
  members <- split(sample.int(n_genes, sum(sizes)), rep(seq_len(n_modules), sizes))
  values <- matrix(stats::runif(n_rows * n_genes, 0, 3), n_rows)
  if (measure == "state") {
    values <- (values < 0.6) + 0
  }
  for (i in seq_len(n_modules)) {
    rows <- if (on == "nodes") unique(c(t(tree$edge[edges[[i]], , drop = FALSE]))) else edges[[i]]
    values[rows, members[[i]]] <- planted_labels(length(rows), sizes[[i]], measure, noise, noise_sd)
  }
  values[sample.int(length(values), round(missing * length(values)))] <- NA
  genes <- paste0("gene", seq_len(n_genes))
  truth <- new_table(list(
    module = seq_len(n_modules), genes = lapply(unname(members), function(own) genes[sort(own)]),
    edges = lapply(edges, sort)
  ))
  list(labels = new_labels(values, tree, genes), tree = tree, truth = truth)
}

draw_between <- function(low, high, n = 1L) {
  low + sample.int(high - low + 1L, n, replace = TRUE) - 1L
}

check_range <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) || !length(x) %in% 1:2) {
    stop_argument(x, "one whole number, or two", arg, call)
  }
  range(vapply(x, check_count, 1L, arg = arg, call = call))
}

# Random pairs are joined, as in the paper. A trend needs long paths, so it gets three ladders.
simulated_tree <- function(n_tips, measure, call = caller_env()) {
  range <- switch(measure,
    state = c(14L, 26L),
    trend = c(36L, 48L),
    c(7L, 26L)
  )
  n_tips <- n_tips %||% draw_between(range[[1L]], range[[2L]])
  n_tips <- check_count(n_tips, 2L, 5000L, "n_tips", call)
  join <- function(a, b) paste0("(", a, ":1,", b, ":1)")
  tops <- paste0("t", sample.int(n_tips))
  if (measure == "trend") {
    ladders <- split(tops, seq_len(n_tips) %% min(3L, max(1L, n_tips %/% 12L)))
    tops <- vapply(ladders, function(tips) Reduce(join, tips), "")
  }
  while (length(tops) > 1L) {
    pair <- sample.int(length(tops), 2L)
    tops <- c(join(tops[[pair[[1L]]]], tops[[pair[[2L]]]]), tops[-pair])
  }
  ape::read.tree(text = paste0(tops, ";"))
}

random_subtrees <- function(tree, n, size, path, shared) {
  subtrees <- list()
  for (attempt in seq_len(50L * n)) {
    edges <- random_subtree(tree, size, path)
    overlap <- function(other) sum(edges %in% other) / min(length(edges), length(other))
    if (all(vapply(subtrees, overlap, 1) <= shared)) {
      subtrees <- c(subtrees, list(edges))
    }
    if (length(subtrees) == n) {
      break
    }
  }
  subtrees
}

# Connected rows of `tree$edge`; a path comes in order from the root.
random_subtree <- function(tree, size, path) {
  pick <- function(x) x[[sample.int(length(x), 1L)]]
  draw_size <- function(most) draw_between(min(size[[1L]], most), min(size[[2L]], most))
  if (path) {
    tree$edge.length <- NULL
    depths <- node_depths(tree)[tree$edge[, 2L]]
    size <- draw_size(max(depths))
    edges <- pick(which(depths >= size))
    while (length(edges) < size) {
      edges <- c(match(tree$edge[edges[[1L]], 1L], tree$edge[, 2L]), edges)
    }
    return(edges)
  }
  size <- draw_size(nrow(tree$edge))
  edges <- pick(seq_len(nrow(tree$edge)))
  while (length(edges) < size) {
    ends <- matrix(tree$edge %in% tree$edge[edges, ], ncol = 2L)
    edges <- c(edges, pick(which(xor(ends[, 1L], ends[, 2L]))))
  }
  edges
}

planted_labels <- function(n_rows, n_genes, measure, noise, noise_sd) {
  n <- n_rows * n_genes
  centre <- stats::runif(n_rows, 0, 3)
  by_gene <- function(low, high) rep(stats::runif(n_genes, low, high), each = n_rows)
  errors <- noise_sd * if (noise == "normal") stats::rnorm(n) else sqrt(3) * stats::runif(n, -1, 1)
  switch(measure,
    distance = centre + errors,
    correlation = by_gene(1, 2) + by_gene(0.5, 1) * (centre - 1.5) + errors,
    state = 1,
    trend = {
      own <- matrix(stats::runif(n, 0, 3), n_rows)
      own[order(col(own), own * sample(c(-1, 1), 1L))] + errors
    }
  )
}
