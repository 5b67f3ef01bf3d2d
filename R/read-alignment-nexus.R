parse_nexus <- function(lines, refuse) {
  commands <- nexus_commands(lines)
  keyword <- names(commands)
  block <- cummax(seq_along(commands) * (keyword == "begin"))
  in_data <- block %in% grep("^(data|characters)", substr(commands, 1L, 10L), ignore.case = TRUE)
  at <- which(keyword == "matrix" & in_data)
  if (length(at) != 1L) {
    refuse("It must have one DATA or CHARACTERS block with a MATRIX; it has {length(at)}.")
  }
  is_setting <- keyword %in% c("dimensions", "format") & seq_along(keyword) < at
  settings <- paste(rev(commands[is_setting]), collapse = " ")
  is_on <- function(flag) {
    grepl(paste0("\\b", flag, "\\b(?!\\s*=\\s*no)"), settings, ignore.case = TRUE, perl = TRUE)
  }
  if (is_on("(transpose|nolabels|labels\\s*=\\s*no)")) {
    refuse("A MATRIX that is transposed or has no labels is not supported. Save it as FASTA.")
  }
  size <- vapply(c("ntax", "nchar"), function(name) {
    as.numeric(nexus_setting(settings, name, "[0-9]+") %||% NA)
  }, 0)
  if (is.na(size[[2L]])) {
    refuse("It does not give NCHAR.")
  }
  parsed <- nexus_matrix(commands[[at]], size, is_on("interleaved?"))
  if (any(nchar(parsed$sequences) != size[[2L]]) || !size[[1L]] %in% c(length(parsed$names), NA)) {
    check_unique_names(parsed$names, "sequence names", NULL)
    refuse("Its MATRIX does not hold the aligned sequences that NTAX and NCHAR announce.")
  }
  n_sites <- max(0L, nchar(parsed$sequences))
  parsed$nucleotides <- nucleotide_columns(settings, n_sites, refuse)
  c(nexus_symbols(parsed, settings), nexus_sites(commands, n_sites))
}

# NULL if all columns are nucleotides. MrBayes writes mixed(dna:1-500,standard:501-550).
nucleotide_columns <- function(settings, n_sites, refuse) {
  type <- tolower(nexus_setting(settings, "datatype", "mixed\\s*\\([^)]*|[a-z]+") %||% "dna")
  if (type %in% c("dna", "rna", "nucleotide")) {
    return(NULL)
  }
  parts <- gregexpr("\\b(dna|rna|nucleotide)\\s*:\\K[^a-z]*", type, perl = TRUE)
  columns <- nexus_columns(paste(regmatches(type, parts)[[1L]], collapse = " "), list(), n_sites)
  if (length(columns) == 0L || anyNA(columns)) {
    refuse("Its data type is {examples(type)}, where DNA or RNA is needed.")
  }
  if (length(columns) < n_sites) columns
}

nexus_matrix <- function(text, size, interleaved) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  lines <- sub("^\\s+", "", grep("\\S", lines, value = TRUE, perl = TRUE), perl = TRUE)
  label <- paste0("^(", nexus_quoted, "|\\S+)")
  names <- plain_names(sub(paste0(label, ".*"), "\\1", lines, perl = TRUE))
  rest <- ambiguity_codes(sub(label, "", lines, perl = TRUE))
  if (interleaved) {
    return(join_blocks(names, rest))
  }
  lines <- ambiguity_codes(lines)
  owner <- sequential_owners(nchar(without_spaces(lines)), nchar(without_spaces(rest)), size[[2L]])
  named <- !duplicated(owner)
  list(names = names[named], sequences = join_pieces(ifelse(named, rest, lines), owner, sum(named)))
}

# Replaces a set of states, such as {AG} or (A,G), by one character: its IUPAC code, or "#" if they
# are no bases. A gap allows any base.
ambiguity_codes <- function(x) {
  has_set <- grepl("[({]", x, perl = TRUE)
  sets <- gregexpr("[({][^(){}]*[^(){}, ][, ]*[)}]", x[has_set], perl = TRUE)
  code_of <- function(set) {
    states <- setdiff(strsplit(toupper(set), "")[[1L]], c("(", ")", "{", "}", ",", " "))
    bits <- Reduce(bitwOr, allowed_bases()[states])
    if (is.na(bits)) "#" else substr("ACMGRSVTWYHKDBN", bits, bits)
  }
  regmatches(x[has_set], sets) <- lapply(regmatches(x[has_set], sets), vapply, code_of, "")
  x
}

nexus_symbols <- function(parsed, settings) {
  match <- nexus_setting(settings, "matchchar")
  if (!is.null(match)) {
    parsed <- fill_matches(parsed, match)
  }
  equated <- ambiguity_codes(nexus_setting(settings, "equate", "[^'\"]*") %||% "")
  equated <- without_spaces(regmatches(equated, gregexpr("\\S\\s*=\\s*\\S", equated))[[1L]])
  meanings <- c(
    sprintf("%s=-", nexus_setting(settings, "gap")),
    sprintf("%s=?", nexus_setting(settings, "missing")), equated
  )
  for (meaning in meanings[!substr(meanings, 1L, 1L) %in% c("-", "?")]) {
    symbols <- strsplit(meaning, "")[[1L]]
    parsed$sequences <- gsub(symbols[[1L]], symbols[[3L]], parsed$sequences, fixed = TRUE)
  }
  parsed
}
