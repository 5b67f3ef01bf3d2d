#' Test gene sets for over-represented terms
#'
#' Tests each set against each term with the hypergeometric distribution. Given an `ontology`, it
#' uses the parent-child (union) test of Grossmann and others (2007) instead: a gene also carries
#' the ancestors of its terms, and a term is compared only with the genes of its parents, so that
#' it does not inherit their enrichment.
#'
#' @param sets The gene sets: a character vector (one set), a named list of them, a table of
#'   modules with the list column `genes`, or an igraph network. A network's sets are its clusters,
#'   from [ccm_cluster()], or else its connected components.
#' @param annotation A data frame whose two columns are genes and terms, or a named list with the
#'   genes of each term.
#' @param ontology Optionally, the path of an OBO file or the result of [read_obo()].
#' @param universe The genes that could have been in a set. The default is every gene of
#'   `annotation`; for modules or a network from this package, those of them that were scanned or
#'   searched, however you have filtered the result since. If other sets come from only some of the
#'   genome, give those genes: otherwise whatever made you choose them will look like enrichment.
#'
#' @return A data frame with a row for each set and term that share a gene, by ascending `p`:
#' * `set`, `term`, and `name`, the term's name in the ontology;
#' * `overlap`, the genes that they share, and `expected`, the number expected by chance;
#' * `set_size`, `term_size` and `population`, the numbers behind the test;
#' * `p`, and `p_adjusted`, the Benjamini-Hochberg adjustment over all sets and all terms;
#' * `genes`, a list of the shared genes.
#'
#' The attribute `dropped` lists the genes of `sets` that are not in the universe.
#' @references Grossmann, Bauer, Robinson and Vingron (2007). Improved detection of
#'   overrepresentation of Gene-Ontology annotations with parent-child analysis.
#'   *Bioinformatics* 23, 3024-3031.
#' @examples
#' pathways <- list(flagellum = paste0("fli", LETTERS[1:10]), other = paste0("gene", 1:90))
#' enrich(list(first = c("fliA", "fliB", "fliC", "gene7")), pathways)
#' @export
enrich <- function(sets, annotation, ontology = NULL, universe = NULL) {
  searched <- if (is.null(universe)) check_gene_names(searched_genes(sets), "sets")
  sets <- check_gene_sets(sets)
  terms <- check_annotation(annotation)
  annotated <- unlist(terms, use.names = FALSE)
  universe <- universe %||% if (any(searched %in% annotated)) intersect(annotated, searched)
  is_assumed <- is.null(universe)
  universe <- unique(check_gene_names(universe %||% annotated, "universe"))
  dropped <- genes_outside(sets, universe, terms)
  if (is_assumed) {
    inform_coevrs("universe", c(
      "Taking all {big_number(length(universe))} annotated genes as the universe.",
      i = "If the sets were found among fewer, give those as {.arg universe}. Rows of a table of
           modules, such as {.code modules[1, ]}, bring their own."
    ))
  }
  if (!is.null(ontology)) {
    ontology <- check_ontology(ontology)
    terms <- inherit_terms(terms, ontology)
  }
  terms <- Filter(length, places_in(terms, universe))
  members <- places_in(sets, universe)
  tests <- shared_genes(members, terms, length(universe))
  tests$term_size <- lengths(terms, use.names = FALSE)[tests$term]
  tests$set_size <- lengths(members, use.names = FALSE)[tests$set]
  tests$population <- rep(length(universe), nrow(tests))
  in_ontology <- match(names(terms), ontology$id)
  if (!is.null(ontology)) {
    tests <- within_parents(tests, members, terms, ontology$parents[in_ontology], length(universe))
  }
  overlap <- lengths(tests$genes)
  others <- tests$population - tests$term_size
  p <- stats::phyper(overlap - 1L, tests$term_size, others, tests$set_size, lower.tail = FALSE)
  n_tests <- as.double(sum(lengths(members) > 0L)) * length(terms)
  result <- data.frame(
    set = names(sets)[tests$set],
    term = names(terms)[tests$term],
    name = as.character(ontology$name)[in_ontology[tests$term]],
    overlap = overlap,
    expected = as.double(tests$set_size) * tests$term_size / tests$population,
    tests[c("set_size", "term_size", "population")],
    p = p,
    p_adjusted = stats::p.adjust(p, "BH", n = n_tests)
  )
  result$genes <- lapply(tests$genes, function(genes) universe[genes])
  new_table(result[order(p), , drop = FALSE], dropped = dropped)
}

genes_outside <- function(sets, universe, terms, call = caller_env()) {
  genes <- unique(as.character(unlist(sets, use.names = FALSE)))
  known <- intersect(unlist(terms, use.names = FALSE), universe)
  if (length(genes) > 0L && !any(genes %in% known)) {
    stop_coevrs("names", c(
      "No gene of {.arg sets} is both annotated and in the universe.",
      x = "The sets hold {examples(genes, 3L)}.",
      x = "The annotation holds {examples(unique(unlist(terms, use.names = FALSE)), 3L)}.",
      i = mismatch_cause(genes, known)
    ), call)
  }
  outside <- setdiff(genes, universe)
  if (length(outside) > 0L) {
    inform_coevrs("dropped", "Leaving out {length(outside)} gene{?s} that {?is/are} not in the
                              universe: {examples(outside, 3L)}.")
  }
  data.frame(name = outside, reason = rep("not in the universe", length(outside)))
}

# Each list of names as its places in `universe`, less the names that are not there.
places_in <- function(lists, universe) {
  places <- match(unlist(lists, use.names = FALSE), universe)
  owner <- factor(rep(seq_along(lists), lengths(lists)), seq_along(lists))
  rlang::set_names(split(places[!is.na(places)], owner[!is.na(places)]), names(lists))
}

# The pairs of a set and a term that share genes, and those genes.
shared_genes <- function(sets, terms, n_genes) {
  terms_of <- split(
    rep(seq_along(terms), lengths(terms)),
    factor(unlist(terms, use.names = FALSE), seq_len(n_genes))
  )
  by_set <- lapply(unname(sets), function(genes) {
    split(rep(genes, lengths(terms_of[genes])), as.integer(unlist(terms_of[genes], FALSE, FALSE)))
  })
  genes <- unlist(by_set, recursive = FALSE)
  pairs <- data.frame(set = rep(seq_along(sets), lengths(by_set)), term = as.integer(names(genes)))
  pairs$genes <- as.list(unname(genes))
  pairs
}

# Narrows the population of each test to the genes of the term's parents, where it has any.
within_parents <- function(tests, sets, terms, parents, n_genes) {
  genes <- unlist(sets, use.names = FALSE)
  owner <- rep(seq_along(sets), lengths(sets))
  parents <- places_in(parents, names(terms))
  for (rows in split(seq_len(nrow(tests)), tests$term)) {
    above <- terms[parents[[tests$term[[rows[[1L]]]]]]]
    if (length(above) > 0L) {
      inside <- tabulate(unlist(above, use.names = FALSE), n_genes) > 0L
      tests$population[rows] <- sum(inside)
      tests$set_size[rows] <- tabulate(owner[inside[genes]], length(sets))[tests$set[rows]]
    }
  }
  tests
}
