# Gene sets, in any form that enrich() takes, as a named list of distinct names.
check_gene_sets <- function(sets, arg = caller_arg(sets), call = caller_env()) {
  force(arg)
  if (inherits(sets, "igraph")) {
    genes <- network_parts(sets, arg, call)$genes
    clusters <- igraph::vertex_attr(sets)[["cluster"]] %||% igraph::components(sets)$membership
    sets <- split(genes, clusters)
  } else if (is.data.frame(sets) && is.list(sets[["genes"]])) {
    sets <- rlang::set_names(sets[["genes"]], as.character(sets[["module"]] %||% row.names(sets)))
  } else if (is.character(sets) || is.factor(sets)) {
    sets <- list(set = sets)
  } else if (!is.list(sets) || is.data.frame(sets)) {
    what <- "gene names, a list of them, a table of modules or a network"
    stop_argument(sets, what, arg, call)
  }
  names(sets) <- names(sets) %||% as.character(seq_along(sets))
  check_unique_names(names(sets), "set names", call)
  lapply(sets, function(genes) unique(check_gene_names(genes, arg, call)))
}

# The genes among which this package looked for `sets`, or NULL for sets from elsewhere.
searched_genes <- function(sets, call = caller_env()) {
  if (inherits(sets, "igraph")) {
    linked <- network_parts(sets, "sets", call)$genes
    about <- igraph::graph_attr(sets)
    if (is.null(about[["genes"]]) && !is.null(about[["penalty"]])) {
      inform_coevrs("universe", c(
        "This network from 0.3.0 does not list the scanned genes, so its own are the universe.",
        i = "For more power, give the scanned genes as {.arg universe}."
      ))
      return(linked)
    }
    return(about[["genes"]])
  }
  column <- if (is.data.frame(sets)) sets[["genes"]] else sets
  attr(column, "universe") %||% attr(sets, "genes") %||% colnames(attr(sets, "labels"))
}

# An annotation, as pairs of gene and term or as a named list, as a list of each term's genes.
check_annotation <- function(annotation, arg = caller_arg(annotation), call = caller_env()) {
  force(arg)
  if (is.matrix(annotation)) {
    annotation <- as.data.frame(annotation)
  }
  if (is.data.frame(annotation) && all(c("gene", "term") %in% names(annotation))) {
    pairs <- list(annotation[["gene"]], annotation[["term"]])
  } else if (is.data.frame(annotation) && ncol(annotation) == 2L) {
    pairs <- list(annotation[[1L]], annotation[[2L]])
  } else if (is.list(annotation) && !is.data.frame(annotation) && rlang::is_named(annotation)) {
    genes <- lapply(annotation, check_gene_names, arg, call)
    pairs <- list(unlist(genes, use.names = FALSE), rep(names(genes), lengths(genes)))
  } else {
    what <- "a data frame of two columns, genes and terms, or a named list of each term's genes"
    stop_argument(annotation, what, arg, call)
  }
  genes <- check_gene_names(pairs[[1L]], arg, call)
  terms <- check_gene_names(pairs[[2L]], arg, call)
  blank <- is.na(genes) | is.na(terms) | !nzchar(genes) | !nzchar(terms)
  if (all(blank)) {
    stop_coevrs("data", "{.arg {arg}} gives no gene a term.", call)
  }
  if (any(blank)) {
    inform_coevrs("dropped", "Leaving out {sum(blank)} entr{?y/ies} of {.arg {arg}} with a blank
                              gene or term.")
  }
  report_lookalikes(genes, "genes of the annotation")
  report_lookalikes(terms, "terms")
  lapply(split(genes[!blank], factor(terms[!blank], unique(terms[!blank]))), unique)
}

# Identifiers may be numbers, which must not turn into "1e+05". Spaces around them mean nothing.
check_gene_names <- function(genes, arg, call = caller_env()) {
  if (!is.null(genes) && !is.atomic(genes)) {
    stop_argument(genes, "made of vectors of names", arg, call)
  }
  if (is.double(genes)) {
    return(ifelse(is.na(c(genes)), NA_character_, sprintf("%.15g", genes)))
  }
  genes <- as.character(genes)
  valid <- validEnc(genes)
  replace(genes, valid, trimws(genes[valid], whitespace = "[\\h\\v]"))
}
