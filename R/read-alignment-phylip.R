# PHYLIP, and PAML's dialect of it. Neither says where a name ends, or always whether the file is
# interleaved. The readings are tried, and the sizes in the first line decide.
parse_phylip <- function(lines, refuse) {
  size <- as.numeric(regmatches(lines[[1L]], gregexpr("[0-9]+", lines[[1L]]))[[1L]][1:2])
  if (grepl("^[0-9\\s]+[GSIC\\s]*P", lines[[1L]], perl = TRUE)) {
    refuse("It holds counts of site patterns (PAML's option P), and not the sites.")
  }
  lines <- grep("^\\s*>\\s*$", lines[-1L], perl = TRUE, invert = TRUE, value = TRUE)
  genes <- paml_genes(lines, size[[2L]])
  lines <- lines[seq_along(lines) > genes$n_lines]
  if (min(size) < 1 || size[[1L]] > length(lines)) {
    refuse("It announces {size[[1L]]} sequences of {size[[2L]]} columns in {length(lines)} lines.")
  }
  parsed <- phylip_sequences(lines, size, refuse)
  # Trees and notes may follow the sequences.
  notes <- parsed$notes
  if (grepl("^\\s*[0-9]+\\s+[0-9]+", notes[1L]) && has_bases(notes[2:3], size)) {
    refuse("It holds more than one alignment. Save the one that you want on its own.")
  }
  if (has_bases(notes[1:2], size) || has_bases(notes[1L], c(1L, 1L), named = FALSE)) {
    refuse("It holds more than the {size[[1L]]} sequences of {size[[2L]]} columns that its first
            line announces: {examples(substr(notes[[1L]], 1L, 30L))} follows them.")
  }
  c(resolve_dots(parsed, refuse), list(charsets = genes$charsets))
}

# Whether any of the `lines` is a stretch of sequence, perhaps after a name.
has_bases <- function(lines, size, named = TRUE) {
  pieces <- phylip_bases(c(lines, if (named) after_first_word(lines)))
  is_bases <- grepl("^[-.?]*[ACGTU][-.?ACGTURYKMSWBDHVN]*$", pieces, ignore.case = TRUE)
  any(is_bases & nchar(pieces) >= min(size[[2L]], 10L))
}

# PAML's option G gives each gene's length, or else each site's gene, in bases or in codons.
paml_genes <- function(lines, n_sites) {
  if (!grepl("^\\s*G\\s*[0-9][0-9\\s]*$", lines[1L], perl = TRUE)) {
    return(list(n_lines = 0L))
  }
  numbers <- function(text, each) as.double(unlist(regmatches(text, gregexpr(each, text))))
  given <- numbers(lines[[1L]], "[0-9]+")
  marks <- if (length(given) == 1L) lines[-1L] else character()
  marks <- marks[cumsum(grepl("[^0-9\\s]", marks, perl = TRUE)) == 0L]
  genes <- c(
    rep(seq_along(given[-1L]), pmin(given[-1L], sum(nchar(lines)))),
    numbers(marks, if (given[[1L]] > 9) "[0-9]+" else "[0-9]")
  )
  genes <- rep(genes, each = if (3 * length(genes) == n_sites) 3L else 1L)
  charsets <- if (length(genes) == n_sites) split(seq_along(genes), sprintf("gene%.0f", genes))
  list(n_lines = 1L + length(marks), charsets = charsets)
}

# A line of sequence may begin or end with its position.
phylip_bases <- function(x) {
  gsub("^\\s*[0-9]+(?!\\S)|(?<=\\s)[0-9]+\\s*$|\\s+", "", x, perl = TRUE)
}

phylip_sequences <- function(lines, size, refuse) {
  tried <- list()
  is_sound <- function(x) x$fits && !any(grepl(not_bases, x$sequences, perl = TRUE))
  # A name is a word, or ten characters, or (in PAML) all up to two spaces.
  for (name in c("^\\s*\\S+", "^.{1,10}", "^\\s*\\S+( \\S+)*")) {
    readings <- phylip_readings(lines, name, size)
    sound <- Filter(is_sound, readings)
    if (length(sound) > 1L) {
      refuse("It can be read both as interleaved and as sequential PHYLIP. Save it as FASTA.")
    }
    if (length(sound) == 1L) {
      return(sound[[1L]])
    }
    tried <- c(tried, readings)
  }
  misses <- lapply(tried, function(x) nchar(x$sequences) - size[[2L]])
  best <- which.min(vapply(misses, function(miss) sum(abs(miss)), 0))
  closest <- tried[[best]]
  if (!closest$fits && !is_protein(closest$sequences)) {
    odd <- which.max(misses[[best]] != 0)
    refuse(paste0(
      "It does not hold the {size[[1L]]} aligned sequences of {size[[2L]]} columns that its first
       line announces: {examples(closest$names[odd])} has ", nchar(closest$sequences[odd]), "."
    ))
  }
  closest
}

# The `lines` as interleaved and as sequential, if the pattern `name` matches the names.
phylip_readings <- function(lines, name, size) {
  ends <- attr(regexpr(name, lines, perl = TRUE), "match.length")
  whole <- phylip_bases(lines)
  rest <- gsub("(?<=\\s)[0-9]+\\s*$|\\s+", "", sub(name, "", lines, perl = TRUE), perl = TRUE)
  owners <- list(
    interleaved_owners(nchar(whole), nchar(rest), size),
    sequential_owners(nchar(whole), nchar(rest), size[[2L]])
  )
  unique(lapply(owners, function(owner) {
    used <- which(owner <= size[[1L]])
    named <- match(seq_len(size[[1L]]), owner)
    pieces <- ifelse(used %in% named, rest[used], whole[used])
    sequences <- join_pieces(pieces, owner[used], size[[1L]])
    list(
      names = trimws(substr(lines[named], 1L, ends[named])), sequences = sequences,
      fits = all(nchar(sequences) == size[[2L]]), notes = lines[-seq_len(max(used))]
    )
  }))
}

# The sequence that each line belongs to, given the number of sites in the `whole` line and in the
# `rest` after a name. Lines that only number a block, and those after the last site, have none.
interleaved_owners <- function(whole, rest, size) {
  first <- seq_along(whole) <= size[[1L]]
  sites <- ifelse(first, rest, whole)
  used <- first | (sites > 0L & cumsum(as.double(sites)) - sites < prod(size))
  ifelse(used, (cumsum(used) - 1L) %% size[[1L]] + 1L, NA)
}

# A sequence runs on until it has all its columns.
sequential_owners <- function(whole, rest, n_sites) {
  filled <- Reduce(
    function(so_far, i) if (so_far >= n_sites) rest[[i]] else so_far + whole[[i]],
    seq_along(whole), n_sites,
    accumulate = TRUE
  )
  cumsum(filled[seq_along(whole)] >= n_sites)
}

# In PHYLIP a dot is a gap, or the first sequence's base, which is then hardly ever spelled out.
resolve_dots <- function(parsed, refuse) {
  holds <- grepl(".", parsed$sequences, fixed = TRUE)
  if (!any(holds) || holds[[1L]] || !parsed$fits) {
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
