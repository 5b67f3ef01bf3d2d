# What a table says about its genes, as columns for gene_annotations().

annotation_headers <- "^(annotation|(consensus)?product|desc(ription)?|function)$"

# From the columns beside the counts, which have a gene in each row.
row_annotations <- function(table) {
  whole <- function(header) strtoi(headed_column(table, header), 10L)
  own <- list(
    fragment = whole("^(genomefragment|(synteny)?cluster)$"),
    position = whole("^(orderwithinfragment|(synteny)?clusterorder)$")
  )
  # Panaroo numbers the genes of a fragment in no order, and OrthoFinder's tags may be any names.
  is_own <- !all(is.na(own$position)) && table$format != "panaroo"
  names <- "^((nonunique|consensus)?genename|symbol|gene)$"
  c(
    list(
      name = if (table$format != "ppanggolin") headed_column(table, names),
      annotation = headed_column(table, annotation_headers)
    ),
    if (is_own || !table$lists_tags) own else if (table$format != "orthofinder") table$order
  )
}

# From the other columns of a long list, with `genes` and `genomes` as read_long() has them.
list_annotations <- function(table, genes, genomes) {
  is_anvio <- table$format == "anvio"
  headers <- if (is_anvio) "^(cog[0-9]*function|kofam|pfam|prokka.*(?<!acc))$"
  texts <- headed_column(table, headers %||% annotation_headers)[genes$rows]
  # A line with several genes describes none of them alone.
  known <- which(nzchar(texts) & tabulate(genes$rows)[genes$rows] == 1L)
  ids <- spelled_numbers(headed_column(table, "^genecallersid$"))[genes$rows]
  c(
    list(annotation = texts[known[match(seq_along(genes$names), genes$places[known])]]),
    if (is_anvio) rs_gene_order(genes$places, genomes$places[genes$rows], ids, length(genes$names))
  )
}

annotation_table <- function(genes, columns) {
  columns <- lapply(columns, function(x) replace(x, x %in% c("", "-", "NA", "(null)"), NA))
  columns <- Filter(function(x) !all(is.na(x)), columns)
  if (length(columns) > 0L) list2DF(c(gene = list(genes), columns))
}
