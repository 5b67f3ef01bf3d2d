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
  together <- (igraph::edge_attr(network, "interaction") %||% parts$weight) > 0
  links <- new_frame(
    gene = parts$genes[parts$ends], partner = parts$genes[parts$ends[, 2:1]],
    weight = rep(parts$weight, 2L)
  )
  links <- links[rep(together, 2L) & !links$gene %in% annotated & links$partner %in% annotated, ]
  links <- links[order(links$gene, -links$weight, links$partner, method = "radix"), ]
  links <- links[seq_along(links$gene) - match(links$gene, links$gene) < partners, ]
  terms_of <- split(rep(names(terms), lengths(terms)), annotated)[unique(links$partner)]
  votes <- lapply(unname(split(links, links$gene)), best_term, terms_of, lengths(terms))
  column <- function(name, type) vapply(votes, `[[`, type, name)
  suggested <- new_frame(
    gene = column("gene", ""), term = column("term", ""), support = column("support", 0),
    share = column("share", 0), partners = lapply(votes, `[[`, "partners")
  )
  suggested <- suggested[order(-suggested$support, suggested$gene, method = "radix"), ]
  row.names(suggested) <- NULL
  suggested
}

# The winning term among the `links` of one gene.
best_term <- function(links, terms_of, term_sizes) {
  voted <- terms_of[links$partner]
  support <- rowsum(rep(links$weight, lengths(voted)), unlist(voted, use.names = FALSE))
  best <- order(-support, term_sizes[rownames(support)], rownames(support), method = "radix")[[1L]]
  term <- rownames(support)[[best]]
  list(
    gene = links$gene[[1L]], term = term, support = support[[best]],
    share = support[[best]] / sum(links$weight),
    partners = links$partner[vapply(voted, function(terms) term %in% terms, NA)]
  )
}
