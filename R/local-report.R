max_drawn_modules <- 12L

#' @export
report_content.coevrs_modules <- function(x, ..., call) { # nolint: object_name.
  rlang::check_dots_empty(call = call)
  labels <- attr(check_modules(x, labelled = TRUE, "x", call), "labels")
  info <- attr(x, "info")
  measure <- attr(x, "measure")
  data <- report_section(
    "Data",
    report_facts(
      Genes = ncol(labels), Genomes = length(attr(labels, "tree")$tip.label),
      "Labels on" = paste(big_number(nrow(labels)), if (on_nodes(labels)) "nodes" else "branches"),
      "Missing labels" = sprintf("%.0f%%", 100 * mean(is.na(labels))), Measure = measure,
      Query = info$query, Clade = unlist(info$clade)
    ),
    report_dropped(attr(labels, "dropped"))
  )
  misfits <- if (!is.null(attr(labels, "misfits"))) {
    caption <- "These genomes do not fit their place in the tree, and are worth a check."
    report_section("Suspect genomes", report_table(attr(labels, "misfits"), caption))
  }
  table <- as.data.frame(x)[setdiff(names(x), c("edges", "nodes", "membership"))]
  modules <- report_section(
    "Modules",
    if (nrow(x) == 0L) c("No module was found.", if (!is.null(info)) reach_text(info)),
    if (nrow(x) > 0L) report_table(table, "Each p-value accounts for the whole search."),
    lapply(utils::head(x$module, max_drawn_modules), function(module) {
      caption <- paste0("Module ", module, ": its branches, its mean on each, and its genes.")
      report_figure(plot(x, module), caption, height = 7)
    })
  )
  genes <- if (nrow(x) > 0L) {
    report_section("Genes", report_table(tidy(x), "A membership of 1 is a perfect fit."))
  }
  methods <- c(
    "Sets of genes that agree on a connected part of the tree were sought with the", measure,
    "measure of Tuller and others (2010).",
    if (!is.null(info)) {
      c(
        sprintf("Modules with a p-value up to %s are reported.", format(info$alpha)),
        "The p-values come from the same search on decoy genes that evolve independently.",
        null_text(info$null)
      )
    }
  )
  sections <- list(data, misfits, modules, genes)
  new_report("Local co-evolution", sections, methods, info$call, "local")
}
