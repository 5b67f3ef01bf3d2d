#' Plot genes beside the tree
#'
#' Draws which genomes have each gene, in the order of the tree's tips. Above 300 genomes, a row
#' stands for several neighbouring tips, and its shade for the share of them that have the gene.
#' Up to 60 genes and 60 genomes are named. Labels shrink to fit, so a larger figure makes them
#' larger.
#'
#' @inheritParams ccm_fit
#' @param genes The names of up to 500 genes, in the order to draw them. By default all are drawn,
#'   with similar profiles side by side.
#' @param metadata Up to six facts about the genomes, to draw as strips: a data frame or a file with
#'   a row for each genome, or a vector named by genome. Numbers are drawn by quartile, and of other
#'   values the commonest get a colour each.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(40)
#' beta <- kronecker(diag(2), 1 - diag(3))
#' host <- setNames(rep(c("pig", "rodent"), each = 20), tree$tip.label)
#' ccm_plot_profiles(ccm_simulate(tree, alpha = rep(0, 6), beta), tree, metadata = host)
#' @export
ccm_plot_profiles <- function(profiles, tree, genes = NULL, metadata = NULL) {
  profiles <- check_profiles(profiles)
  tree <- match_tips(rownames(profiles), check_tree(tree, lengths = FALSE))$tree
  shown <- known_genes(genes %||% colnames(profiles), colnames(profiles), "genes", environment())
  if (!length(shown) %in% 1:500) {
    stop_coevrs("limit", "Choose 1 to 500 genes with {.arg genes}; there are {length(shown)}.")
  }
  metadata <- genome_metadata(metadata, tree$tip.label)
  present <- profiles[tree$tip.label, shown, drop = FALSE] > 0L
  if (is.null(genes) && length(shown) > 2L) {
    distances <- stats::dist(t(replace(present, is.na(present), 0.5)), "manhattan")
    present <- present[, stats::hclust(distances, "average")$order]
  }
  labels <- gene_labels(colnames(present), gene_annotations(profiles))
  plot_beside_tree(present, tree, labels, metadata = metadata)
}

#' Plot modules beside the tree
#'
#' Draws which genomes have each module's genes, in the order of the tree's tips. All modules are
#' equally wide. [ccm_plot_network()] draws the links between modules, and
#' `plot(ccm_history(x))` their gains and losses.
#'
#' @inheritParams ccm_plot_profiles
#' @param x A result of [ccm_modules()], or some of its rows.
#' @param modules The numbers of up to 60 modules. The default is the first 20 rows. The genes of a
#'   single module, up to 60, are named, in their order on the chromosome.
#' @param ... Must be empty.
#' @return A ggplot.
#' @inherit ccm_modules examples
#' @export
plot.ccm_modules <- function(x, modules = NULL, metadata = NULL, ...) {
  check_no_dots(...)
  shown <- choose_modules(check_ccm_modules(x), modules, 20L, max_named)
  parts <- attr(x, "parts")
  metadata <- genome_metadata(metadata, parts$tree$tip.label)
  if (nrow(shown) == 1L) {
    all <- shown$genes[[1L]]
    annotated_first <- order(is.na(annotation_of(all, parts$genes)))
    genes <- all[sort(utils::head(annotated_first, max_named))]
    return(plot_beside_tree(
      stored_presence(parts, genes), parts$tree, gene_labels(genes, parts$genes),
      metadata = metadata, notes = c(
        paste0("Module ", module_labels(shown, 60L), "."),
        if (length(all) > max_named) paste(max_named, "are drawn, with annotations if any.")
      )
    ))
  }
  labels <- if (nrow(shown) > 10L) module_labels(shown) else wrapped(module_labels(shown, 40L), 28L)
  width <- 24L
  blocks <- lapply(shown$genes, function(genes) {
    t(resampled(t(stored_presence(parts, genes) + 0), width))
  })
  plot_beside_tree(
    do.call(cbind, blocks), parts$tree, labels, width * seq_len(nrow(shown) - 1L), metadata,
    c("Numbers of genes are in brackets.", if (is.null(modules)) first_note(shown, x, "modules"))
  )
}

module_labels <- function(x, width = 32L) {
  paste0(x$module, ": ", short_text(x$label, width), " (", x$n_genes, ")")
}

first_note <- function(shown, all, things) {
  if (NROW(shown) < NROW(all)) {
    paste0("These are the first ", NROW(shown), " of ", big_number(NROW(all)), " ", things, ".")
  }
}
