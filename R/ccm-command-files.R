# Writes ParallelEvolCCM's files. `paths` are those of the tree and of the table of pairs.
write_evolccm <- function(scan, genes, newick, paths, show_nans, call = caller_env()) {
  check_memory(24 * length(genes)^2, "The square matrices", "Narrow --min_abundance.", call)
  ends <- cbind(match(scan$gene1, genes), match(scan$gene2, genes))
  filled <- function(x, value = NaN) replace(x, is.na(x), if (show_nans) NaN else value)
  pairs <- new_frame(
    feature1 = scan$gene1, feature2 = scan$gene2,
    intrisic1 = filled(scan$rate1), intrisic2 = filled(scan$rate2),
    gainloss1 = filled(scan$bias1), gainloss2 = filled(scan$bias2),
    interaction = filled(scan$interaction),
    interact_score = filled(scan$z, 0), interact_pval = filled(scan$p, 1)
  )
  square <- function(values) {
    cells <- matrix(NA_real_, length(genes), length(genes))
    cells[ends] <- cells[ends[, 2:1, drop = FALSE]] <- values
    rows <- list2DF(c(list(genes), lapply(seq_along(genes), function(j) cells[, j])))
    # As write.table() has it, the header has no cell above the row names.
    list(paste(as_cells(genes), collapse = "\t"), unname(rows))
  }
  contents <- list(
    newick, pairs, function() square(pairs$interact_score), function() square(pairs$interact_pval)
  )
  paths <- c(paths, paste0(paths[[2L]], c(".X2", ".pvals")))
  write_files(contents, paths, call, gzip = c(FALSE, TRUE, FALSE, FALSE))
}
