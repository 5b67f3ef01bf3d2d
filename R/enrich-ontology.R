#' Read an ontology in OBO format
#'
#' Reads the terms of the Gene Ontology, a slim of it, or any other OBO file, for [enrich()].
#' A term's parents are those that it `is_a` or is `part_of`. Obsolete terms are left out.
#'
#' @param file The path of an OBO file, which may be compressed.
#' @return A data frame of class `coevrs_ontology` with a row for each term: `id`, `name`,
#'   `namespace`, and the list columns `parents` and `alt_ids`.
#' @examples
#' file <- tempfile(fileext = ".obo")
#' writeLines(c(
#'   "[Term]", "id: T:1", "name: metabolism",
#'   "[Term]", "id: T:2", "name: glycolysis", "is_a: T:1 ! metabolism"
#' ), file)
#' read_obo(file)
#' @export
read_obo <- function(file) {
  lines <- read_lines(file)
  lines <- grep("^\\s*(\\[|id|name|is_|relationship|alt_id)", lines, value = TRUE, perl = TRUE)
  # A value may be followed by {key="value"} and by ! a comment. A backslash protects either.
  trailing <- "\\\\.(*SKIP)(*FAIL)|\\s*\\{[\\w:]+\\s*=.*|\\s+!.*|^\\s+|\\s+$"
  lines <- gsub(trailing, "", lines, perl = TRUE)
  opens <- startsWith(lines, "[")
  stanza <- match(cumsum(opens), which(lines[opens] == "[Term]"))
  n_terms <- max(0L, stanza, na.rm = TRUE)
  tagged <- function(tag, value = "(\\S+)") {
    pattern <- paste0("^", tag, "\\s*", value, ".*$")
    found <- grep(pattern, lines, perl = TRUE)
    texts <- sub(pattern, "\\1", lines[found], perl = TRUE)
    texts <- gsub("\\\\\\\\(*SKIP)(*FAIL)|\\\\[Wnt]", " ", texts, perl = TRUE)
    list(texts = gsub("\\\\(.)", "\\1", texts, perl = TRUE), term = stanza[found])
  }
  values <- function(tag, found = tagged(tag)) {
    unname(split(found$texts, factor(found$term, seq_len(n_terms))))
  }
  first <- function(..., found = tagged(...)) found$texts[match(seq_len(n_terms), found$term)]
  terms <- data.frame(
    id = first("id:"), name = first("name:", "(.*)"), namespace = first("namespace:")
  )
  if (nrow(terms) == 0L || anyNA(terms$id)) {
    stop_coevrs("file", "{examples(file)} is not an OBO file: it needs {.code [Term]} stanzas, each
                         with an {.field id}.")
  }
  check_unique_names(terms$id, "ids of the terms")
  terms$parents <- values("(?:is_a:|relationship:\\s*(?:part_of|BFO:0000050)\\s)")
  terms$alt_ids <- values("alt_id:")
  terms <- terms[!first("is_obsolete:") %in% "true", , drop = FALSE]
  new_table(terms, "coevrs_ontology")
}

check_ontology <- function(ontology, call = caller_env()) {
  if (rlang::is_string(ontology)) {
    return(read_obo(ontology))
  }
  if (!inherits(ontology, "coevrs_ontology") || !is.list(ontology) ||
        !all(c("id", "name", "parents", "alt_ids") %in% names(ontology))) {
    stop_argument(ontology, "an OBO file's path, or the result of read_obo()", "ontology", call)
  }
  ontology
}

# Gives each term of the ontology the genes of its descendants. Other terms stay as they are.
inherit_terms <- function(terms, ontology, call = caller_env()) {
  ids <- c(ontology$id, unlist(ontology$alt_ids))
  rows <- seq_len(nrow(ontology))
  place <- c(rows, rep(rows, lengths(ontology$alt_ids)))[match(names(terms), ids)]
  unknown <- names(terms)[is.na(place)]
  if (all(is.na(place))) {
    stop_coevrs("names", c(
      "No term of {.arg annotation} is in the ontology.",
      x = "The annotation holds {examples(unknown, 3L)}.",
      x = "The ontology holds {examples(ids, 3L)}."
    ), call)
  }
  if (length(unknown) > 0L) {
    inform_coevrs("terms", "Testing {length(unknown)} term{?s} that the ontology lacks against the
                            whole universe: {examples(unknown, 3L)}.")
  }
  parents <- places_in(ontology$parents, ontology$id)
  source <- which(!is.na(place))
  ancestors <- lapply(place[source], function(reached) {
    newest <- reached
    while (length(newest) > 0L) {
      newest <- setdiff(unlist(parents[newest], use.names = FALSE), reached)
      reached <- c(reached, newest)
    }
    reached
  })
  sources <- split(rep(source, lengths(ancestors)), ontology$id[unlist(ancestors)])
  c(lapply(sources, function(from) unique(unlist(terms[from], use.names = FALSE))), terms[unknown])
}
