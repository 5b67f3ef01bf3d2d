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
    between = ",", about = "genetreeparentclade"
  ),
  cafe = list(
    signature = c("^(family)?desc(ription)?$", "^(family|familyid|id)$"), in_order = TRUE,
    id = list("familyid", "id", "family", 2L), about = "familydesc"
  )
)

# The dialect of the table below `header`, with its `format`, or NULL if it is no program's.
recognise_header <- function(header, format) {
  plain <- plain_header(header)
  if (format == "auto") {
    signs <- function(spec) {
      at <- vapply(spec$signature, function(pattern) grep(pattern, plain, perl = TRUE)[1L], 1L)
      !anyNA(at) && !(isTRUE(spec$in_order) && is.unsorted(at))
    }
    format <- names(Filter(signs, program_formats))[1L]
    # A list that was made from a program's table has its headers too, and one for the genomes.
    format <- if (format %in% c("anvio", NA) || all(header_sense(header) >= 0L)) format else NA
  }
  spec <- program_formats[[as.character(format)]]
  id <- unlist(lapply(spec$id, function(id) if (is.numeric(id)) id else which(plain == id)))[1L]
  if (!is.null(id) && !is.na(id)) {
    pattern <- paste0("^(", paste(c(spec$about, if ("hog" %in% plain) "og"), collapse = "|"), ")$")
    about <- nzchar(plain) & grepl(pattern, plain) | grepl(annotation_headers, plain)
    # CAFE's description may have any header.
    about[c(id, if (format == "cafe" && !any(about)) 1L)] <- TRUE
    is_added <- is_total(header) | !nzchar(header) | grepl("^(note|comment|remark)s?$", plain)
    tags <- !about & !is_added & !is.null(spec$between)
    list(
      format = format, id = header[[id]], about = header[about], between = spec$between %||% "",
      tags = tags, tag_headers = header[tags]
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
    is_marks <- grepl("^[#!%]+$", table$texts)
    table$lists_tags <- lists_tags(table, is_marks)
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

# The programs write counts too, and locus tags may be numbers. But no tag is 0, no genome has one
# twice, and OrthoFinder gives its counts a total.
lists_tags <- function(table, is_marks) {
  codes <- table$codes[, table$header %in% table$dialect$tag_headers, drop = FALSE]
  used <- tabulate(codes, length(table$texts)) > 0L
  is_number <- used & !is.na(table$numbers) & table$texts != "-"
  has_zero <- any(table$numbers[is_number] == 0)
  is_tagged <- if (table$format == "orthofinder") {
    !has_zero && !any(is_total(table$header)) &&
      (any(used & is_marks) || !any(is_number) || "hog" %in% plain_header(table$header))
  } else {
    !has_zero || any(used & is_marks)
  }
  is_tagged && is.null(first_repeat(codes, is_number & table$numbers > 0))
}

# The first of the `wanted` codes that comes twice in a column, if any does.
first_repeat <- function(codes, wanted) {
  for (j in seq_len(if (any(wanted)) ncol(codes) else 0L)) {
    found <- codes[wanted[codes[, j]], j]
    if (anyDuplicated(found)) {
      return(found[[anyDuplicated(found)]])
    }
  }
}

# The number of copies that each text stands for in a table of locus tags.
tag_counts <- function(table, codes, asked, call) {
  cells <- tabulate(codes, length(table$texts))
  word <- first_repeat(codes, cells > 1L & is.nan(table$numbers))
  if (!is.null(word)) {
    stop_coevrs("data", c(
      "A genome has {examples(table$texts[word])} more than once, so that is no locus tag.",
      i = "If it means absent, leave those cells empty."
    ), call)
  }
  is_marks <- grepl("^[#!%]+$", table$texts)
  copies <- ifelse(is_marks, table$numbers, is.nan(table$numbers) | table$numbers != 0)
  copies[!nzchar(table$texts)] <- 0
  # R and pandas write NA and nan for the cells that were empty.
  if (anyNA(copies[cells > 0L]) && !0 %in% copies[cells > 0L] && !identical(asked$blank, NA)) {
    inform_coevrs("blank", "Taking NA among the locus tags as absent; {.code blank = NA} keeps it.")
    copies[is.na(copies)] <- 0
  }
  flaws <- switch(table$format,
    panaroo = c(pseudogenes = "^!+$", fragments = "^(?!!+$)(%|[#!%]{2,})$"),
    pirate = c(fragments = "^%+$")
  )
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
