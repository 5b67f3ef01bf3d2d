# The tables that programs write. A format is known by all the patterns of its `signature`, for
# headers as plain_header() spells them. `id` heads the genes' names, or else is their column.
# `about` matches the columns that are no genomes, and one of `between` separates a cell's tags.
roary_format <- list(
  signature = c("^gene$", "^nonuniquegenename$"), id = list("gene"), between = "\t; ",
  about = c(
    "nonuniquegenename|no(isolates|sequences)|avgsequencesperisolate|(genome|accessory)fragment",
    "(accessory)?orderwith(in)?fragment|qc|(min|max|avg)groupsizenuc|inference"
  )
)
program_formats <- list(
  roary = roary_format, panaroo = roary_format, ppanggolin = roary_format,
  pirate = list(
    signature = c("^allelename$", "^genefamily$"), id = list("genefamily"), between = ";",
    about = c(
      "allelename|consensusgenename|(allelesatmaximum)?threshold|numbergenomes|noloci|products",
      "(average|min|max)(dose|lengthbp)|genomescontaining.*|number.*loci|genenames",
      "(synteny)?cluster(order)?"
    )
  ),
  anvio = list(signature = c("^geneclusterid$", "^genomename$"), id = list("geneclusterid")),
  orthofinder = list(
    signature = "^(orthogroup|genetreeparentclade)$", id = list("hog", "orthogroup", 1L),
    between = ",", about = "og|genetreeparentclade"
  ),
  cafe = list(signature = c("^desc(ription)?$", "^(family)?id$"), id = list("familyid", "id", 2L))
)

# The dialect of the table below `header`, with its `format`, or NULL if it is no program's.
recognise_header <- function(header, format) {
  plain <- plain_header(header)
  if (format == "auto") {
    signs <- function(pattern) any(grepl(pattern, plain, perl = TRUE))
    format <- names(Filter(function(x) all(vapply(x$signature, signs, NA)), program_formats))[1L]
    # A list that was made from a program's table has its headers too, and one for the genomes.
    format <- if (format %in% c("anvio", NA) || all(header_sense(header) >= 0L)) format else NA
  }
  spec <- program_formats[[as.character(format)]]
  id <- unlist(lapply(spec$id, function(id) if (is.numeric(id)) id else which(plain == id)))[1L]
  if (!is.null(id) && !is.na(id)) {
    pattern <- paste0("^(", paste(c(spec$about, "notes?|comments?|remarks?"), collapse = "|"), ")$")
    about <- grepl(pattern, plain) | grepl(annotation_headers, plain)
    # CAFE's description may have any header.
    about[c(id, if (format == "cafe" && !any(about)) 1L)] <- TRUE
    list(
      format = format, id = header[[id]], about = header[about], between = spec$between %||% "",
      tags = !about & !is_total(header) & !is.null(spec$between)
    )
  }
}

# A table as read_table() gives it, with its `format`, the `numbers` that its texts spell, and
# whether it `lists_tags`.
read_profile_table <- function(file, format, call) {
  table <- read_table(file, call, function(header) recognise_header(header, format))
  if (format %in% names(program_formats) && is.null(table$dialect$format)) {
    stop_coevrs("file", c(
      "{examples(file)} lacks the header of {.arg format} {examples(format)}.",
      x = "It begins {examples(table$header, 4L)}."
    ), call)
  }
  table$format <- if (format == "auto") roary_kind(table) %||% format else format
  table$numbers <- spelled_numbers(table$texts)
  table$lists_tags <- FALSE
  if (any(table$dialect$tags)) {
    table$numbers[table$texts == "-"] <- 0
    table$lists_tags <- lists_tags(table)
    is_marks <- grepl("^[#!%]+$", table$texts)
    table$numbers[is_marks] <- if (table$lists_tags) nchar(table$texts[is_marks]) else NaN
    table$texts[is_marks & !table$lists_tags] <- "(no number)"
  }
  table
}

# Roary's header has been taken up by PPanGGOLiN, and by Panaroo, which alone writes no quotes.
roary_kind <- function(table) {
  filled <- function(header) setdiff(headed_column(table, header), "")
  if (!identical(table$dialect$format, "roary")) {
    table$dialect$format
  } else if (any(filled("^nonuniquegenename$") %in% c("persistent", "shell", "cloud"))) {
    "ppanggolin"
  } else if (table$dialect$quoted && "noisolates" %in% plain_header(table$header) ||
               length(filled("^accessoryfragment$")) > 0L) {
    "roary"
  } else {
    "panaroo"
  }
}

# Locus tags may be numbers. But no genome has a tag twice, and absence among them is a blank.
lists_tags <- function(table) {
  codes <- table$codes[, !table$header %in% table$dialect$about & !is_total(table$header)]
  used <- tabulate(codes, length(table$texts)) > 0L
  is_count <- used & !is.na(table$numbers) & table$numbers > 0
  codes <- matrix(codes, nrow(table$codes))
  repeats <- function(j) anyDuplicated(codes[is_count[codes[, j]], j]) > 0L
  (!any(is_count) || is.na(Position(repeats, seq_len(ncol(codes))))) &&
    ("" %in% table$texts[used] || !any(used & table$numbers < 100, na.rm = TRUE))
}

# The number of copies that each text stands for in a table of locus tags.
tag_counts <- function(table, codes, asked) {
  is_marks <- grepl("^[#!%]+$", table$texts)
  copies <- ifelse(is_marks, table$numbers, is.nan(table$numbers) | table$numbers != 0)
  copies[!nzchar(table$texts)] <- 0
  flaws <- switch(table$format,
    panaroo = c(pseudogenes = "^!+$", fragments = "^(?!!+$)(%|[#!%]{2,})$"),
    pirate = c(fragments = "^%+$")
  )
  cells <- tabulate(codes, length(copies))
  for (kind in names(flaws)) {
    flawed <- grep(flaws[[kind]], table$texts, perl = TRUE)
    n <- sum(cells[flawed])
    if (n > 0L) {
      inform_coevrs("flawed", c(
        "Counting the {kind} in {big_number(n)} cell{cli::qty(n)}{?s} as {asked[[kind]]}.",
        i = if (asked[[kind]] == "present") "{.arg {kind}} can count them as absent or unknown."
      ))
    }
    copies[flawed] <- copies[flawed] * c(present = 1, absent = 0, unknown = NA)[[asked[[kind]]]]
  }
  copies
}
