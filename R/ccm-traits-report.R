# The report draws this many traits, and lists for each the significant genes or this many best.
max_drawn_traits <- 6L
min_listed_genes <- 20L

#' @export
report_content.ccm_traits <- function(x, ..., call) { # nolint: object_name.
  check_no_dots(..., call = call)
  info <- attr(check_ccm_traits(x, "x", call), "info")
  traits <- summary(x)
  drawn <- utils::head(traits$trait[order(traits$q, na.last = NA)], max_drawn_traits)
  ranks <- stats::ave(x$p, x$trait, FUN = function(p) rank(p, ties.method = "first"))
  listed <- x[which(x$q <= 0.05 | ranks <= min_listed_genes), ]
  sections <- list(
    report_section(
      "Data",
      report_facts(
        Genomes = nrow(info$values), `Genes or modules tested` = length(info$genes),
        Traits = nrow(traits), Covariates = info$covariates
      ),
      report_table(traits, "Each trait, with its changes on the tree and its best gene."),
      if (any(info$traits$is_hopeless)) few_changes_note(info$traits, info$unit)
    ),
    report_section(
      "Genes that go with the traits",
      paste(
        "\"effect\" is how much higher the trait is with the gene than without, between related",
        "genomes: in the trait's own units, or as a chance. \"events\" is the most independent",
        "changes that can lie behind it. The counts take no account of descent."
      ),
      report_table(
        Filter(function(column) !all(is.na(column)), as.data.frame(listed)),
        paste("The significant genes of each trait, or its best", paste0(min_listed_genes, "."))
      ),
      lapply(drawn, function(trait) {
        list(
          report_figure(plot(x, trait), paste0(trait, ": the best genes."), height = 7),
          report_figure(plot(x, trait, "volcano"), paste0(trait, ": every gene."), 6, 3.5)
        )
      })
    ),
    report_section("Left out", report_dropped(attr(x, "dropped")))
  )
  new_report(
    "Genes that go with traits", sections, trait_methods(info), code = list(info$call),
    references = paste(
      "Felsenstein J (1985). Phylogenies and the comparative method. The American Naturalist 125."
    )
  )
}

trait_methods <- function(info) {
  c(
    paste0(
      "With the R package coevrs, each trait was regressed on the presence of each of ",
      counted(length(info$genes), info$unit), " by independent contrasts (Felsenstein 1985),",
      " under Brownian motion with noise in each genome, fitted by restricted maximum likelihood."
    ),
    if (length(info$covariates) > 0L) paste0("Covariates: ", toString(info$covariates), "."),
    "Standard errors allowed for heavy tails, and for smaller contrasts between closer relatives.",
    "The false discovery rate was controlled within each trait (Benjamini-Hochberg)."
  )
}
