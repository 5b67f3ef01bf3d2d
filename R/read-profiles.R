#' Read a table of genes in genomes
#'
#' Reads gene counts, or presence and absence, from a text file as the usual tools and spreadsheets
#' write it. The file may be compressed, and its genes may be in rows or in columns.
#'
#' @section Formats:
#' * Plain tables, separated by tabs, commas, semicolons, bars or spaces.
#' * Roary's and Panaroo's `gene_presence_absence.csv` and `.Rtab`.
#' * OrthoFinder's `Orthogroups.GeneCount.tsv` and `Orthogroups.tsv`.
#' * CAFE's input, and PICRUSt2's tables.
#' * Long lists, with a gene, a genome and perhaps a count on each line.
#'
#' Columns that describe the genes (`Total`, `Desc`, `Entrez`, ...) are left out, and repeated or
#' blank gene names are made unique, each with a message. Cells may hold counts, `TRUE` and `FALSE`,
#' or `NA` and `?` for an unknown state. A count that is not whole is rounded up.
#'
#' @param file The path of the file, which must be UTF-8 text.
#' @param tree An optional `phylo` tree. Its tips show which way round the table is, and genomes
#'   that it lacks are left out.
#' @param genes Whether the genes are the `"rows"` or the `"columns"` of the file (in a long list,
#'   its first or its second column). By default the tree decides, or else the header of the names.
#' @param blank What an empty cell means: `0` or `NA`. By default it is `NA` in a table that also
#'   has zeros. In a table without zeros it is ambiguous, and you are asked.
#' @return An integer matrix with a row for each genome and a column for each gene. If anything was
#'   left out, its attribute `dropped` lists the `name` and the `reason`.
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c("Gene,E_coli,S_enterica,Total", "fliC,1,2,3", "lacZ,1,0,1"), file)
#' read_profiles(file)
#' @export
read_profiles <- function(file, tree = NULL, genes = c("auto", "rows", "columns"), blank = NULL) {
  tips <- if (!is.null(tree)) check_tree(tree, lengths = FALSE)$tip.label
  tips <- c(tips, unquoted(tips))
  genes <- check_choice(genes, c("auto", "rows", "columns"))
  if (!is.null(blank) && !(length(blank) == 1L && is.atomic(blank) && blank %in% c(0, NA))) {
    stop_argument(blank, "0, NA or NULL", "blank", environment())
  }
  table <- read_table(file)
  table$numbers <- spelled_numbers(table$texts)
  read <- if (is_long_list(table)) read_long_list else read_wide_table
  counts <- read(table, tips, genes, blank, environment())
  check_unique_names(rownames(counts), "genome names")
  dropped <- attr(counts, "dropped")
  if (!is.null(tree) && !all(rownames(counts) %in% tips)) {
    unmatched <- match_tips(rownames(counts), tree)$dropped
    dropped <- rbind(dropped, unmatched[unmatched$name %in% rownames(counts), ])
    counts <- counts[rownames(counts) %in% tips, , drop = FALSE]
  }
  attr(counts, "dropped") <- if (NROW(dropped) > 0L) dropped
  counts
}

# Whether each header names genes (1), genomes (-1) or neither (0).
header_sense <- function(header) {
  genes <- paste0(
    "^(genes?|symbol|entrez|desc|family|orthogroup|hog|og|ko|cog|pfam|ec|function|feature|",
    "cluster|protein|pathway|trait|group)(family|symbol)?(id|name)?$"
  )
  genomes <- paste0(
    "^(genomes?|assembly|sample|strain|species|taxon|taxa|isolate|lineage|organism|tip|",
    "sequence|accession)(id|name)?$"
  )
  grepl(genes, plain_header(header)) - grepl(genomes, plain_header(header))
}

plain_header <- function(header) {
  gsub("[^a-z0-9]", "", tolower(header))
}
