# Writes ParallelEvolCCM's files. `paths` are those of the tree and of the table of pairs.
write_evolccm <- function(scan, genes, newick, paths, show_nans, call = caller_env()) {
  names <- as_cells(genes)
  ends <- cbind(match(scan$gene1, genes), match(scan$gene2, genes))
  z <- replace(scan$z, is.na(scan$z), if (show_nans) NaN else 0)
  p <- replace(scan$p, is.na(scan$p), if (show_nans) NaN else 1)
  pairs <- list(
    feature1 = names[ends[, 1L]], feature2 = names[ends[, 2L]],
    intrisic1 = scan$rate1, intrisic2 = scan$rate2, gainloss1 = scan$bias1, gainloss2 = scan$bias2,
    interaction = scan$interaction, interact_score = z, interact_pval = p
  )
  paths <- c(paths, paste0(paths[[2L]], c(".X2", ".pvals")))
  write_lines(newick, paths[[1L]], call)
  write_through(
    paths[[2L]], call, function(path) write_cells(pairs, path, na = "NaN", compress = "gzip")
  )
  check_memory(24 * length(genes)^2, "The square matrices", "Narrow --min_abundance.", call)
  for (k in 1:2) {
    square <- matrix(NA_real_, length(genes), length(genes))
    square[ends] <- square[ends[, 2:1, drop = FALSE]] <- list(z, p)[[k]]
    write_through(paths[[2L + k]], call, function(path) {
      # As write.table() has it, the header has no cell above the row names.
      writeLines(enc2utf8(paste(names, collapse = "\t")), path, useBytes = TRUE)
      columns <- lapply(seq_along(genes), function(j) with_nan_spelled(square[, j]))
      write_cells(
        c(list(enc2utf8(names)), columns), path, na = "NA", append = TRUE, col.names = FALSE
      )
    })
  }
  paths
}

write_cells <- function(columns, path, ...) {
  data.table::fwrite(columns, path, sep = "\t", quote = FALSE, showProgress = FALSE, ...)
}

# fwrite() spells NA and NaN alike.
with_nan_spelled <- function(x) {
  if (any(is.nan(x))) as.character(x) else x
}

# Names as cells of a tab-separated file that stay text in a spreadsheet.
as_cells <- function(names) {
  names <- sub("^([=+@-])", "'\\1", names)
  quoted <- grepl("[\t\r\n\"]", names)
  names[quoted] <- paste0("\"", gsub("\"", "\"\"", names[quoted], fixed = TRUE), "\"")
  names
}
