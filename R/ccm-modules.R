#' Modules of genes that are gained and lost together
#'
#' Turns a scan into a table of modules, such as operons, pathways, prophages and plasmids, each
#' with its genes, a label, and its history on the tree.
#'
#' @section How modules are made:
#' The positive links of [ccm_network()] are clustered as by [ccm_cluster()]. Genes whose profiles
#' are identical, or nearly so, always stay together, and modules whose profiles are nearly
#' identical are merged. A gene that is left alone joins the nearest module within twice that
#' distance. A genome has a module if it has more than half of its genes. That
#' profile is traced on the tree as by [ccm_history()].
#'
#' Genes can have the same profile by descent alone, or because the same assemblies lack them. Such
#' a group has no significant link. It comes last in the table, and its `status` says so. Only the
#' links that `x` holds count, so give the whole scan.
#'
#' @inheritParams ccm_fit
#' @inheritParams ccm_cluster
#' @param x A result of [ccm_scan()], or a network made from one. Use [ccm_network()] to choose the
#'   links yourself; with `sign = "both"` it keeps the exclusions.
#' @param profiles,tree The table and the tree that were scanned.
#' @param trees Optionally a sample of trees, as a `multiPhylo`, such as bootstrap replicates. Each
#'   link is tested again on each. If `tree` is a sample, it is taken for this, and its first tree
#'   for the histories.
#' @param ... Must be empty.
#' @param tolerance Two profiles are nearly identical if the genomes in which they differ are at
#'   most this share of all, and at most a quarter of those that have both and of those that have
#'   neither. With 0, only identical profiles are kept together.
#' @return A [table][coevrs_table] of class `ccm_modules`, with the linked modules first, from the
#'   largest:
#' * `module`, its number, and `label`, the most typical of its genes' annotations. It starts
#'   with "unknown +" if most have none.
#' * `genes`, a list of their names; `n_genes`; and `n_profiles`, the number of distinct ones.
#' * `prevalence`: the share of genomes that have the module.
#' * `agreement`: the mean correlation of its genes with that profile. Near 1, they move as one
#'   piece. Where it is low they are only loosely linked, and the history describes none of them.
#' * `gains`, `losses`: the numbers of branches on which it was gained and lost.
#' * `q`: the false discovery rate among modules, from the best link of each. It is larger than
#'   that link's own, since a module of many pairs counts as one discovery.
#' * `status`: `"linked"` if `q` is at most 0.05 (the network's `max_q`), or `"weak"` if only its
#'   links' are. Without a link it is `"single_origin"` if it changed only once, or `"unlinked"`.
#' * `n_annotated`, if there are annotations: the genes that have one which says more than
#'   "hypothetical". Where they are few, the label says little.
#' * `neighbours`, if the order of genes is known: the share of its genes that lie within five
#'   genes of another member. Near 1, the module is one stretch of DNA.
#' * `support`, given `trees`: the share of them on which the links that are still significant join
#'   more than half of its genes.
#'
#' [tidy()][tidy.ccm_modules] gives its genes, profiles, links and events as tables.
#' @seealso [plot()][plot.ccm_modules], [ccm_history()], [enrich()], [ccm_write()] and
#'   [write_report()] take the result, or any of its rows.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(150)
#' beta <- matrix(0, 40, 40)
#' beta[1:8, 1:8] <- kronecker(diag(2), 0.7 - diag(0.7, 4))
#' profiles <- ccm_simulate(tree, alpha = rep(0, 40), beta)
#'
#' modules <- ccm_scan(profiles, tree) |> ccm_modules(profiles, tree)
#' modules
#' tidy(modules, "genes")
#' plot(modules)
#' @export
ccm_modules <- function(x, profiles, tree, trees = NULL,
                        threads = getOption("coevrs.threads", 2L), ..., inflation = 1.5,
                        tolerance = 0.03) {
  call <- environment()
  check_no_dots(...)
  inflation <- check_number(inflation, 1.1, 10)
  tolerance <- check_number(tolerance, 0, 1)
  source <- module_source(x, call)
  is_sample <- inherits(tree, "multiPhylo")
  if (is_sample) {
    trees <- trees %||% tree
    tree <- check_tree_sample(tree, "tree", call)[[1L]]
  }
  trees <- if (!is.null(trees)) check_tree_sample(trees, "trees", call)
  # The scan has said what it left out, and estimated any lengths that the tree lacks.
  if (is.null(check_tree(tree, lengths = FALSE)$edge.length)) {
    tree <- source$scan[["tree"]] %||% tree
  }
  data <- withCallingHandlers(
    table_data(profiles, tree, source$root, threads), coevrs_message_dropped = rlang::cnd_muffle
  )
  columns <- match_genes(source$genes, colnames(data$profiles), "the columns of profiles", call)
  present <- data$profiles[, columns, drop = FALSE] > 0L
  check_same_table(source, present, call)
  if (!is_sample) {
    check_same_tree(source, data, call)
  }
  genes <- gene_annotations(data$profiles)[columns, ]
  links <- source$links[!names(source$links) %in% c("both", "events")]
  ends <- cbind(match(links$gene1, genes$gene), match(links$gene2, genes$gene))
  genes$profile <- similar_profiles(as_states(present), 0, threads)
  group <- similar_profiles(as_states(present), tolerance, threads)
  attracted <- links$strength > 0
  cluster <- markov_clusters(
    nrow(genes), ends[attracted, , drop = FALSE], links$strength[attracted], inflation, threads
  )
  cluster <- merge_similar(keep_together(cluster, group), present, tolerance, threads, call)
  cluster <- adopt_lone_genes(cluster, present, tolerance, threads, call)
  cluster <- merge_similar(cluster, present, tolerance, threads, call)
  within <- attracted & cluster[ends[, 1L]] == cluster[ends[, 2L]]
  tested <- genes$gene %in% (source$query %||% genes$gene)
  kept <- union(cluster[ends[within, 1L]], cluster[tested & duplicated_at_all(cluster)])
  genes$module <- match(cluster, sort(kept))
  links$flag <- pair_flags(data$profiles, links$gene1, links$gene2, genes)
  found <- describe_modules(genes, present, links[within, ], source, data, threads, call)
  if (!is.null(trees)) {
    holds <- links_on_trees(x, links, source$max_q, profiles, trees, threads, call)
    links$support <- rowMeans(holds)
    found$table$support <- module_support(
      found$genes$module, group, ends[within, , drop = FALSE], holds[within, , drop = FALSE]
    )
  }
  drawn <- !is.na(genes$module) | seq_len(nrow(genes)) %in% ends
  parts <- list(
    version = 1L, genes = found$genes, links = links, shares = found$shares, events = found$events,
    states = structure(as_states(present[, drawn, drop = FALSE]), dimnames = list(
      rownames(present), genes$gene[drawn]
    )),
    tree = data$tree, root = data$rust$root, scan = source$scan, n_columns = ncol(data$profiles),
    settings = list(
      inflation = inflation, tolerance = tolerance, max_q = source$max_q, n_trees = length(trees)
    ),
    call = match.call()
  )
  if (nrow(found$table) == 0L) {
    inform_coevrs("empty", "No two genes are linked or alike, so there is no module.")
  }
  new_table(found$table, "ccm_modules", parts = parts, dropped = source$dropped %||% data$dropped)
}

# The `table` of modules in its final order, and the `genes`, `shares` and `events` that go with it.
describe_modules <- function(genes, present, links, source, data, threads, call) {
  members <- unname(split(seq_len(nrow(genes)), genes$module))
  shares <- gene_shares(present, genes$module)
  states <- majority(shares)
  events <- module_events(states, data, threads, call)
  count <- function(change) tabulate(events$module[events$change == change], length(members))
  link_module <- genes$module[match(links$gene1, genes$gene)]
  best <- order(links$p)
  best <- links[best[match(seq_along(members), link_module[best])], ]
  agreement <- lapply(seq_along(members), function(i) {
    correlations(present[, members[[i]], drop = FALSE], states[, i])
  })
  typical_first <- Map(function(rows, r) rows[order(-round(r, 9L))], members, agreement)
  table <- new_frame(
    module = seq_along(members), label = label_modules(typical_first, genes),
    genes = lapply(members, function(rows) in_gene_order(genes[rows, ])),
    n_genes = lengths(members),
    n_profiles = vapply(members, function(rows) length(unique(genes$profile[rows])), 0L),
    prevalence = colMeans(states, na.rm = TRUE), agreement = vapply(agreement, mean, 0),
    gains = count("gain"), losses = count("loss"), q = module_q(best, source$scan)
  )
  changes <- table$gains + table$losses
  linked <- table$module %in% link_module
  table$status <- c("unlinked", "single_origin")[1L + (changes <= 1L)]
  table$status[linked] <- "linked"
  table$status[which(table$q > source$max_q)] <- "weak"
  if (!all(is.na(genes$annotation))) {
    annotated <- !is.na(informative(genes$annotation))
    table$n_annotated <- tabulate(genes$module[annotated], length(members))
  }
  if (!all(is.na(genes$position))) {
    table$neighbours <- vapply(table$genes, share_of_neighbours, 0, genes)
  }
  ranking <- order(table$status != "linked", !linked, changes <= 1L, -table$n_genes, -changes)
  table <- table[ranking, ]
  table$module <- seq_along(ranking)
  table$genes <- list_column(table$genes, universe = genes$gene)
  genes$module <- match(genes$module, ranking)
  events$module <- match(events$module, ranking)
  list(
    table = table, genes = genes, shares = shares[, ranking, drop = FALSE],
    events = events[order(events$module), ]
  )
}

# The false discovery rate among modules, from the `best` link of each. The many true pairs within
# large modules let false pairs pass a scan's threshold, and each of those would be a module.
module_q <- function(best, scan) {
  tested <- max(scan$tested, nrow(best))
  pmax(best$q, stats::p.adjust(best$p, scan$adjust %||% "BH", tested))
}

# A profile that does not vary correlates with nothing.
correlations <- function(present, profile) {
  r <- suppressWarnings(c(stats::cor(present, profile, use = "pairwise.complete.obs")))
  replace(r, is.na(r), 0)
}

in_gene_order <- function(genes) {
  genes$gene[order(genes$fragment, genes$position)]
}

# `members` are in the order of the chromosome, so each one's nearest is next to it.
share_of_neighbours <- function(members, genes) {
  genes <- genes[match(members, genes$gene), ]
  near <- genes_apart(genes, members[-length(members)], members[-1L]) <= max_neighbour_distance
  if (all(is.na(near))) NA_real_ else mean((c(near, FALSE) | c(FALSE, near)) %in% TRUE)
}

# The gains and losses of each column of `states`, traced a few at a time to bound memory.
module_events <- function(states, data, threads, call) {
  modules <- seq_len(ncol(states))
  colnames(states) <- modules
  batches <- lapply(split(modules, modules %/% 256L), function(batch) {
    batch <- ccm_data(states[, batch, drop = FALSE], data$tree, data$rust$root, call = call)
    events <- as.data.frame(summary(trace_history(batch, threads = threads, call = call)))
    cbind(module = as.integer(events$gene), events[-1L])
  })
  none <- new_frame(
    module = integer(), change = character(), branch = character(), node = integer(),
    genomes = integer(), certainty = double()
  )
  do.call(rbind, c(list(none), unname(batches)))
}
