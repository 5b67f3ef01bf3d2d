#' Read a table of genes in genomes
#'
#' Reads gene counts, or presence and absence, from a text file as the usual tools and spreadsheets
#' write it. The file may be compressed, and its genes may be in rows or in columns.
#'
#' @section Formats:
#' Each program's table is known by its header.
#'
#' | `format` | File |
#' | --- | --- |
#' | `"roary"`, `"panaroo"` | `gene_presence_absence.csv` |
#' | `"ppanggolin"` | `matrix.csv` |
#' | `"pirate"` | `PIRATE.gene_families.tsv`; the pieces of a split gene are one copy |
#' | `"anvio"` | `*_gene_clusters_summary.txt` |
#' | `"orthofinder"` | `N0.tsv`, `Orthogroups.tsv`, `Orthogroups.GeneCount.tsv` |
#' | `"cafe"` | CAFE's input: a description, the family, and then the counts |
#' | `"plain"` | Any other table of counts, such as an `.Rtab` or PICRUSt2's |
#' | `"long"` | A list with a gene, a genome and perhaps a count on each line |
#'
#' Columns are separated by tabs, commas, semicolons, bars or spaces. Cells may hold counts, `TRUE`
#' and `FALSE`, or `NA` and `?` for an unknown state. A count that is not whole is rounded up. One
#' like `1,200` or `1.200` is refused, unless other cells show that its mark is a decimal one.
#'
#' Columns of text or of measurements, and totals, are left out, and repeated or blank gene names
#' are made unique, each with a message. In a long list, a cell such as `K00001,K00002` is two
#' genes, and `-` is none.
#'
#' @param file The path of the file, which must be UTF-8 text.
#' @param tree An optional `phylo` tree. Its tips show which way round the table is, and genomes
#'   that it lacks are left out.
#' @param genes Whether the genes are the `"rows"` or the `"columns"` of the file (in a long list,
#'   its first or its second column). By default the tree decides, or else the header of the names.
#' @param blank What an empty cell among counts means: `0` or `NA`. By default it is `NA` in a table
#'   that also has zeros. In a table without zeros it is ambiguous, and you are asked.
#' @param format One of the formats below. By default the header decides.
#' @param counts For a long list, the header of its column of counts, or `NA` to count its lines.
#'   You are asked if several columns could be the counts.
#' @param pseudogenes,fragments What to make of a cell that Panaroo marks as a pseudogene (`_stop`,
#'   `_pseudo`), or as in pieces or of unusual length (`;`, `_len`; also PIRATE's split genes). A
#'   message says how many there are.
#' @return An integer matrix with a row for each genome and a column for each gene. It keeps the
#'   file's [gene_annotations()]. If anything was left out, its attribute `dropped` lists the `name`
#'   and the `reason`.
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c("Gene,E_coli,S_enterica,Total", "fliC,1,2,3", "lacZ,1,0,1"), file)
#' read_profiles(file)
#' @export
read_profiles <- function(file, tree = NULL, genes = c("auto", "rows", "columns"), blank = NULL,
                          format = "auto", counts = NULL,
                          pseudogenes = c("present", "absent", "unknown"),
                          fragments = c("present", "absent", "unknown")) {
  call <- environment()
  tree <- if (!is.null(tree)) check_tree(tree, lengths = FALSE)
  if (!is.null(blank) && !(length(blank) == 1L && is.atomic(blank) && blank %in% c(0, NA))) {
    stop_argument(blank, "0, NA or NULL", "blank", call)
  }
  states <- c("present", "absent", "unknown")
  senses <- c(auto = 0L, rows = 1L, columns = -1L)
  asked <- list(
    tips = tree$tip.label, blank = blank, counts = counts,
    sense = senses[[check_choice(genes, names(senses))]],
    pseudogenes = check_choice(pseudogenes, states), fragments = check_choice(fragments, states)
  )
  format <- check_choice(format, c("auto", names(program_formats), "plain", "long"))
  table <- read_profile_table(file, format, call)
  table$listed <- listed_columns(table)
  read <- (if (is.null(table$listed)) read_wide else read_long)(table, asked, call)
  profiles <- read$counts
  rownames(profiles) <- check_unique_names(plain_names(rownames(profiles)), "genome names")
  if (length(read$dropped) > 0L) {
    inform_coevrs(
      "dropped", "Leaving out what is neither a gene nor a genome: {examples(read$dropped)}."
    )
  }
  dropped <- new_frame(name = read$dropped, reason = rep("annotation", length(read$dropped)))
  if (!is.null(tree) && !all(rownames(profiles) %in% asked$tips)) {
    unmatched <- match_tips(rownames(profiles), tree)$dropped
    dropped <- rbind(dropped, unmatched[unmatched$name %in% rownames(profiles), ])
    profiles <- profiles[rownames(profiles) %in% asked$tips, , drop = FALSE]
  }
  attr(profiles, "dropped") <- if (nrow(dropped) > 0L) dropped
  with_annotations(profiles, annotation_table(colnames(profiles), read$about))
}

# Whether each header names genes (1), genomes (-1) or neither (0).
header_sense <- function(header) {
  genes <- paste0(
    "^(genes?|symbol|entrez|family|orthogroup|hog|og|ko|cog|pfam|ec|function|feature|",
    "cluster|protein|pathway|trait|group)(family|symbol|cluster)?(id|name)?$|^keggko$"
  )
  genomes <- paste0(
    "^(genomes?|assembly|sample|strain|species|taxon|taxa|isolate|lineage|organism|tip|",
    "sequence|accession)(id|name)?$"
  )
  plain <- plain_header(header)
  grepl(genes, plain, perl = TRUE) - grepl(genomes, plain, perl = TRUE)
}

is_total <- function(labels) {
  grepl("^\\W*(grand[\\W_]*)?(totals?|sum)\\W*$", labels, ignore.case = TRUE, perl = TRUE)
}

# The first of the numbers that is not 0.
first_clue <- function(...) {
  c(Find(function(clue) clue != 0L, c(...)), 0L)[[1L]]
}
