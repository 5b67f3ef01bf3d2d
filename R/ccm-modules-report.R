#' @export
report_content.ccm_modules <- function(x, metadata = NULL, ..., call) { # nolint: object_name.
  check_no_dots(..., call = call)
  parts <- attr(check_ccm_modules(x, "x", call), "parts")
  metadata <- genome_metadata(metadata, parts$tree$tip.label, call)
  sections <- c(
    list(report_module_data(x, parts)),
    if (nrow(x) > 0L) {
      list(
        report_modules(x, metadata), report_module_genes(x, metadata),
        report_module_history(x), report_module_links(x, parts)
      )
    },
    list(report_genomes(parts$scan$genomes), report_section(
      "Left out", report_dropped(attr(x, "dropped")),
      if (!is.null(attr(x, "dropped"))) {
        "A gene is constant if all genomes agree on it, and a singleton if all but one do."
      }
    ))
  )
  new_report(
    "Genes that are gained and lost together", sections, module_methods(parts),
    code = c(parts$scan$call, parts$call), papers = "ccm",
    references = paste(
      "van Dongen S, Abreu-Goodger C (2012). Using MCL to extract clusters from networks. Methods",
      "in Molecular Biology 804."
    )
  )
}

report_module_data <- function(x, parts) {
  significant <- parts$links$strength
  report_section("Data", report_facts(
    Genomes = nrow(parts$shares), `Genes in the table` = parts$n_columns,
    `Genes scanned` = nrow(parts$genes), `Distinct profiles` = length(unique(parts$genes$profile)),
    Query = if (!is.null(parts$scan$query)) examples(parts$scan$query),
    `Pairs tested` = parts$scan$tested, `Pairs linked by attraction` = sum(significant > 0),
    `Pairs linked by exclusion` = sum(significant < 0), Modules = nrow(x),
    `Significant modules` = sum(x$status == "linked"),
    `Genes in modules` = sum(x$n_genes),
    `Trees in the sample` = if (parts$settings$n_trees > 0L) parts$settings$n_trees
  ), if (nrow(x) == 0L) "No two genes are linked or alike, so there is no module.")
}

report_modules <- function(x, metadata) {
  table <- tidy(x)
  report_section(
    "Modules",
    paste(
      "A module is a set of genes that come and go together. Its label is the most typical of its",
      "genes' annotations. The status \"linked\" means that some of them change together more than",
      "descent and the turnover of lineages explain. A \"weak\" module has such a link, but many",
      "of these are chance. The other modules only have alike profiles:",
      "they changed once (\"single_origin\"), or the scan's rows hold no significant link between",
      "them (\"unlinked\"). Where \"agreement\" is near 1, the genes move as one piece.",
      if (!is.null(x$neighbours)) {
        "Where \"neighbours\" is near 1, the genes lie side by side on the chromosome."
      }
    ),
    report_figure(
      plot(x, metadata = metadata), "Which genomes have each module's genes.", height = 8
    ),
    report_table(table[c(setdiff(names(table), "genes"), "genes")])
  )
}

report_module_genes <- function(x, metadata) {
  first <- utils::head(x$module[x$n_genes <= max_named], 3L)
  report_section(
    "Genes",
    report_table(tidy(x, "genes"), paste(
      "Each gene of a module. \"differences\" counts the genomes in which it differs from its",
      "module. Genes with the same number under \"profile\" are in exactly the same genomes."
    )),
    lapply(first, function(module) {
      caption <- paste0("The genes of module ", module, ".")
      report_figure(plot(x, module, metadata), caption, height = 7)
    })
  )
}

report_module_history <- function(x) {
  report_section(
    "Gains and losses",
    report_figure(
      plot(ccm_history(utils::head(x, 6L))), "Where the first modules were gained and lost.",
      height = 6
    ),
    report_table(tidy(x, "events"), paste(
      "Each gain and loss of a module, with the number of genomes below its branch. \"certainty\"",
      "is by how much the probability of presence differs between the branch's ends."
    ))
  )
}

report_module_links <- function(x, parts) {
  links <- tidy(x, "links")
  pairs <- tidy(x, "pairs")
  label <- function(module) x$label[match(module, x$module)]
  twins <- profile_pairs(pairs, parts$genes$gene, parts$genes$profile)
  report_section(
    "Links",
    if (nrow(links) > 0L) {
      report_figure(ccm_plot_network(x), "Attraction and exclusion between modules.", height = 6.5)
    },
    report_table(
      data.frame(
        links[1L], label1 = label(links$module1), links[2L], label2 = label(links$module2),
        links[-(1:2)]
      ),
      "Links between modules, each with its strongest pair of genes."
    ),
    report_table(pairs[!duplicated(twins), ], paste(
      "Links between genes; one pair stands for all with the same two profiles. The flags",
      "\"complement\", \"variants\" and \"fragments\" mean that the two may be one gene.",
      "\"neighbours\" lie close on the chromosome, and may share a stretch of DNA but no function."
    ))
  )
}

# `genomes` is a result of ccm_genomes().
report_genomes <- function(genomes) {
  if (!is.null(genomes)) {
    report_section("Suspect genomes", report_table(
      genomes[!is.na(genomes$flag), ],
      "Genomes whose gene content does not fit their place in the tree, and are worth a check."
    ))
  }
}

module_methods <- function(parts) {
  settings <- parts$settings
  c(
    paste0(
      "The presence and absence of ", counted(nrow(parts$genes), "gene"), " in ",
      big_number(nrow(parts$shares)), " genomes were analysed with the R package coevrs."
    ),
    if (isTRUE(parts$scan$background)) {
      paste(
        "Pairs of genes were tested for correlated gain and loss on the tree, against a background",
        "in which each branch has its own turnover, fitted to all genes. Interactions were",
        "estimated under the Community Coevolution Model (Liu et al. 2023)."
      )
    } else {
      "Pairs of genes were tested under the Community Coevolution Model (Liu et al. 2023)."
    },
    paste0(
      "The scan's links with a false discovery rate of at most ", settings$max_q,
      if (!is.null(parts$scan$adjust)) paste0(" (", parts$scan$adjust, ")"),
      " were kept, and the positive ones were grouped by Markov clustering with an inflation of ",
      settings$inflation, " (van Dongen and Abreu-Goodger 2012)."
    ),
    paste0(
      "Genes and clusters were joined if they differed in at most ", 100 * settings$tolerance,
      "% of all genomes, and in at most a quarter as many as had both or had neither. A gene left ",
      "alone joined the nearest module within twice that distance."
    ),
    "The false discovery rate among modules was computed from the best link of each.",
    paste(
      "A genome was taken to have a module if it had more than half of its genes. Gains and losses",
      "are those of the most probable history under a two-state Markov model of each module."
    ),
    if (settings$n_trees > 0L) {
      paste0("Each link was tested again on each of ", counted(settings$n_trees, "tree"), ".")
    }
  )
}
