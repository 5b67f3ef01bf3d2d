root_edges <- function(tree) {
  which(tree$edge[, 1L] == length(tree$tip.label) + 1L)
}

# A name for each node that does not depend on the order of the tree: a tip's own, or "a..b" for
# the last common ancestor of a and b. A node with one child adds "^" to that child's name.
clade_names <- function(tree) {
  sorted <- sort(tree$tip.label, method = "radix")
  tips <- rs_clade_tips(tree_spec(tree, FALSE), match(tree$tip.label, sorted))
  names <- ifelse(
    tips$first == tips$second,
    sorted[tips$first], paste0(sorted[tips$first], "..", sorted[tips$second])
  )
  ifelse(tips$steps > 0L, paste0(names, "^", tips$steps), names)
}

# Carries a value on each branch of each gene's tree over to the branches of `tree`. Returns the
# matrices `sums` and `counts` (two branches meet at a root), and the genes that are `dropped`.
project_branches <- function(gene_trees, values, tree, call = caller_env()) {
  genes <- gene_specs(gene_trees, values, tree, call)
  result <- rust_value(rs_project_trees(tree_spec(tree, FALSE), genes$specs), call)
  list(
    sums = matrix(replace(result$sums, is.na(result$sums), NA), nrow(tree$edge)),
    counts = matrix(result$counts, nrow(tree$edge)),
    dropped = rbind(genes$dropped, report_conflicts(gene_trees, result$conflicts, tree))
  )
}

report_conflicts <- function(gene_trees, conflicts, tree) {
  reason <- "a conflict with the species tree, and NA there"
  dropped <- report_left_out(names(gene_trees)[conflicts], reason)
  misplaced <- if (mean(conflicts) > 0.5) misplaced_species(gene_trees, tree)
  if (length(misplaced) > 0L) {
    warn_coevrs("genomes", c(
      "Gene trees put some species elsewhere than {.arg tree} does: {examples(misplaced, 10L)}.",
      i = "Look for swapped names, or a wrong place in the tree."
    ))
  } else if (length(gene_trees) >= 10L && mean(conflicts) > 0.9) {
    inform_coevrs("dropped", c(i = "Nearly every gene conflicts. If they were fitted on one
                                    topology, {.arg tree} is another."))
  }
  dropped
}

# The genes' trees as Rust takes them, with `values` for lengths, and the species `dropped`.
gene_specs <- function(gene_trees, values, tree, call) {
  written <- unique(unlist(lapply(gene_trees, `[[`, "tip.label"), use.names = FALSE))
  species <- plain_names(written)
  tips <- match(species, tree$tip.label, nomatch = 0L)
  only_data <- compare_tips(species, tree$tip.label, "species", "gene trees", call)$only_data
  specs <- Map(function(gene, value) {
    spec <- tree_spec(gene, lengths = FALSE)
    spec$length <- as.double(value)
    c(spec, list(species = tips[match(gene$tip.label, written)]))
  }, gene_trees, values)
  list(specs = unname(specs), dropped = report_left_out(only_data, "no tip in the tree"))
}

# Names for genes that come one to a file.
file_stems <- function(files) {
  stems <- sub(
    "(\\.(gz|bz2|xz|json|absrel|mlc|out|txt|fas?|fna|fasta|nuc|phy|aln|tree?|nwk))+$", "",
    basename(files),
    ignore.case = TRUE
  )
  names(files) %||% if (anyDuplicated(stems)) files else stems
}

check_files <- function(files, arg = caller_arg(files), call = caller_env()) {
  if (!is.character(files) || length(files) == 0L || anyNA(files)) {
    stop_argument(files, "the paths of one or more files", arg, call)
  }
  rlang::set_names(files, check_unique_names(file_stems(files), "gene names", call))
}
