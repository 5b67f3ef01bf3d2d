modules_version <- 1L

# The table of the modules that Rust `found`, whose genes are places in `columns`.
module_table <- function(found, labels, units, columns, info, threads, call = caller_env()) {
  tree <- attr(labels, "tree")
  measure <- info$measure
  genes <- lapply(found$genes, function(own) columns[own])
  rows <- lapply(found$units, function(own) sort(units$rows[own]))
  edges <- if (on_nodes(labels)) {
    lapply(rows, edges_between, tree)
  } else {
    lapply(rows, with_twin, units$twin, tree)
  }
  blocks <- Map(function(rows, genes) {
    labels[measured_rows(rows, labels, units$twin), genes, drop = FALSE]
  }, rows, genes)
  table <- list(
    module = seq_along(rows),
    genes = list_column(lapply(genes, function(own) colnames(labels)[sort(own)]), colnames(labels)),
    edges = edges, n_genes = lengths(genes), n_edges = lengths(edges),
    value = module_values(blocks, measure, found$variant, threads, call),
    score = found$score, p = found$p,
    state = if (measure == "state") found$variant,
    direction = if (measure == "trend") c("down", "up")[1L + (found$variant > 0)],
    nodes = if (on_nodes(labels)) rows,
    membership = Map(function(scores, own) scores[order(own)], found$membership, genes)
  )
  new_table(
    Filter(Negate(is.null), table), "coevrs_modules",
    labels = without_simulated(labels), measure = measure, info = info, version = modules_version
  )
}

# A result does not need the simulated genes again, and they are ten times the size of the labels.
without_simulated <- function(labels) {
  with_values(labels, label_values(labels), list())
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
  check_stored_version(modules, modules_version, arg, call)
  modules
}

#' @export
print.coevrs_modules <- function(x, n = 10L, ...) {
  if (is.null(attr(x, "measure")) || !is.list(x[["genes"]])) {
    return(NextMethod())
  }
  info <- attr(x, "info")
  print_text(
    if (nrow(x) == 0L) "No" else big_number(nrow(x)), " local module", if (nrow(x) != 1L) "s",
    " by ", attr(x, "measure"), ", among ", big_number(ncol(attr(x, "labels"))), " genes",
    scope_text(info)
  )
  if (nrow(x) > 0L) {
    shown <- as.data.frame(x)[!vapply(x, is.list, NA)]
    # Without a threshold it is only the worst pair's, and says little.
    if (length(info$threshold) == 0L) shown$value <- NULL
    shown$membership <- if (is.list(x[["membership"]])) vapply(x$membership, stats::median, 1)
    shown$genes <- vapply(module_members(x), function(own) toString(utils::head(own$gene, 12L)), "")
    print_table(shown, check_count(n))
  }
  if (!is.null(info)) {
    print_text(c(null_text(info$null), if (nrow(x) == 0L) reach_text(info)))
  }
  print_hint(if (nrow(x) > 0L) "plot(), tidy(), enrich() or write_report()." else "local_pairs().")
  invisible(x)
}

scope_text <- function(info) {
  paste0(
    "", if (!is.null(info$query)) paste(", for", examples(info$query, 3L)),
    if (!is.null(info$clade)) paste(", in the clade of", examples(unlist(info$clade), 3L)),
    if (!is.null(info$clade)) paste0(" (", info$n_searched, " branches)")
  )
}

null_text <- function(null) {
  paste0("Null (", null, "): decoy genes ", switch(null,
    shuffle = "that are all alike.",
    rates = "with each gene's own rate.",
    linked = "with each gene's own rate, which also inherit their labels down the tree.",
    simulated = "that were simulated and reconstructed like the real ones."
  ))
}

# What the search could have found.
reach_text <- function(info) {
  if (is.na(info$reach)) {
    return("There are too few genes or branches here for any but a near-perfect module.")
  }
  if (info$measure == "correlation") {
    return(paste(
      "It would have found about 10 genes that correlate at", info$reach, "over all the branches,",
      "about half the time. Fewer genes, or fewer branches, need more."
    ))
  }
  paste(
    "It would have found about", big_number(info$reach), "genes that share, on 5 branches, a",
    "pattern that 1 gene in 1,000 shows by chance."
  )
}

# For each module, its genes and their memberships, the closest first. 0.3.0 stored no memberships.
module_members <- function(modules) {
  lapply(seq_len(nrow(modules)), function(row) {
    genes <- modules$genes[[row]]
    membership <- modules[["membership"]][[row]] %||% rep(NA_real_, length(genes))
    list(gene = genes[order(-membership)], membership = membership[order(-membership)])
  })
}

#' The genes of local modules
#'
#' Lists each module's genes, the closest first. A gene's `membership` is 1 if it follows its module
#' perfectly on the module's branches:
#'
#' | `measure` | `membership` |
#' | --- | --- |
#' | `"distance"` | 1 minus its distance from the members' median, over that of the average gene |
#' | `"correlation"` | Its correlation with the mean of the other members |
#' | `"state"` | The share of its labels that are in the state |
#' | `"trend"` | The share of its labels that are in order |
#'
#' @param x The result of [local_search()].
#' @param ... Not used.
#' @return A [table][coevrs_table] with a row for each gene of each module: `module`, `gene`,
#'   `membership`, and the module's `n_genes`, `n_edges` and `p`.
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 10, n_genes = 500, n_modules = 1, module_genes = 30)
#' tidy(local_search(sim$labels))
#' @export
tidy.coevrs_modules <- function(x, ...) {
  members <- module_members(check_modules(x))
  rows <- rep(seq_len(nrow(x)), lengths(x$genes))
  of_module <- function(names) lapply(unclass(x)[intersect(names, names(x))], `[`, rows)
  new_table(c(
    of_module("module"),
    list(
      gene = as.character(unlist(lapply(members, `[[`, "gene"))),
      membership = as.double(unlist(lapply(members, `[[`, "membership")))
    ),
    of_module(c("n_genes", "n_edges", "p"))
  ))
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
  if (!is.list(clades) || length(clades) == 0L || !rlang::is_named(clades)) {
    stop_argument(clades, "a named list of tips", "clades", call)
  }
  counts <- Map(function(name, tips) {
    edges <- clade_edges(tree, clade_top(tree, tips, "clades", call))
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
  new_table(do.call(rbind, unname(counts)))
}
