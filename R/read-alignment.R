#' Read a nucleotide alignment
#'
#' Reads FASTA, Stockholm, PHYLIP, NEXUS or Clustal, compressed or not. The format is told from
#' the file's first line. Every column is kept, so site numbers are the columns of the file.
#'
#' `U` is read as `T`, and lower case as upper. IUPAC codes are kept, `X` becomes `N`, and `.` and
#' `~` become the gap `-`. In a PHYLIP file that seldom repeats the first sequence's bases, `.`
#' stands for them; NEXUS follows its `MATCHCHAR`. A FASTA name is its whole header line.
#'
#' @param file The path of the file.
#' @return An [ape::DNAbin] matrix with one row for each sequence. If a Stockholm file has a
#'   consensus structure (`#=GC SS_cons`), `attr(, "pairs")` is a data frame of its base pairs,
#'   pseudoknots included, with the columns `site1` and `site2`.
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
  lines <- lines[grepl("\\S", lines, perl = TRUE)]
  parsed <- alignment_parser(lines[[1L]], refuse)(lines, refuse)
  if (length(parsed$names) == 0L || !any(nzchar(parsed$sequences))) {
    refuse("It holds no sequences.")
  }
  check_unique_names(parsed$names, "sequence names")
  alignment <- dnabin_from_strings(parsed$sequences, parsed$names, source, call)
  if (!is.null(parsed$structure)) {
    attr(alignment, "pairs") <- structure_pairs(parsed$structure, ncol(alignment), source)
  }
  alignment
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
  list(
    names = trimws(substring(lines[header], 2L)),
    sequences = join_pieces(lines[!header], cumsum(header)[!header], sum(header))
  )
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
  tag <- "^#=GC\\s+SS_cons\\s+"
  if (any(grepl(tag, lines))) {
    parsed$structure <- paste(sub(tag, "", grep(tag, lines, value = TRUE)), collapse = "")
  }
  parsed
}

parse_clustal <- function(lines, refuse) {
  rows <- grep("^[\\s*:.]*$", lines[-1L], perl = TRUE, invert = TRUE, value = TRUE)
  pieces <- sub("\\s+[0-9]+\\s*$", "", after_first_word(rows))
  check_blocks(join_blocks(first_word(rows), pieces), refuse)
}

# PHYLIP does not say whether its names have ten characters, or whether it is interleaved. The
# readings are tried, and the sizes in its first line decide.
parse_phylip <- function(lines, refuse) {
  size <- as.numeric(regmatches(lines[[1L]], gregexpr("[0-9]+", lines[[1L]]))[[1L]][1:2])
  lines <- lines[-1L]
  # PAML's interleaved files give the names first, alone, and then number each block.
  numbered <- grepl("^\\s*[0-9]+\\s*$", lines, perl = TRUE) & seq_along(lines) > size[[1L]]
  if (isTRUE(numbered[size[[1L]] + 1L])) {
    lines <- lines[!numbered]
  }
  if (size[[1L]] < 1 || size[[1L]] > length(lines)) {
    refuse("It announces {size[[1L]]} sequences, but has {length(lines)} more lines.")
  }
  namings <- list(
    list(names = first_word(lines), rest = after_first_word(lines)),
    list(names = trimws(substr(lines, 1L, 10L)), rest = substring(lines, 11L, nchar(lines)))
  )
  for (naming in namings) {
    readings <- Filter(Negate(is.null), unique(list(
      phylip_reading(lines, naming, size, interleaved_owners(length(lines), size)),
      phylip_reading(lines, naming, size, sequential_owners(lines, naming$rest, size))
    )))
    if (length(readings) > 1L) {
      readings <- Filter(function(r) !any(grepl("[EFILPQ0-9_]", toupper(r$sequences))), readings)
    }
    if (length(readings) > 1L) {
      refuse("It can be read both as interleaved and as sequential PHYLIP. Save it as FASTA.")
    }
    if (length(readings) == 1L) {
      return(resolve_dots(readings[[1L]], refuse))
    }
  }
  refuse("It does not hold the {size[[1L]]} aligned sequences of {size[[2L]]} columns that its
          first line announces.")
}

interleaved_owners <- function(n_lines, size) {
  rep_len(seq_len(size[[1L]]), n_lines)
}

# A sequence runs on until it has all its columns. `rest` is each line without a name.
sequential_owners <- function(lines, rest, size) {
  whole <- nchar(without_spaces(lines))
  first <- nchar(without_spaces(rest))
  filled <- Reduce(
    function(so_far, i) if (so_far >= size[[2L]]) first[[i]] else so_far + whole[[i]],
    seq_along(lines), size[[2L]],
    accumulate = TRUE
  )
  cumsum(filled[seq_along(lines)] >= size[[2L]])
}

phylip_reading <- function(lines, naming, size, owner) {
  named <- !duplicated(owner)
  sequences <- join_pieces(ifelse(named, naming$rest, lines), owner, size[[1L]])
  if (max(owner) == size[[1L]] && all(nchar(sequences) == size[[2L]])) {
    list(names = naming$names[named], sequences = sequences)
  }
}

# In PHYLIP a dot is a gap, or the first sequence's base, which is then hardly ever spelled out.
resolve_dots <- function(parsed, refuse) {
  holds <- grepl(".", parsed$sequences, fixed = TRUE)
  if (!any(holds) || holds[[1L]]) {
    return(parsed)
  }
  columns <- do.call(cbind, strsplit(toupper(parsed$sequences), ""))
  first <- columns[, 1L]
  dots <- sum(columns == ".")
  spelled <- sum(columns[, -1L] == first & first %in% c("A", "C", "G", "T", "U"))
  if (spelled > dots) {
    return(parsed)
  }
  if (spelled > dots / 10) {
    refuse("Its dots could be gaps, or stand for the first sequence. Write gaps as {.code -}.")
  }
  fill_matches(parsed, ".")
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

# The pairs of a structure in WUSS or dot-bracket notation, where letters mark pseudoknots.
structure_pairs <- function(structure, n_sites, source) {
  symbols <- strsplit(without_spaces(structure), "")[[1L]]
  pairs <- Map(matching_brackets, list(symbols), opening_brackets, closing_brackets)
  if (length(symbols) != n_sites || any(vapply(pairs, is.null, NA))) {
    warn_coevrs("structure", "The structure in {source} is left out: its brackets do not
                              balance, or it is not as long as the sequences.")
    return(NULL)
  }
  pairs <- do.call(rbind, pairs)
  pairs <- pairs[order(pairs[, 1L]), , drop = FALSE]
  data.frame(site1 = pairs[, 1L], site2 = pairs[, 2L])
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
