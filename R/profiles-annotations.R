#' The annotations and the order of genes
#'
#' [read_profiles()] keeps what a file says about each gene. It stays with the table through `[`,
#' `t()`, `cbind()`, renaming and comparisons, and results show it beside the genes' names.
#'
#' The order of the genes is Roary's or PIRATE's own. For Panaroo, PPanGGOLiN and anvi'o it comes
#' from the numbers in the locus tags: genes that are adjacent in most genomes that have them are
#' chained into fragments. (Panaroo's own "Order within Fragment" is not the chromosome's.)
#'
#' @param profiles A table of genomes by genes.
#' @param value A data frame with the column `gene` and any of the other four, or of two columns,
#'   genes and annotations; a character vector of annotations, named by gene; or `NULL` to remove
#'   them all. Columns that it lacks stay as they are.
#' @return A data frame with a row for each gene of `profiles`, and `NA` for what is unknown:
#'   `gene`; `name`, such as a symbol; `annotation`; `fragment`, the number of a stretch of
#'   chromosome; and `position` in that fragment.
#' @examples
#' profiles <- cbind(K00001 = c(a = 1, b = 0), K00002 = c(1, 1))
#' gene_annotations(profiles) <- c(K00001 = "alcohol dehydrogenase")
#' gene_annotations(profiles[, "K00001", drop = FALSE])
#' @export
gene_annotations <- function(profiles) {
  if (!is.matrix(profiles) || is.null(colnames(profiles))) {
    profiles <- check_profiles(profiles, presence = FALSE)
  }
  known <- attr(profiles, "genes")
  rows <- match(colnames(profiles), known$gene)
  column <- function(name, type) as.vector(known[[name]] %||% NA, type)[rows]
  new_frame(
    gene = colnames(profiles),
    name = column("name", "character"), annotation = column("annotation", "character"),
    fragment = column("fragment", "integer"), position = column("position", "integer")
  )
}

#' @rdname gene_annotations
#' @export
`gene_annotations<-` <- function(profiles, value) {
  profiles <- check_profiles(profiles, presence = FALSE)
  if (is.null(value)) {
    return(with_annotations(profiles, NULL))
  }
  known <- gene_annotations(profiles)
  value <- check_annotations(value, names(known))
  rows <- match(known$gene, value$gene)
  if (all(is.na(rows))) {
    stop_coevrs("names", c(
      "No gene of {.arg value} is in {.arg profiles}.", i = mismatch_cause(value$gene, known$gene)
    ))
  }
  for (name in setdiff(names(value), "gene")) {
    known[[name]] <- value[[name]][rows]
  }
  with_annotations(profiles, known)
}

check_annotations <- function(value, columns, call = caller_env()) {
  if (is.character(value) && !is.null(names(value))) {
    value <- new_frame(gene = names(value), annotation = unname(value))
  } else if (is.data.frame(value) && ncol(value) == 2L && !all(names(value) %in% columns)) {
    names(value) <- c("gene", "annotation")
  }
  used <- if (is.data.frame(value)) as.list(value)[intersect(columns, names(value))]
  if (is.null(used$gene) || length(used) < 2L || !all(vapply(used, is.atomic, NA)) ||
        !rlang::is_integerish(used$position %||% 1L)) {
    what <- paste("a data frame with the column gene and any of", toString(columns[-1L]))
    stop_argument(value, what, "value", call)
  }
  used$gene <- check_gene_names(used$gene, "value", call)
  used$fragment <- if (!is.null(used$fragment)) as.integer(factor(used$fragment))
  used
}

# The annotations are looked up by name, so a subset of the table keeps them all as they are.
with_annotations <- function(counts, annotations) {
  is_annotated <- is.matrix(counts) && is.data.frame(annotations)
  if (is_annotated || !is.null(attr(counts, "genes"))) {
    attr(counts, "genes") <- if (is_annotated) annotations
    oldClass(counts) <- if (is_annotated) c("coevrs_profiles", "matrix", "array")
  }
  counts
}

# How many genes apart each pair lies: 1 if adjacent, Inf on different fragments, NA if unknown.
genes_apart <- function(annotations, gene1, gene2) {
  i <- match(gene1, annotations$gene)
  j <- match(gene2, annotations$gene)
  apart <- abs(annotations$position[i] - annotations$position[j])
  as.double(ifelse(annotations$fragment[i] == annotations$fragment[j], apart, Inf))
}

#' @export
`[.coevrs_profiles` <- function(x, ...) {
  with_annotations(NextMethod(), attr(x, "genes"))
}

#' @export
`dimnames<-.coevrs_profiles` <- function(x, value) {
  annotations <- if (!is.null(colnames(x))) gene_annotations(x)
  x <- NextMethod()
  if (!is.null(colnames(x)) && any(annotations$gene %in% attr(x, "genes")$gene)) {
    attr(x, "genes") <- replace(annotations, "gene", list(colnames(x)))
  }
  x
}

#' @export
Ops.coevrs_profiles <- function(e1, e2) {
  with_annotations(NextMethod(), attr(if (inherits(e1, "coevrs_profiles")) e1 else e2, "genes"))
}

#' @export
cbind.coevrs_profiles <- function(...) {
  parts <- rlang::set_names(list(...), names(rlang::enexprs(..., .named = TRUE)))
  annotated <- Filter(function(part) inherits(part, "coevrs_profiles"), unname(parts))
  bound <- do.call(cbind, lapply(parts, with_annotations, NULL))
  with_annotations(bound, do.call(rbind, lapply(annotated, gene_annotations)))
}

#' @export
print.coevrs_profiles <- function(x, ...) {
  print(with_annotations(x, NULL), ...)
  invisible(x)
}
