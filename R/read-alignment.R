#' Read a nucleotide alignment
#'
#' Reads FASTA (also A2M and A3M), Stockholm, PHYLIP (also PAML's), NEXUS or Clustal, compressed or
#' not. The format is told from the file's first line.
#'
#' `U` is read as `T`, and lower case as upper. IUPAC codes are kept, `X` becomes `N`, and `.`, `~`
#' and MACSE's `!` become the gap `-`. In a PHYLIP file that seldom repeats the first sequence's
#' bases, `.` stands for them; NEXUS follows its `MATCHCHAR`. A FASTA name is its whole header line.
#'
#' Every column is kept, so site numbers are the columns of the file. There are two exceptions, each
#' with a message. A2M or A3M without dots gets the gaps that line up its lower-case inserts. Of a
#' NEXUS file of mixed data, only the columns of DNA and RNA are read.
#'
#' @param file The path of the file.
#' @return An [ape::DNAbin] matrix with one row for each sequence. What the file says about the
#'   columns is in these attributes, which `x[rows, columns]` keeps and renumbers:
#'   * `pairs`: a data frame of base pairs, `site1` and `site2`, pseudoknots included. They are from
#'     Stockholm's `SS_cons`, `SS_cons_1` and so on, or from MrBayes's `pairs`.
#'   * `charsets`: a named list of columns, from NEXUS's `charset` or PAML's option `G`.
#'   * `partition`: the same for the NEXUS partition that is set, starred or the only one.
#' @seealso [coevrj()]
#' @examples
#' srp <- read_alignment(system.file("extdata", "srp-euk.sto.gz", package = "coevrs"))
#' srp
#' head(attr(srp, "pairs"))
#' @importFrom ape as.DNAbin
#' @export
read_alignment <- function(file) {
  call <- environment()
  lines <- read_lines(file)
  source <- examples(file)
  refuse <- function(reason, env = caller_env()) {
    message <- c("{source} cannot be read as an alignment.", x = reason)
    stop_coevrs("file", message, call, rlang::env(env, source = source))
  }
  lines <- grep("\\S", lines, perl = TRUE, value = TRUE)
  parsed <- alignment_parser(lines[[1L]], refuse)(lines, refuse)
  if (length(parsed$names) == 0L || !any(nzchar(parsed$sequences))) {
    refuse("It holds no sequences.")
  }
  check_unique_names(parsed$names, "sequence names")
  columns <- parsed$nucleotides %||% seq_len(nchar(parsed$sequences[[1L]]))
  if (!is.null(parsed$nucleotides)) {
    inform_coevrs("dropped", c(
      "Reading the {big_number(length(columns))} columns of DNA or RNA, out of
       {big_number(nchar(parsed$sequences[[1L]]))}.",
      i = if (max(columns) > length(columns)) "Site numbers count these columns alone."
    ))
    kept <- lapply(strsplit(parsed$sequences, ""), `[`, columns)
    parsed$sequences <- vapply(kept, paste, "", collapse = "")
  }
  alignment <- dnabin_from_strings(parsed$sequences, parsed$names, source, call)
  if (length(parsed$structures) > 0L) {
    parsed$pairs <- structure_pairs(parsed$structures, ncol(alignment), source)
  }
  with_sites_at(alignment, parsed, columns)
}

alignment_parser <- function(first, refuse) {
  starts <- function(pattern) grepl(paste0("^\\s*", pattern), first, ignore.case = TRUE)
  if (starts("[>;]")) {
    parse_fasta
  } else if (starts("#\\s*STOCKHOLM")) {
    parse_stockholm
  } else if (starts("#NEXUS")) {
    parse_nexus
  } else if (starts("(CLUSTAL|MUSCLE|PROBCONS|.*multiple sequence alignment)")) {
    parse_clustal
  } else if (starts("[0-9]+\\s+[0-9]+")) {
    parse_phylip
  } else {
    refuse("Its first line, {examples(first)}, starts no FASTA, Stockholm, PHYLIP, NEXUS or
            Clustal file.")
  }
}

without_spaces <- function(x) {
  gsub("\\s+", "", x, perl = TRUE)
}

first_word <- function(x) {
  sub("^\\s*(\\S*).*", "\\1", x, perl = TRUE)
}

after_first_word <- function(x) {
  sub("^\\s*\\S*", "", x, perl = TRUE)
}

# Joins the pieces of each of `n` sequences; `owner` says whose each piece is.
join_pieces <- function(pieces, owner, n) {
  groups <- split(without_spaces(pieces), factor(owner, seq_len(n)))
  unname(vapply(groups, paste, "", collapse = ""))
}

# For formats that repeat the names in each block. A name that comes again before all have come, or
# more often than the others, belongs to two sequences, and is returned twice.
join_blocks <- function(names, pieces) {
  distinct <- unique(names)
  owner <- match(names, distinct)
  counts <- tabulate(owner)
  first_block <- names[seq_len(match(length(distinct), owner, 0L))]
  shared <- c(first_block[duplicated(first_block)], distinct[counts >= 2L * stats::median(counts)])
  list(
    names = c(distinct, unique(shared)), sequences = join_pieces(pieces, owner, length(distinct)),
    widths = split(nchar(without_spaces(pieces)), stats::ave(owner, owner, FUN = seq_along))
  )
}

# Pieces of unequal width could make up for each other, and shift the columns between them.
check_blocks <- function(parsed, refuse) {
  uneven <- which(lengths(lapply(parsed$widths, unique)) > 1L)
  aligned <- length(unique(nchar(parsed$sequences))) == 1L
  if (aligned && length(uneven) > 0L && !anyDuplicated(parsed$names)) {
    refuse("The lines of its block {uneven[[1L]]} differ in length.")
  }
  parsed
}

parse_fasta <- function(lines, refuse) {
  lines <- trimws(lines)
  lines <- lines[!startsWith(lines, ";")]
  header <- startsWith(lines, ">")
  if (!isTRUE(header[1L])) {
    refuse("Its first sequence has no name.")
  }
  sequences <- join_pieces(lines[!header], cumsum(header)[!header], sum(header))
  list(names = trimws(substring(lines[header], 2L)), sequences = line_up_inserts(sequences))
}

# A2M and A3M have equally many capitals and dashes in each sequence. Between them stand inserts, in
# lower case, for which the other sequences need have no gaps.
line_up_inserts <- function(sequences) {
  has <- function(pattern) any(grepl(pattern, sequences, perl = TRUE))
  if (!has("[a-z]") || !has("[A-Z]") || has(not_bases)) {
    return(sequences)
  }
  inserts <- strsplit(paste0(sequences, "-"), "[^a-z.]", perl = TRUE)
  if (length(unique(lengths(inserts))) > 1L) {
    return(sequences)
  }
  inserts <- do.call(cbind, inserts)
  room <- apply(nchar(inserts), 1L, max) - nchar(inserts)
  check_memory(3 * sum(as.double(room)), "Lining up the inserts", "Remove them.", NULL)
  matches <- unlist(strsplit(paste0(gsub("[a-z.]", "", sequences, perl = TRUE), " "), ""))
  lined_up <- join_pieces(paste0(inserts, strrep("-", room), matches), col(inserts), ncol(inserts))
  # Lower case may also mask bases of an alignment, whose columns then agree better as they are.
  agreement <- function(x) {
    bases <- check_alignment(dnabin_from_strings(x, seq_along(x), "", NULL), 1L)
    sum(choose(count_bases(bases), 2L))
  }
  if (length(unique(nchar(sequences))) == 1L && agreement(sequences) >= agreement(lined_up)) {
    return(sequences)
  }
  inform_coevrs("inserts", "Taking lower case as the inserts of A2M, and lining them up with gaps.")
  lined_up
}

parse_stockholm <- function(lines, refuse) {
  lines <- trimws(lines)
  end <- match("//", lines)
  if (is.na(end)) {
    refuse("It lacks the closing {.code //}, so it may be cut short.")
  }
  if (end < length(lines)) {
    refuse("It holds more than one alignment. Save the one that you want on its own.")
  }
  rows <- lines[!startsWith(lines, "#") & lines != "//"]
  parsed <- check_blocks(join_blocks(first_word(rows), after_first_word(rows)), refuse)
  # R-scape and R2R put pseudoknots on lines of their own.
  marks <- after_first_word(grep("^#=GC\\s+SS_cons(_\\w+)?\\s", lines, value = TRUE, perl = TRUE))
  parsed$structures <- tapply(after_first_word(marks), first_word(marks), paste, collapse = "")
  parsed
}

parse_clustal <- function(lines, refuse) {
  rows <- grep("^[\\s*:.]*$", lines[-1L], perl = TRUE, invert = TRUE, value = TRUE)
  pieces <- sub("\\s+[0-9]+\\s*$", "", after_first_word(rows))
  check_blocks(join_blocks(first_word(rows), pieces), refuse)
}

# Replaces `symbol` by the first sequence's character, unless the first sequence holds it too.
fill_matches <- function(parsed, symbol) {
  holds <- grepl(symbol, parsed$sequences, fixed = TRUE)
  if (any(holds) && !holds[[1L]]) {
    characters <- strsplit(parsed$sequences, "")
    parsed$sequences <- vapply(characters, function(x) {
      paste(ifelse(x == symbol, characters[[1L]][seq_along(x)], x), collapse = "")
    }, "")
  }
  parsed
}

# The pairs of structures in WUSS or dot-bracket notation, where letters mark pseudoknots.
structure_pairs <- function(structures, n_sites, source) {
  structures <- strsplit(without_spaces(structures), "")
  each <- rep(structures, each = length(opening_brackets))
  pairs <- Map(matching_brackets, each, opening_brackets, closing_brackets)
  if (any(lengths(structures) != n_sites) || any(vapply(pairs, is.null, NA))) {
    warn_coevrs("structure", "The structure in {source} is left out: its brackets do not
                              balance, or it is not as long as the sequences.")
    return(NULL)
  }
  sorted_pairs(do.call(rbind, pairs))
}

opening_brackets <- c("(", "[", "{", "<", LETTERS)
closing_brackets <- c(")", "]", "}", ">", letters)

# At each depth, openings and closings alternate. NULL if they do not balance.
matching_brackets <- function(symbols, opening, closing) {
  opens <- which(symbols == opening)
  closes <- which(symbols == closing)
  depth <- cumsum((symbols == opening) - (symbols == closing))
  if (length(opens) == length(closes) && all(depth >= 0L)) {
    cbind(opens[order(depth[opens])], closes[order(depth[closes])])
  }
}
