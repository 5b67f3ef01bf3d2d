#' Labels from gene trees
#'
#' Gives each gene's relative rate on each branch of the species tree: its branch length, divided
#' by what its overall rate and the branch's usual length lead one to expect. So 1 is as expected,
#' and 2 is twice as fast.
#'
#' Gene trees may be unrooted, and may lack species. A branch is `NA` for a gene when the gene has
#' no branch between the same two ancestors: because species are missing, or because its tree
#' conflicts with the species tree there. Genes with conflicts are named in a message and in the
#' attribute `dropped`. Lengths that were estimated on the species tree's topology give the most
#' labels. The root's two branches count as one, and get the same label.
#'
#' @param gene_trees A named list or `multiPhylo` of trees with branch lengths, or the paths of
#'   Newick files. A file has one tree on each line, after the gene's name if it has several, as
#'   for RERconverge and ERC.
#' @param tree The species tree, of class `phylo`. Its branch lengths are not used.
#' @param relative If `FALSE`, the labels are the branch lengths themselves.
#' @param shortest Lengths up to this are taken as 0. Tree programs write a small constant for a
#'   branch without substitutions, which would otherwise look like a rate that genes share.
#' @return A [labels][as_labels] matrix.
#' @examples
#' tree <- ape::read.tree(text = "((a,b),(c,(d,e)));")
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
  projected <- project_branches(gene_trees$trees, lengths, tree)
  values <- projected$sums
  if (relative) {
    rates <- rs_relative_rates(values)
    values[] <- replace(rates, !is.finite(rates), NA)
  }
  dropped <- rbind(gene_trees$dropped, projected$dropped)
  new_labels(values, tree, names(gene_trees$trees), unrooted = TRUE, dropped = dropped)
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
