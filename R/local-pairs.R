pairs_version <- 1L

#' Find the genes that co-vary with yours, and where
#'
#' Correlates the labels of every pair of genes, such as their relative rates, and names the clade
#' in which each pair's evidence lies.
#'
#' @section Method:
#' Labels are ranked on each branch, and what a gene's own rate and its labels on nearby branches
#' explain is taken out. So no extreme label, no slow drift and no likeness of fast or short genes
#' makes a correlation. Two genes are compared on the branches that both have, and a branch counts
#' for as much as it can show.
#'
#' Real genes all correlate a little. So `p` asks whether a pair stands out from its genes' other
#' pairs, as well as from chance. For reconstructed labels, and values at nodes, it is also at least
#' the share of decoy pairs that do as well, which costs power: for presence and absence, use
#' [ccm_scan()].
#'
#' So `labels` must hold a background of at least 20, and better hundreds of, unrelated genes. In a
#' table of one complex alone, what its genes share is taken for the branches' own. Use `query`.
#' That also spares you most tests: among all pairs of hundreds of genes, few have a small `q`.
#'
#' Each pair is tested on the whole tree, and in clades of ten branches or more; `p` allows for all
#' those tests. So a pair that co-varies in one clade alone is found, though its `correlation` may
#' be near 0: see `clade_correlation`. If you know where to look, giving `clade` is more sensitive.
#'
#' `strength` is the best guide to genes that work together. It is the pair's evidence in standard
#' deviations of its genes' other pairs, plus up to 6 if they have the same best partners.
#'
#' @inheritParams local_search
#' @param query Names of genes. Only pairs that hold one are tested, and it comes first in each.
#' @return A [table][coevrs_table] of class `coevrs_pairs`, the strongest pair first:
#' * `gene1` and `gene2`;
#' * `correlation` over all the branches (or nodes), and `n`, the number that it rests on. A tied
#'   label says little of a gene's rate, so many ties draw it towards 0, even for identical genes;
#' * `strength`, which is negative for genes that vary in opposite ways where the evidence lies;
#' * `p`, two-sided, and `q`, Benjamini and Hochberg's false discovery rate over all pairs tested;
#' * `clade`, the clade that holds the evidence, named as in [as_labels()], or `"whole tree"` (with
#'   `clade =`, `"whole clade"`) if none stands out; and `clade_correlation` and `clade_n` there.
#'   The clade is chosen from the data, so `clade_correlation` overstates a weak pair.
#'
#' Up to a million pairs are all listed. Of more, those are kept that have `p` up to 0.001 or `q` up
#' to 0.05, or are among the 50,000 strongest with `p` up to 0.05. Pairs that share fewer than four
#' branches have no `correlation`.
#' @seealso [ccm_network()] turns the pairs into a network, for [ccm_cluster()], [enrich()] and
#'   [ccm_plot_network()]. [local_search()] finds whole modules.
#' @examples
#' set.seed(1)
#' sim <- local_simulate(30, 200, 1, "correlation", module_genes = 10, module_edges = 25)
#' mine <- sim$truth$genes[[1]][1]
#' pairs <- local_pairs(sim$labels, query = mine)
#' pairs
#' plot(pairs)
#' @export
local_pairs <- function(labels, tree = attr(labels, "tree"), query = NULL, clade = NULL,
                        threads = getOption("coevrs.threads", 2L)) {
  check_label_size(labels, tree, bytes_per_label[["pairs"]])
  labels <- check_labels_on(labels, tree)
  tree <- attr(labels, "tree")
  units <- label_units(labels, clade)
  if (units$n_searched < 5L) {
    stop_coevrs("tree", "The tree or clade is too small: pairs need at least 5 branches.")
  }
  if (ncol(labels) < fewest_genes_for_mean) {
    stop_coevrs("data", c(
      "Each gene is compared with the others on each branch, which takes at least
       {fewest_genes_for_mean} genes. {.arg labels} has {ncol(labels)}.",
      i = "Give the whole table, and name your genes in {.arg query}."
    ))
  }
  problem <- local_problem(coarse_labels(labels), units, query)
  above <- rows_above(labels, seq_len(nrow(labels)))
  rows <- units$rows[seq_len(units$n_searched)]
  found <- with_run(function(run) rs_local_pairs(problem, above, rows, run), threads, "Correlating")
  genes <- colnames(labels)[problem$genes]
  # Genes of the query come first, and otherwise the earlier column.
  places <- problem$genes - length(genes) * (seq_along(genes) %in% problem$query)
  is_turned <- places[found$gene2] < places[found$gene1]
  defined <- function(correlation) replace(correlation, found$n < 4L | is.na(correlation), NA)
  clades <- c(if (is.null(clade)) "whole tree" else "whole clade", rownames(labels))
  columns <- list(
    gene1 = genes[ifelse(is_turned, found$gene2, found$gene1)],
    gene2 = genes[ifelse(is_turned, found$gene1, found$gene2)],
    correlation = defined(found$correlation), n = found$n, strength = found$strength, p = found$p,
    q = found$q,
    clade = clades[found$clade + 1L],
    clade_correlation = defined(found$clade_correlation), clade_n = found$clade_n
  )
  info <- list(
    call = match.call(), genes = colnames(labels), clade = clade, null = found$null,
    query = if (!is.null(query)) genes[problem$query], tested = found$tested,
    n_searched = units$n_searched
  )
  new_table(
    lapply(columns, `[`, order(-found$strength)), c("local_pairs", "coevrs_pairs"),
    info = info, labels = without_simulated(labels), dropped = attr(labels, "dropped"),
    version = pairs_version
  )
}

# Most reconstructed changes are nearly 0, in an order that only repeats the gene's few events.
# Rounded, they tie, and the events alone make a correlation.
coarse_labels <- function(labels) {
  if (length(attr(labels, "simulated")) == 0L || on_nodes(labels)) {
    return(labels)
  }
  step <- 2 * stats::sd(labels, na.rm = TRUE)
  if (isTRUE(step > 0) && any(labels %% 1 != 0, na.rm = TRUE)) round(labels / step) else labels
}

#' @export
print.local_pairs <- function(x, n = 10L, ...) {
  info <- attr(x, "info")
  if (!is.numeric(x[["q"]])) {
    return(NextMethod())
  }
  print_text(
    big_number(nrow(x)), " of ", big_number(info$tested), " pairs among ",
    big_number(length(info$genes)), " genes", scope_text(info), "; ", big_number(sum(x$q <= 0.05)),
    " with q up to 0.05"
  )
  print_table(x, check_number(n, 0, whole = TRUE, infinite = TRUE))
  print_hint(if (any(x$q <= 0.05)) {
    "plot() a pair, or link them with ccm_network()."
  } else {
    "plot() the strongest, or try local_search(), which pools faint pairs."
  })
  invisible(x)
}
