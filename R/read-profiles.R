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
#' * Long lists, with a gene, a genome and perhaps a count on each line. Further columns of text or
#'   of scores are left out if the header says which are the genes and the genomes.
#'
#' Columns that describe the genes (`Total`, `Desc`, `Entrez`, ...) are left out, and repeated or
#' blank gene names are made unique, each with a message. Cells may hold counts, `TRUE` and `FALSE`,
#' or `NA` and `?` for an unknown state. A count that is not whole is rounded up. One
#' like `1,200` or `1.200` is refused, unless other cells show that its mark is a decimal one.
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
  tips <- if (!is.null(tree)) c(tips, unquoted(tips))
  genes <- check_choice(genes, c("auto", "rows", "columns"))
  if (!is.null(blank) && !(length(blank) == 1L && is.atomic(blank) && blank %in% c(0, NA))) {
    stop_argument(blank, "0, NA or NULL", "blank", environment())
  }
  table <- read_table(file, heads_tags = is_roary_header)
  table$numbers <- spelled_numbers(table$texts)
  table$listed <- list_columns(table)
  read <- if (is.null(table$listed)) read_wide_table else read_long_list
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

# The rows that sum the others, named by their label: in column `id`, or else in the first.
total_rows <- function(table, id) {
  codes <- table$codes[, id]
  blank <- which(codes == match("", table$texts))
  codes[blank] <- table$codes[blank, 1L]
  labels <- which(tabulate(codes, length(table$texts)) > 0L)
  pattern <- "^\\W*((?i:(grand[\\W_]*)?totals?)|Sum|SUM)\\W*$"
  totals <- labels[grepl(pattern, table$texts[labels], perl = TRUE)]
  rows <- which(codes %in% totals)
  rlang::set_names(rows, table$texts[codes[rows]])
}

without_annotation <- function(counts, dropped) {
  if (length(dropped) > 0L) {
    inform_coevrs(
      "dropped", "Leaving out what is neither a gene nor a genome: {examples(dropped)}."
    )
  }
  reason <- rep("annotation", length(dropped))
  structure(counts, dropped = new_frame(name = dropped, reason = reason))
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
