# NEXUS (Maddison, Swofford and Maddison 1997). ape's reader drops the rest of a line after a
# comment, and ignores the data type and the match character.

nexus_quoted <- "'(?:[^'\\n]|'')*+'"

parse_nexus <- function(lines, refuse) {
  commands <- nexus_commands(lines)
  keyword <- tolower(first_word(gsub("\n", " ", substr(commands, 1L, 40L), fixed = TRUE)))
  at <- which(keyword == "matrix")
  in_data <- grepl("^begin\\s+(data|characters)", commands, ignore.case = TRUE)
  block <- cummax(seq_along(commands) * (keyword == "begin"))
  at <- at[block[at] %in% which(in_data)]
  if (length(at) != 1L) {
    refuse("It must have one DATA or CHARACTERS block with a MATRIX; it has {length(at)}.")
  }
  earlier <- seq_len(at)
  settings <- commands[earlier][keyword[earlier] %in% c("dimensions", "format")]
  settings <- paste(rev(settings), collapse = " ")
  type <- tolower(nexus_setting(settings, "datatype", "[a-z]+") %||% "dna")
  if (!type %in% c("dna", "rna", "nucleotide")) {
    refuse("Its data type is {examples(type)}, where DNA or RNA alone is needed.")
  }
  if (grepl("\\b(transpose|nolabels|equate)\\b", settings, ignore.case = TRUE)) {
    refuse("TRANSPOSE, NOLABELS and EQUATE are not supported. Save it as FASTA.")
  }
  size <- vapply(c("ntax", "nchar"), function(name) {
    as.numeric(nexus_setting(settings, name, "[0-9]+") %||% NA)
  }, 0)
  if (is.na(size[[2L]])) {
    refuse("It does not give NCHAR.")
  }
  interleaved <- grepl("\\binterleave\\b(?!\\s*=\\s*no)", settings, ignore.case = TRUE, perl = TRUE)
  parsed <- nexus_matrix(commands[[at]], size, interleaved)
  if (any(nchar(parsed$sequences) != size[[2L]]) || isTRUE(length(parsed$names) != size[[1L]])) {
    check_unique_names(parsed$names, "sequence names", NULL)
    refuse("Its MATRIX does not hold the aligned sequences that NTAX and NCHAR announce.")
  }
  nexus_symbols(parsed, settings)
}

# The file's commands, without comments. Quotes protect brackets and semicolons.
nexus_commands <- function(lines) {
  text <- sub("^\\s*#nexus", "", paste(lines, collapse = "\n"), ignore.case = TRUE, perl = TRUE)
  outside_quotes <- paste0(nexus_quoted, "(*SKIP)(*FAIL)|")
  comment <- "(\\[(?:[^][]++|(?1))*+\\])"
  text <- gsub(paste0(outside_quotes, comment), "", text, perl = TRUE)
  text <- gsub(paste0(outside_quotes, ";"), "\r", text, perl = TRUE)
  sub("^\\s+", "", strsplit(text, "\r", fixed = TRUE)[[1L]], perl = TRUE)
}

nexus_setting <- function(settings, name, value = "\\S") {
  pattern <- paste0("\\b", name, "\\s*=\\s*['\"]?(", value, ")")
  found <- regmatches(settings, regexec(pattern, settings, ignore.case = TRUE, perl = TRUE))[[1L]]
  if (length(found) > 0L) found[[2L]]
}

nexus_matrix <- function(command, size, interleaved) {
  lines <- strsplit(sub("^\\S+", "", command, perl = TRUE), "\n", fixed = TRUE)[[1L]]
  lines <- trimws(grep("\\S", lines, value = TRUE, perl = TRUE))
  label <- paste0("^(", nexus_quoted, "|\\S+)")
  names <- sub(paste0(label, ".*"), "\\1", lines, perl = TRUE)
  quoted <- grepl("^'.*'$", names)
  names[quoted] <- gsub("''", "'", sub("^'(.*)'$", "\\1", names[quoted]), fixed = TRUE)
  rest <- ambiguity_codes(sub(label, "", lines, perl = TRUE))
  if (interleaved) {
    return(join_blocks(names, rest))
  }
  lines <- ambiguity_codes(lines)
  owner <- sequential_owners(lines, rest, size)
  named <- !duplicated(owner)
  list(names = names[named], sequences = join_pieces(ifelse(named, rest, lines), owner, sum(named)))
}

# Replaces a set of bases, such as {AG} or (A,G), by its IUPAC code.
ambiguity_codes <- function(x) {
  sets <- gregexpr("[({][ACGTU, ]+[)}]", x, ignore.case = TRUE, perl = TRUE)
  code_of <- function(set) {
    holds <- vapply(c("A", "C", "G", "[TU]"), grepl, NA, set, ignore.case = TRUE)
    substr("?ACMGRSVTWYHKDBN", sum(holds * c(1, 2, 4, 8)) + 1, sum(holds * c(1, 2, 4, 8)) + 1)
  }
  regmatches(x, sets) <- lapply(regmatches(x, sets), function(found) vapply(found, code_of, ""))
  x
}

nexus_symbols <- function(parsed, settings) {
  match <- nexus_setting(settings, "matchchar")
  if (!is.null(match)) {
    parsed <- fill_matches(parsed, match)
  }
  usual <- c(gap = "-", missing = "?")
  for (name in names(usual)) {
    symbol <- nexus_setting(settings, name)
    if (!is.null(symbol) && !symbol %in% usual) {
      parsed$sequences <- gsub(symbol, usual[[name]], parsed$sequences, fixed = TRUE)
    }
  }
  parsed
}
