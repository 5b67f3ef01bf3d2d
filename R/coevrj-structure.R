# The called pairs, in the formats of RNA structures.

#' @rdname coevrj_pairs
#' @param threshold Show the pairs whose probability is above this. It is at least 0.5, so that no
#'   site has two partners.
#' @return `coevrj_dot_bracket()` returns one string with a character for each column, or for each
#'   base of `reference`. Pairs that cross others take `[]`, `{}`, `<>` and then the letters `Aa` to
#'   `Zz`, as in Stockholm files.
#' @export
coevrj_dot_bracket <- function(fit, threshold = 0.95, reference = NULL) {
  fit <- check_fit(fit)
  threshold <- check_number(threshold, 0.5, 1)
  sequence <- reference_sequence(fit, reference)
  brackets(called_pairs(fit, threshold, sequence), length(sequence$columns))
}

# The pairs above `threshold` whose sites are both in `sequence`, in its numbering.
called_pairs <- function(fit, threshold, sequence) {
  pairs <- coevrj_pairs(fit, threshold)
  pairs <- pairs[pairs$probability > threshold, ]
  sites <- cbind(match(pairs$site1, sequence$columns), match(pairs$site2, sequence$columns))
  sites[stats::complete.cases(sites), , drop = FALSE]
}

brackets <- function(sites, n_sites, kinds = seq_along(opening_brackets)) {
  first <- sites[, 1L]
  second <- sites[, 2L]
  crosses <- outer(first, first, "<") & outer(second, first, ">") & outer(second, second, "<")
  crosses <- crosses | t(crosses)
  kind <- integer(nrow(sites))
  for (pair in order(rowSums(crosses))) {
    kind[[pair]] <- setdiff(seq_along(kind), kind[crosses[, pair]])[[1L]]
  }
  shown <- kind <= length(kinds)
  if (!all(shown)) {
    warn_coevrs("brackets", "{sum(!shown)} pair{?s} cross{?es/} too many others to be written in
                             brackets, and {?is/are} left out.")
  }
  symbols <- rep(".", n_sites)
  symbols[first[shown]] <- opening_brackets[kinds[kind[shown]]]
  symbols[second[shown]] <- closing_brackets[kinds[kind[shown]]]
  paste(symbols, collapse = "")
}

# The lines of the dot-bracket, CT and Stockholm files. `note` is a warning, or NULL.
structure_files <- function(fit, sequence, note) {
  sites <- called_pairs(fit, significant_probability, sequence)
  title <- paste(c(gsub("\\s", " ", sequence$name), note), collapse = " ")
  n <- length(sequence$letters)
  partner <- replace(integer(n), sites, sites[, 2:1])
  at <- seq_len(n)
  list(
    dbn = c(paste0(">", title), paste(sequence$letters, collapse = ""), brackets(sites, n)),
    ct = c(
      sprintf("%5d %s", n, title),
      sprintf("%5d %s %7d %4d %4d %4d", at, sequence$letters, at - 1L, c(at[-1L], 0L), partner, at)
    ),
    sto = stockholm_lines(fit, note)
  )
}

stockholm_lines <- function(fit, note) {
  sites <- called_pairs(fit, significant_probability, list(columns = seq_len(fit$n_sites)))
  # In Stockholm, all brackets nest, and only letters cross them.
  kinds <- match(c("<", LETTERS), opening_brackets)
  # A name ends at a space, and must not pass for markup. The original goes in the description.
  names <- make.unique(sub("^(#|//)", "_\\1", gsub("\\s", "_", fit$taxa)))
  rows <- apply(sequence_letters(fit), 1L, paste, collapse = "")
  rows <- c(rows, brackets(sites, fit$n_sites, kinds))
  labels <- c(names, "#=GC SS_cons")
  widths <- nchar(labels, "bytes")
  c(
    "# STOCKHOLM 1.0", sprintf("#=GF CC %s", note),
    paste("#=GS", names, "DE", gsub("\\s", " ", fit$taxa))[names != fit$taxa], "",
    paste0(labels, strrep(" ", 1L + max(widths) - widths), rows), "//"
  )
}
