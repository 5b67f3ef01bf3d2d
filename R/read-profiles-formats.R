# The tables that programs write. A format is known by the headers in its `signature`, as
# plain_header() spells them. `id` heads the genes' names, `about` matches the columns that are no
# genomes, and one of `between` separates the locus tags in a cell.
roary_format <- list(
  signature = "^gene$|^nonuniquegenename$", n = 2L, id = "gene", between = "\t;, ",
  about = paste0(
    "^(nonuniquegenename|no(isolates|sequences)|avgsequencesperisolate|(genome|accessory)fragment|",
    "(accessory)?orderwith(in)?fragment|qc|(min|max|avg)groupsizenuc|inference)$"
  )
)
program_formats <- list(
  roary = roary_format, panaroo = roary_format, ppanggolin = roary_format,
  pirate = list(
    signature = "^allelename$|^genefamily$", n = 2L, id = "genefamily", between = ";",
    about = paste0(
      "^(allelename|consensusgenename|threshold|allelesatmaximumthreshold|numbergenomes|noloci|",
      "(average|min|max)(dose|lengthbp)|genomescontaining.*|number.*loci|products|genenames|",
      "(synteny)?cluster(order)?)$"
    )
  ),
  anvio = list(signature = "^geneclusterid$|^genomename$|^genecallersid$", n = 3L, about = ""),
  orthofinder = list(
    signature = "^orthogroup$|^genetreeparentclade$", n = 1L, id = c("hog", "orthogroup"),
    between = ",", about = "^(og|genetreeparentclade)$"
  ),
  cafe = list(signature = "^desc(ription)?$|^(family)?id$", n = 2L, id = c("familyid", "id"))
)

# The `format` and the dialect of the table below `header`, or NULL if it is no program's.
recognise_header <- function(header, format) {
  plain <- plain_header(header)
  signed <- function(spec) sum(grepl(spec$signature, unique(plain), perl = TRUE)) >= spec$n
  if (format == "auto") {
    format <- names(Filter(signed, program_formats))[1L]
    # A list that was made from a program's table has its headers too, and one for the genomes.
    if (is.na(format) || (format != "anvio" && any(header_sense(header) < 0L))) {
      return(NULL)
    }
  }
  spec <- program_formats[[format]]
  # OrthoFinder and CAFE go by position, and their first headers have varied.
  if (length(header) > 2L && (signed(spec) || format %in% c("orthofinder", "cafe"))) {
    id <- c(stats::na.omit(match(spec$id, plain)), if (format == "cafe") 2L else 1L)[[1L]]
    about <- grepl(paste(c(spec$about, annotation_headers), collapse = "|"), plain, perl = TRUE)
    about[c(id, if (format == "cafe") 1L)] <- TRUE
    list(
      format = format, id = header[[id]], about = header[about], between = spec$between %||% "",
      tags = !about & !is.null(spec$between)
    )
  }
}

# A table as read_table() gives it, with its `format`, the `numbers` that its texts spell, and
# whether it `lists_tags`.
read_profile_table <- function(file, format, call) {
  is_program <- format %in% names(program_formats)
  table <- read_table(file, call, function(header) {
    if (is_program || format == "auto") recognise_header(header, format)
  })
  dialect <- table$dialect
  if (is_program && is.null(dialect$format)) {
    stop_coevrs("file", c(
      "{examples(file)} lacks the header of {.arg format} {examples(format)}.",
      x = "It begins {examples(table$header, 4L)}."
    ), call)
  }
  table$numbers <- spelled_numbers(table$texts)
  if (any(dialect$tags)) {
    table$numbers[table$texts == "-"] <- 0
  }
  table$lists_tags <- any(dialect$tags) && lists_tags(table)
  if (any(dialect$tags) && !table$lists_tags && sum(grepl("^[#!%]+$", table$texts)) > 0L &&
        any(table$codes %in% grep("^[#!%]+$", table$texts))) {
    table <- read_table(file, call)
    table <- c(replace(table, "dialect", list(dialect)), list(numbers = spelled_numbers(table$texts)))
  }
  table$format <- if (format == "auto") roary_kind(table) %||% dialect$format %||% format else format
  table
}

# Roary's header has been taken up by PPanGGOLiN, and by Panaroo, which alone writes no quotes.
roary_kind <- function(table) {
  if (identical(table$dialect$format, "roary")) {
    filled <- function(header) setdiff(headed_column(table, header), "")
    partitions <- c("persistent", "shell", "cloud", "undefined")
    if (any(filled("^nonuniquegenename$") %in% partitions)) {
      "ppanggolin"
    } else if (!"noisolates" %in% plain_header(table$header) ||
                 (!table$dialect$quotes && length(filled("^accessoryfragment$")) == 0L)) {
      "panaroo"
    }
  }
}

# Locus tags may be numbers. But no genome has a tag twice, and absence among them is a blank.
lists_tags <- function(table) {
  codes <- table$codes[, !table$header %in% table$dialect$about, drop = FALSE]
  numbers <- table$numbers
  used <- tabulate(codes, length(numbers)) > 0L
  is_count <- used & !is.na(numbers) & numbers > 0
  repeats <- function(j) anyDuplicated(codes[is_count[codes[, j]], j]) > 0L
  if (any(is_count) && !is.na(Position(repeats, seq_len(ncol(codes))))) {
    return(FALSE)
  }
  "" %in% table$texts[used] || !any(used & numbers < 100, na.rm = TRUE)
}

# The number of copies that each text stands for in a table of locus tags.
tag_counts <- function(table, codes, asked) {
  texts <- table$texts
  copies <- ifelse(grepl("^[#!%]+$", texts), nchar(texts), !table$numbers %in% 0)
  copies[is.na(table$numbers) & !is.nan(table$numbers)] <- NA
  copies[texts %in% c("", "-")] <- 0
  if (!table$format %in% c("panaroo", "pirate")) {
    return(copies)
  }
  flawed <- list(
    pseudogenes = grep("^!+$", texts),
    fragments = grep(if (table$format == "pirate") "^%+$" else "^(?!!+$)(%|[#!%]{2,})$", texts, perl = TRUE)
  )
  cells <- tabulate(codes, length(texts))
  for (kind in names(flawed)) {
    n <- sum(cells[flawed[[kind]]])
    if (n > 0L) {
      inform_coevrs("flawed", c(
        "Counting the {kind} in {big_number(n)} cell{cli::qty(n)}{?s} as {asked[[kind]]}.",
        i = if (asked[[kind]] == "present") "{.arg {kind}} can count them as absent or unknown."
      ))
    }
    copies[flawed[[kind]]] <- copies[flawed[[kind]]] * c(present = 1, absent = 0, unknown = NA)[[asked[[kind]]]]
  }
  copies
}

# What the columns beside the counts say about the gene of each row.
gene_columns <- function(table) {
  whole <- function(header) as.integer(suppressWarnings(as.integer(headed_column(table, header))))
  own <- list(
    fragment = whole("^(genomefragment|(synteny)?cluster)$"),
    position = whole("^(orderwithinfragment|(synteny)?clusterorder)$")
  )
  tagged <- lapply(table$order, `[`, match(table$lines, table$records))
  # Panaroo numbers the genes of a fragment in no order.
  is_tagged <- table$lists_tags && table$format != "orthofinder" &&
    (table$format == "panaroo" || all(is.na(own$position)))
  names <- "^((nonunique|consensus)?genename|symbol|gene)$"
  c(
    list(
      name = if (table$format != "ppanggolin") headed_column(table, names),
      annotation = headed_column(table, annotation_headers)
    ),
    if (is_tagged) tagged else if (!all(is.na(own$position))) own
  )
}

# The texts of the first column whose plain header matches, if any.
headed_column <- function(table, pattern) {
  j <- grep(pattern, plain_header(table$header), perl = TRUE)
  if (length(j) > 0L) table_column(table, j[[1L]])
}
