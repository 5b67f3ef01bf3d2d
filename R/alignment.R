# Inside the package an alignment is `bases`: a raw matrix, sequences by sites, whose bits 1, 2, 4
# and 8 say whether a character allows A, C, G and T.

dnabin_codes <- c(
  A = 136L, C = 40L, G = 72L, T = 24L, U = 24L, R = 192L, M = 160L, W = 144L, S = 96L, K = 80L,
  Y = 48L, V = 224L, H = 176L, D = 208L, B = 112L, N = 240L, X = 240L, "?" = 2L,
  "-" = 4L, "." = 4L, "~" = 4L, "!" = 4L
)
not_bases <- "(?i)[^-.~!?ACGTURMWSKYVHDBNX]"

# The bits of `bases` for each of `dnabin_codes`. A gap allows any base.
allowed_bases <- function() {
  bits <- drop((outer(dnabin_codes, c(128L, 32L, 64L, 16L), bitwAnd) > 0L) %*% c(1L, 2L, 4L, 8L))
  replace(bits, bits == 0L, 15L)
}

# The DNAbin matrix of one string for each sequence. `source` names them in messages.
dnabin_from_strings <- function(sequences, names, source, call) {
  codes <- raw(256L)
  symbols <- names(dnabin_codes)
  codes[utf8ToInt(paste(c(symbols, tolower(symbols)), collapse = ""))] <- as.raw(dnabin_codes)
  bytes <- codes[as.integer(charToRaw(paste(sequences, collapse = "")))]
  if (any(bytes == as.raw(0L))) {
    stop_not_nucleotides(sequences, names, source, call)
  }
  check_aligned(nchar(sequences, "bytes"), names, source, call)
  bytes <- matrix(bytes, length(sequences), byrow = TRUE, dimnames = list(names, NULL))
  structure(bytes, class = "DNAbin")
}

stop_not_nucleotides <- function(sequences, names, source, call) {
  names <- names[grepl(not_bases, sequences, perl = TRUE)]
  stop_coevrs("data", c(
    if (is_protein(sequences)) {
      "{source} holds protein sequences, where DNA or RNA is needed."
    } else {
      "{source} holds characters that are not nucleotides."
    },
    x = "Found {examples(grep(not_bases, unique(unlist(strsplit(sequences, ''))), perl = TRUE,
         value = TRUE))}, in {examples(names, 3L)}."
  ), call)
}

is_protein <- function(sequences) {
  sum(nchar(gsub("[^EFILPQ]", "", toupper(sequences), perl = TRUE))) > sum(nchar(sequences)) / 10
}

check_aligned <- function(lengths, names, source, call) {
  if (any(lengths != lengths[[1L]])) {
    stop_coevrs("data", c(
      "The sequences in {source} are not aligned: their lengths differ.",
      x = "{examples(names[which.min(lengths)])} has {min(lengths)} columns, and
           {examples(names[which.max(lengths)])} has {max(lengths)}.",
      i = "Align them first, with MAFFT or Infernal for instance."
    ), call)
  }
}

# The one validator of alignments. Returns `bases`.
check_alignment <- function(x, min_sequences = 4L, arg = caller_arg(x), call = caller_env()) {
  source <- paste0("`", arg, "`")
  bases <- if (inherits(x, "phyDat")) {
    phydat_bases(x, source, call)
  } else if (inherits(x, "AAbin")) {
    stop_coevrs("data", "{source} holds protein sequences, where DNA or RNA is needed.", call)
  } else if (inherits(x, "DNAbin") && (is.list(x) || is.matrix(x))) {
    dnabin_bases(x, source, call)
  } else if (is.character(x) && is.matrix(x) && length(x) > 0L) {
    x[is.na(x)] <- "?"
    if (!all(nchar(x, "bytes") == 1L)) {
      stop_coevrs("data", "Each cell of {source} must hold one nucleotide.", call)
    }
    sequences <- apply(x, 1L, paste, collapse = "")
    dnabin_bases(dnabin_from_strings(sequences, rownames(x), source, call), source, call)
  } else {
    what <- "a <DNAbin>, as read_alignment() returns, a <phyDat> or a character matrix"
    stop_argument(x, what, arg, call)
  }
  if (nrow(bases) < min_sequences || ncol(bases) == 0L) {
    stop_coevrs("data", c(
      "{source} must have at least {min_sequences} sequences and one column.",
      x = "It has {nrow(bases)} sequence{?s} of {ncol(bases)} column{?s}."
    ), call)
  }
  names <- plain_names(rownames(bases) %||% rep("", nrow(bases)))
  rownames(bases) <- check_unique_names(names, "sequence names", call)
  bases
}

dnabin_bases <- function(x, source, call) {
  x <- unclass(x)
  if (is.list(x) && length(x) == 0L) {
    stop_coevrs("data", "{source} holds no sequences.", call)
  }
  if (is.list(x)) {
    check_aligned(lengths(x), names(x) %||% seq_along(x), source, call)
    x <- do.call(rbind, x)
  }
  bits <- raw(256L)
  bits[dnabin_codes + 1L] <- as.raw(allowed_bases())
  bases <- if (is.raw(x)) bits[as.integer(x) + 1L] else raw(1L)
  if (any(bases == as.raw(0L))) {
    stop_coevrs("data", c(
      "{source} holds bytes that stand for no nucleotide.",
      i = "ape makes them of characters that it does not know; {.fn read_alignment} reads RNA."
    ), call)
  }
  matrix(bases, nrow(x), ncol(x), dimnames = list(rownames(x), NULL))
}

phydat_bases <- function(x, source, call) {
  if (!identical(attr(x, "levels"), c("a", "c", "g", "t"))) {
    stop_coevrs("data", "{source} holds other states than those of DNA or RNA.", call)
  }
  bits <- as.raw((attr(x, "contrast") > 0) %*% c(1L, 2L, 4L, 8L))
  index <- attr(x, "index") %||% rep(seq_along(attr(x, "weight")), attr(x, "weight"))
  rows <- lapply(unclass(x), function(patterns) bits[patterns[unlist(index[seq_along(index)])]])
  bases <- do.call(rbind, rows)
  if (!is.matrix(bases) || any(bases == as.raw(0L))) {
    stop_coevrs("data", "{source} is a malformed <phyDat>.", call)
  }
  bases
}

# How often each sequence shows each base without ambiguity, as a matrix of sites by bases.
count_bases <- function(bases) {
  matrix(vapply(c(1L, 2L, 4L, 8L), function(b) colSums(bases == b), numeric(ncol(bases))), ncol = 4)
}

# The first two columns of a table of pairs, as a data frame with the lesser site first.
check_site_pairs <- function(pairs, n_sites, arg = caller_arg(pairs), call = caller_env()) {
  ok <- (is.data.frame(pairs) || is.matrix(pairs)) && ncol(pairs) >= 2L
  if (ok) {
    named <- all(c("site1", "site2") %in% colnames(pairs))
    sites <- as.data.frame(pairs)[if (named) c("site1", "site2") else 1:2]
    ok <- all(vapply(sites, function(s) is.numeric(s) && all(s %in% seq_len(n_sites)), NA))
  }
  if (!ok) {
    what <- paste("a table whose columns site1 and site2 hold sites from 1 to", n_sites)
    stop_argument(pairs, what, arg, call)
  }
  sites <- lapply(unname(sites), as.integer)
  data.frame(site1 = do.call(pmin, sites), site2 = do.call(pmax, sites))
}
