#' Write a CoevRJ fit for Tracer and FigTree
#'
#' Writes the draws after burn-in, so set the burn-in to 0 in the programs that read them.
#'
#' | File | Content |
#' | --- | --- |
#' | `<prefix>.run1.log`, ... | Each run's parameters, separated by tabs, for Tracer |
#' | `<prefix>.run1.trees`, ... | Each run's trees, in NEXUS |
#' | `<prefix>.consensus.tre` | The consensus tree in NEXUS, with `posterior` for FigTree |
#' | `<prefix>.pairs.tsv` | The table of [coevrj_pairs()] |
#' | `<prefix>.dbn` | The pairs above 0.95, from [coevrj_dot_bracket()] |
#'
#' The last two are written only for a model with pairs.
#'
#' @param fit A fit from [coevrj()].
#' @param prefix The start of the files' paths, in a folder that exists.
#' @param overwrite Replace files that are already there?
#' @return The paths of the files, invisibly.
#' @examples
#' set.seed(1)
#' fit <- coevrj(coevrj_simulate(ape::rcoal(8), 100, 0))
#' basename(coevrj_write(fit, tempfile("example")))
#' @export
coevrj_write <- function(fit, prefix, overwrite = FALSE) {
  check_fit(fit)
  if (!rlang::is_string(prefix) || !nzchar(prefix) || grepl("[/\\\\]$", prefix)) {
    stop_argument(prefix, "the start of a path, such as \"results/16S\"", "prefix", environment())
  }
  check_flag(overwrite)
  contents <- file_contents(fit)
  paths <- paste0(prefix, ".", names(contents))
  if (!overwrite && any(file.exists(paths))) {
    stop_coevrs("file", c(
      "Nothing was written, since this would replace {examples(paths[file.exists(paths)], 3L)}.",
      i = "Choose another {.arg prefix}, or set {.code overwrite = TRUE}."
    ))
  }
  for (i in seq_along(paths)) {
    write_lines(contents[[i]], paths[[i]], environment())
  }
  invisible(paths)
}

# The lines of each file, by the end of its name.
file_contents <- function(fit) {
  note <- if (!fit$converged) "This analysis has NOT CONVERGED."
  states <- sprintf("%.0f", kept_iterations(fit))
  draws <- scalar_draws(fit)
  trees <- coevrj_trees(fit)
  attr(trees, "TipLabel") <- as.character(seq_along(fit$taxa))
  newick <- matrix(ape::write.tree(ape::.uncompressTipLabel(trees)), ncol = length(fit$runs))
  contents <- list()
  for (run in seq_along(fit$runs)) {
    values <- matrix(draws[, run, ], length(states), dimnames = list(NULL, fit$variables))
    contents[[paste0("run", run, ".log")]] <-
      c(sprintf("# %s", note), tab_separated(data.frame(state = states, values)))
    contents[[paste0("run", run, ".trees")]] <-
      nexus_trees(fit$taxa, paste0("STATE_", states), newick[, run], note)
  }
  consensus <- coevrj_consensus(fit)
  consensus$tip.label <- as.character(seq_along(fit$taxa))
  annotated <- gsub("\\)([0-9.]+)", ")[&posterior=\\1]", ape::write.tree(consensus))
  contents$consensus.tre <- nexus_trees(fit$taxa, "consensus", annotated, note)
  if (fit$spec$pair_model != "none") {
    contents$pairs.tsv <- tab_separated(coevrj_pairs(fit))
    contents$dbn <- coevrj_dot_bracket(fit)
  }
  contents
}

tab_separated <- function(table) {
  c(paste(names(table), collapse = "\t"), do.call(paste, c(table, sep = "\t")))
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
    paste0("  tree ", names, " = [&U] ", newick), "end;"
  )
}
