#' Suggest functions for unannotated genes
#'
#' Gives each unannotated gene of a network the term that its strongest annotated partners share.
#' Each partner votes for each of its terms, with the weight of its link. Partners that replace a
#' gene, rather than occur with it, do not vote.
#'
#' @inheritParams ccm_cluster
#' @inheritParams enrich
#' @param partners How many of a gene's strongest annotated partners vote.
#' @return A data frame with a row for each unannotated gene that has an annotated partner, the best
#'   supported first: `gene`; `term`; `support`, the summed weight of the partners that have the
#'   term; `share`, their part of all the voters' weight; and `partners`, a list of their names. Of
#'   terms with equal support, the one with the fewest genes is given.
#' @inherit ccm_network examples
#' @export
ccm_suggest <- function(network, annotation, partners = 5L) {
  parts <- network_parts(network)
  terms <- check_annotation(annotation)
  partners <- check_count(partners)
  annotated <- unlist(terms, use.names = FALSE)
  if (length(parts$genes) > 0L && !any(parts$genes %in% annotated)) {
    match_genes(parts$genes, annotated, "the annotated genes", environment())
  }
  signed <- igraph::edge_attr(network)
  together <- (signed[["strength"]] %||% signed[["interaction"]] %||% parts$weight) > 0
  links <- new_frame(
    gene = parts$genes[parts$ends], partner = parts$genes[parts$ends[, 2:1]],
    weight = rep(parts$weight, 2L)
  )
  links <- links[rep(together, 2L) & !links$gene %in% annotated & links$partner %in% annotated, ]
  links <- links[order(links$gene, -links$weight, links$partner, method = "radix"), ]
  links <- links[seq_along(links$gene) - match(links$gene, links$gene) < partners, ]
  voted <- split(rep(seq_along(terms), lengths(terms)), annotated)[links$partner]
  best_terms(links, voted, terms)
}

# The winning term of each gene in `links`, whose partners vote for the places `voted` in `terms`.
best_terms <- function(links, voted, terms) {
  gene <- match(links$gene, unique(links$gene))
  link <- rep(seq_along(gene), lengths(voted))
  term <- as.integer(unlist(voted, use.names = FALSE))
  key <- gene[link] * as.double(length(terms)) + term
  first <- which(!duplicated(key))
  ballot <- match(key, key[first])
  support <- as.vector(rowsum(links$weight[link], ballot))
  best <- order(
    gene[link[first]], -support, lengths(terms)[term[first]], names(terms)[term[first]],
    method = "radix"
  )
  best <- best[!duplicated(gene[link[first[best]]])]
  winning <- link[ballot %in% best]
  suggested <- new_frame(
    gene = unique(links$gene), term = names(terms)[term[first[best]]], support = support[best],
    share = support[best] / as.vector(rowsum(links$weight, gene)),
    partners = unname(split(links$partner[winning], gene[winning]))
  )
  new_table(suggested[order(-suggested$support, suggested$gene, method = "radix"), ])
}
