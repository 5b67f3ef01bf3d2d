# The table of modules, from the `genes`, `units`, `variant` and `score` of each.
module_table <- function(found, labels, units, measure, threads, call = caller_env()) {
  tree <- attr(labels, "tree")
  rows <- lapply(found$units, function(own) units$rows[own])
  edges <- if (on_nodes(labels)) {
    lapply(rows, edges_between, tree)
  } else {
    lapply(rows, with_twin, units$twin, tree)
  }
  blocks <- Map(function(rows, genes) {
    labels[measured_rows(rows, labels, units$twin), genes, drop = FALSE]
  }, rows, found$genes)
  modules <- data.frame(module = seq_along(rows))
  modules$genes <- lapply(found$genes, function(genes) colnames(labels)[genes])
  modules$edges <- edges
  modules$n_genes <- lengths(found$genes)
  modules$n_edges <- lengths(edges)
  modules$value <- module_values(blocks, measure, found$variant, threads, call)
  modules$score <- found$score
  modules$p <- pmin(1, exp(-found$score))
  modules$state <- if (measure == "state") found$variant
  modules$direction <- if (measure == "trend") c("down", "up")[1L + (found$variant > 0)]
  modules$nodes <- if (on_nodes(labels)) rows
  # The null is not needed again, and is ten times the size of the labels.
  labels <- with_values(labels, label_values(labels), list())
  structure(modules, labels = labels, measure = measure, class = c("coevrs_modules", "data.frame"))
}

check_modules <- function(modules, labelled = FALSE, arg = caller_arg(modules),
                          call = caller_env()) {
  is_list_of <- function(column, is) is.list(column) && all(vapply(column, is, NA))
  ok <- is.data.frame(modules) && is_list_of(modules[["genes"]], is.atomic) &&
    is_list_of(modules[["edges"]], is.numeric) &&
    (!labelled || inherits(attr(modules, "labels"), "coevrs_labels"))
  if (!ok) {
    stop_argument(modules, "a table of modules, as local_search() returns", arg, call)
  }
  modules
}

#' @export
print.coevrs_modules <- function(x, n = 10L, ...) {
  if (is.null(attr(x, "measure")) || !is.list(x[["genes"]])) {
    return(NextMethod())
  }
  cat(
    if (nrow(x) == 0L) "No" else big_number(nrow(x)), " local module", if (nrow(x) != 1L) "s",
    " by ", attr(x, "measure"), ", among ", big_number(ncol(attr(x, "labels"))), " genes\n",
    sep = ""
  )
  if (nrow(x) > 0L) {
    shown <- as.data.frame(x)[!vapply(x, is.list, NA)]
    shown$genes <- vapply(x$genes, function(genes) toString(utils::head(genes, 12L)), "")
    print_table(shown, check_count(n))
    cat("See one with plot(), and annotate them with enrich().\n")
  }
  invisible(x)
}

#' Count modules by clade
#'
#' Counts the modules that lie in each part of the tree, overall or for each gene, as in section
#' 5.2.6 of Tuller and others (2010). A gene or complex that is in many modules of one clade and few
#' of another co-evolves at some times and not at others. Larger clades have room for more modules.
#'
#' @param modules The result of [local_search()].
#' @param clades A named list. Each element holds the names of tips, and stands for the branches
#'   that descend from their last common ancestor, with the branch that leads to it.
#' @param by_gene If `TRUE`, count for each gene the modules that hold it.
#' @param share A module lies in a clade if at least this share of its branches do.
#' @return A data frame with the columns `clade`, `n_edges` (its size) and `n_modules`. With
#'   `by_gene`, it also has `gene`, and a row for each clade and each gene that is in any module.
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 20, n_genes = 1000, n_modules = 3)
#' modules <- local_search(sim$labels, sim$tree)
#' local_clades(modules, list(some = c("t1", "t2"), others = c("t3", "t4", "t5")))
#' @export
local_clades <- function(modules, clades, by_gene = FALSE, share = 0.5) {
  call <- environment()
  tree <- attr(attr(check_modules(modules, labelled = TRUE), "labels"), "tree")
  check_flag(by_gene)
  share <- check_number(share, min = 0, max = 1)
  if (!is.list(clades) || !rlang::is_named(clades)) {
    stop_argument(clades, "a named list of tips", "clades", call)
  }
  below <- c(as.list(seq_along(tree$tip.label)), unclass(ape::prop.part(tree)))
  counts <- Map(function(name, tips) {
    tips <- check_places(tips, length(tree$tip.label), tree$tip.label, "tips", "clades", call)
    all_tips <- below[[if (length(tips) == 1L) tips else ape::getMRCA(tree, tips)]]
    edges <- which(vapply(below[tree$edge[, 2L]], function(own) all(own %in% all_tips), NA))
    overlap <- vapply(modules$edges, function(own) mean(own %in% edges), 1)
    inside <- overlap > 0 & overlap >= share
    if (!by_gene) {
      return(data.frame(clade = name, n_edges = length(edges), n_modules = sum(inside)))
    }
    genes <- unique(as.character(unlist(modules$genes)))
    data.frame(
      clade = rep(name, length(genes)), gene = genes, n_edges = rep(length(edges), length(genes)),
      n_modules = tabulate(match(unlist(modules$genes[inside]), genes), length(genes))
    )
  }, names(clades), clades)
  do.call(rbind, unname(counts))
}
