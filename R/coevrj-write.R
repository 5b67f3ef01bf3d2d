#' Write a CoevRJ fit for other programs
#'
#' Writes the draws after burn-in, so set the burn-in to 0 in the programs that read them.
#'
#' | File | Content |
#' | --- | --- |
#' | `<prefix>.run1.log`, ... | Each run's parameters, separated by tabs, for Tracer |
#' | `<prefix>.run1.trees`, ... | Each run's trees, in NEXUS |
#' | `<prefix>.consensus.tre` | The consensus tree in NEXUS, with `posterior` for FigTree |
#' | `<prefix>.pairs.tsv` | The table of [coevrj_pairs()] |
#' | `<prefix>.sto` | The alignment in Stockholm format, with the pairs as `SS_cons`, for R2R |
#' | `<prefix>.dbn`, `<prefix>.ct` | One sequence with its pairs, for VARNA, forna or RNAstructure |
#'
#' The last four are written only for a model with pairs, and the structures hold the significant
#' ones. A file whose content has not converged says so in a comment or its title, and the table of
#' pairs in its column `converged`.
#'
#' @param fit A fit from [coevrj()].
#' @param prefix The start of the files' paths, in a folder that exists.
#' @param overwrite Replace files that are already there?
#' @param reference The name of the sequence for `.dbn` and `.ct`, and for the positions in the
#'   table. By default the first two hold the commonest base of every column.
#' @param outgroup The names of the sequences to root the trees on, as in [coevrj_trees()].
#' @return The paths of the files, invisibly.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0), until = coevrj_until(ess = 50))
#' basename(coevrj_write(fit, tempfile("example")))
#' @export
coevrj_write <- function(fit, prefix, overwrite = FALSE, reference = NULL, outgroup = NULL) {
  fit <- check_fit(fit)
  check_prefix(prefix)
  check_flag(overwrite)
  contents <- tree_files(fit, outgroup)
  sequence <- reference_sequence(fit, reference)
  if (fit$spec$pair_model != "none") {
    pairs <- coevrj_pairs(fit, reference = reference)
    pairs$converged <- rep(fit$converged, nrow(pairs))
    contents$pairs.tsv <- pairs
    contents <- c(contents, structure_files(fit, sequence, pairs_note(fit)))
  }
  write_files(contents, paste0(prefix, ".", names(contents)), environment(), overwrite)
}

# The content of each file, by the end of its name.
tree_files <- function(fit, outgroup, call = caller_env()) {
  note <- tree_note(fit)
  states <- sprintf("%.0f", kept_iterations(fit))
  draws <- scalar_draws(fit)
  numbers <- as.character(seq_along(fit$taxa))
  trees <- as_multi_phylo(root_on_outgroup(sampled_trees(fit), outgroup, fit, call), numbers)
  rooting <- if (is.null(outgroup)) "[&U]" else "[&R]"
  newick <- matrix(ape::write.tree(ape::.uncompressTipLabel(trees)), ncol = length(fit$runs))
  contents <- list()
  for (run in seq_along(fit$runs)) {
    values <- matrix(draws[, run, ], length(states), dimnames = list(NULL, fit$variables))
    contents[[paste0("run", run, ".log")]] <-
      list(sprintf("# %s", note), data.frame(state = states, values, check.names = FALSE))
    contents[[paste0("run", run, ".trees")]] <-
      nexus_trees(fit$taxa, paste0("STATE_", states), paste(rooting, newick[, run]), note)
  }
  consensus <- root_on_outgroup(list(consensus_tree(fit)), outgroup, fit, call)[[1L]]
  consensus$tip.label <- numbers
  annotated <- gsub("\\)([0-9.]+)", ")[&posterior=\\1]", ape::write.tree(consensus))
  contents$consensus.tre <- nexus_trees(fit$taxa, "consensus", paste(rooting, annotated), note)
  contents
}

# ape's writer alters names that hold punctuation, so the trees number their tips, and the names
# are quoted here.
nexus_trees <- function(taxa, names, newick, note) {
  plain <- grepl("^[A-Za-z][A-Za-z0-9_.]*$", taxa)
  taxa[!plain] <- paste0("'", gsub("'", "''", taxa[!plain], fixed = TRUE), "'")
  c(
    "#NEXUS", sprintf("[%s]", note),
    "begin taxa;", sprintf("  dimensions ntax=%d;", length(taxa)),
    "  taxlabels", paste0("    ", taxa), "  ;", "end;",
    "begin trees;", "  translate",
    paste0("    ", seq_along(taxa), " ", taxa, c(rep(",", length(taxa) - 1L), "")), "  ;",
    paste0("  tree ", names, " = ", newick), "end;"
  )
}
