# The mean of n genes holds each of them, which makes any two correlate at about -1 / (n - 1).
fewest_genes_for_mean <- 20L

#' Labels from gene trees
#'
#' Gives each gene's relative rate on each branch of the species tree: its branch length, divided
#' by what its overall rate and the branch's usual length lead one to expect. So 1 is as expected,
#' and 2 is twice as fast. A saturated or misplaced length changes its own label and hardly any
#' other. Short branches hold few substitutions, so the labels carry a weight for each branch, which
#' [local_pairs()] and the search for correlations use.
#'
#' @section Missing species and conflicts:
#' Gene trees may be unrooted, and may lack species. Without a species, two branches of the species
#' tree become one in the gene's tree. That length is compared with the sum of their usual lengths,
#' and the label goes to the longer of them. So each length gives one label, and none counts twice.
#' A branch that leads only to missing species has no length, and is `NA`.
#'
#' A branch is `NA` where the gene's tree conflicts with the species tree. Such genes are named in a
#' message and in the attribute `dropped`, and species that most genes put elsewhere in a warning.
#' Lengths that were estimated on the species tree's topology give the most labels.
#'
#' If many lengths stop at one largest value, as tree programs make them, those are `NA` too, as are
#' lengths that are expected to be over half of it. The root's two branches count as one, and get
#' the same label.
#'
#' @param gene_trees A named list or `multiPhylo` of trees with branch lengths, or the paths of
#'   Newick files. A file has one tree on each line, after the gene's name if it has several, as
#'   for RERconverge and ERC.
#' @param tree The species tree, of class `phylo`. With fewer than 20 genes, its branch lengths are
#'   the usual ones, and should be in substitutions. With more, the genes give the usual lengths.
#' @param relative If `FALSE`, the labels are the branch lengths themselves.
#' @param shortest Lengths up to this are taken as 0. Tree programs write a small constant for a
#'   branch without substitutions, which would otherwise look like a rate that genes share.
#' @return A [labels][as_labels] matrix.
#' @examples
#' tree <- ape::read.tree(text = "((a:1,b:1):0.5,(c:1,(d:1,e:1):1):0.5);")
#' genes <- ape::read.tree(text = c(
#'   "((a:1,b:1):1,c:1,(d:1,e:1):1);", "((a:2,b:6):2,c:2,(d:2,e:2):2);", "((a:1,b:1):1,c:1,d:2);"
#' ))
#' labels_from_trees(genes, tree)
#' @export
labels_from_trees <- function(gene_trees, tree, relative = TRUE, shortest = 1e-5) {
  tree <- check_tree(tree, lengths = FALSE)
  check_flag(relative)
  shortest <- check_number(shortest, min = 0)
  gene_trees <- check_gene_trees(gene_trees)
  lengths <- lapply(gene_trees$trees, `[[`, "edge.length")
  lengths <- lapply(lengths, function(own) own * (own > shortest))
  project <- if (relative) relative_rates else project_branches
  projected <- project(gene_trees$trees, lengths, tree)
  new_labels(
    check_some_known(projected$sums), tree, names(gene_trees$trees),
    unrooted = TRUE, dropped = rbind(gene_trees$dropped, projected$dropped),
    weights = projected$weights, measure = "correlation"
  )
}

# As project_branches(), with relative rates for `sums`, and the branches' `weights`.
relative_rates <- function(gene_trees, lengths, tree, call = caller_env()) {
  genes <- gene_specs(gene_trees, lengths, tree, call)
  usual <- usual_lengths(length(gene_trees), tree, call)
  fit <- rust_value(rs_relative_rates(tree_spec(tree, FALSE), genes$specs, usual), call)
  if (is.finite(fit$ceiling)) {
    inform_coevrs("dropped", "Many lengths stop at {fit$ceiling}. They are {.code NA}, as are those
                              that are expected to be over half as long.")
  }
  # Rounding depends on the root, and must not decide which labels tie.
  list(
    sums = matrix(signif(replace(fit$rates, !is.finite(fit$rates), NA), 9L), nrow(tree$edge)),
    weights = signif(fit$weights, 9L),
    dropped = rbind(genes$dropped, report_conflicts(gene_trees, fit$conflicts, tree))
  )
}

# The lengths that the genes are compared with, or none if the genes themselves must give them.
usual_lengths <- function(n_genes, tree, call) {
  if (n_genes >= fewest_genes_for_mean) {
    return(double())
  }
  lengths <- as.double(tree$edge.length)
  if (length(lengths) == nrow(tree$edge) && isTRUE(all(lengths >= 0)) && any(lengths > 0)) {
    inform_coevrs("rates", "With only {n_genes} gene{?s}, rates are relative to the branch lengths
                            of {.arg tree}.")
    return(lengths)
  }
  remedy <- c(i = "Give {.arg tree} branch lengths, or add more genes.")
  if (n_genes < 3L) {
    stop_coevrs("data", c("{n_genes} gene{?s} cannot say which lengths are usual.", remedy), call)
  }
  warn_coevrs("rates", c(
    "Rates are relative to the mean of only {n_genes} genes, so even independent genes correlate at
     about {round(-1 / (n_genes - 1), 2L)}.", remedy
  ))
  double()
}

# The usable `trees`, named, and those `dropped`.
check_gene_trees <- function(trees, call = caller_env()) {
  if (is.character(trees)) {
    trees <- read_gene_trees(check_files(trees, "gene_trees", call), call)
  } else if (inherits(trees, "phylo")) {
    trees <- list(trees)
  } else if (inherits(trees, "multiPhylo")) {
    trees <- unclass(ape::.uncompressTipLabel(trees))
  }
  if (!is.list(trees) || length(trees) == 0L || !all(vapply(trees, inherits, NA, "phylo"))) {
    stop_argument(trees, "a list of trees, or the paths of Newick files", "gene_trees", call)
  }
  names(trees) <- trimws(names(trees) %||% paste0("gene", seq_along(trees)))
  check_unique_names(names(trees), "gene names", call)
  faults <- vapply(trees, gene_tree_fault, "")
  dropped <- lapply(setdiff(faults, ""), function(fault) {
    report_left_out(names(trees)[faults == fault], fault)
  })
  if (all(nzchar(faults))) {
    stop_coevrs("tree", "No gene tree can be used: the first has {faults[[1L]]}.", call)
  }
  list(trees = trees[!nzchar(faults)], dropped = do.call(rbind, dropped))
}

gene_tree_fault <- function(tree) {
  if (!has_tree_shape(tree) || !rs_is_tree(tree_spec(tree, lengths = FALSE))) {
    return("a malformed tree")
  }
  lengths <- tree$edge.length
  n_edges <- nrow(tree$edge)
  if (anyDuplicated(plain_names(tree$tip.label))) {
    "a species more than once"
  } else if (!is.numeric(lengths) || !all(is.finite(lengths), length(lengths) == n_edges)) {
    "missing branch lengths"
  } else if (any(lengths < 0)) {
    "negative branch lengths"
  } else {
    ""
  }
}

read_gene_trees <- function(files, call) {
  trees <- Map(function(file, stem) {
    trees <- read_trees(file, "gene_trees", call)
    unnamed <- if (length(trees) == 1L) stem else paste0(stem, "_", seq_along(trees))
    rlang::set_names(trees, ifelse(nzchar(names(trees)), names(trees), unnamed))
  }, files, names(files))
  unlist(unname(trees), recursive = FALSE)
}
