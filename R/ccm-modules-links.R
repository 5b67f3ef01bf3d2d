# What ccm_modules() takes from a scan or a network: the `links` of both signs, the scanned `genes`
# in the order of their names, and what is known of the `scan`.
module_source <- function(x, call) {
  if (!inherits(x, c("ccm_scan", "igraph"))) {
    stop_argument(x, "a result of ccm_scan() or ccm_network()", "x", call)
  }
  networks <- if (inherits(x, "igraph")) list(x) else withCallingHandlers(
    lapply(c("positive", "negative"), function(sign) {
      ccm_network(check_scan(x, "x", call), sign = sign)
    }),
    coevrs_message_empty = rlang::cnd_muffle
  )
  links <- do.call(rbind, lapply(networks, network_links, call))
  about <- igraph::graph_attr(networks[[1L]])
  genes <- union(about[["genes"]], igraph::V(networks[[1L]])$name)
  if (length(genes) == 0L) {
    stop_coevrs("data", "{.arg x} has no genes.", call)
  }
  scan <- about[["scan"]]
  scan <- scan[setdiff(names(scan), c("annotations", "profile"))]
  list(
    links = links[order(-abs(links$strength), links$gene1, links$gene2, method = "radix"), ],
    genes = genes[order_names(genes)], root = scan$settings$root %||% about[["root"]],
    max_q = about[["max_q"]] %||% 0.05, scan = scan, query = scan$query, dropped = scan$dropped
  )
}

# A network's links, with a signed `strength` whose size is the weight.
network_links <- function(network, call) {
  parts <- network_parts(network, "x", call)
  column <- function(name) as.double(igraph::edge_attr(network, name) %||% (parts$weight * NA))
  links <- new_frame(
    gene1 = parts$genes[parts$ends[, 1L]], gene2 = parts$genes[parts$ends[, 2L]],
    strength = signed_weights(network, parts$weight),
    interaction = column("interaction"), p = column("p"), q = column("q"), both = column("both"),
    events = column("events")
  )
  links[links$gene1 != links$gene2, ]
}

signed_weights <- function(network, weight) {
  edges <- igraph::edge_attr(network)
  direction <- edges[["strength"]] %||% edges[["interaction"]] %||% weight
  weight * (1 - 2 * ((direction < 0) %in% TRUE))
}

# Another run of a pangenome's program gives the same names, such as group_12, to other genes.
check_same_table <- function(source, present, call) {
  scanned <- source$scan$n_genomes %||% nrow(present)
  links <- utils::head(source$links, 1000L)
  both <- colSums(
    present[, links$gene1, drop = FALSE] & present[, links$gene2, drop = FALSE], na.rm = TRUE
  )
  differing <- links$gene1[which(both != links$both)]
  fault <- if (scanned != nrow(present)) {
    "{.arg profiles} and {.arg tree} share {nrow(present)} genomes, but the scan had {scanned}."
  } else if (length(differing) > 0L) {
    "{.arg profiles} is not the scanned table: the links of {examples(unique(differing))} differ."
  }
  if (!is.null(fault)) {
    stop_coevrs("data", c(fault, i = "Give the table and the tree that were scanned."), call)
  }
}

# On another tree, the linked genes need other numbers of changes than the scan counted.
check_same_tree <- function(source, data, call) {
  links <- source$links
  changes <- function(genes) data$described$changes[match(genes, colnames(data$profiles))]
  differing <- which(pmin(changes(links$gene1), changes(links$gene2)) != links$events)
  if (!is.null(source$scan) && length(differing) > 0L) {
    stop_coevrs("tree", c(
      "{.arg tree} is not the scanned one: {examples(unique(links$gene1[differing]), 3L)} changed
       another number of times on that.",
      i = "Give the tree that was scanned, and any others as {.arg trees}."
    ), call)
  }
}

# A sample of trees as a plain list, each with its own tip labels.
check_tree_sample <- function(trees, arg, call) {
  if (!is.list(trees) || length(trees) == 0L || inherits(trees, "phylo")) {
    stop_argument(trees, "a sample of trees, of class <multiPhylo>", arg, call)
  }
  labels <- attr(trees, "TipLabel")
  Map(function(tree, i) {
    if (!is.null(labels) && is.list(tree)) {
      tree$tip.label <- labels
    }
    check_tree(tree, FALSE, paste0(arg, "[[", i, "]]"), call)
  }, unclass(trees), seq_along(trees))
}

# Whether each link is significant, and of the same sign, on each tree.
links_on_trees <- function(x, links, max_q, profiles, trees, threads, call) {
  holds <- matrix(FALSE, nrow(links), length(trees))
  if (nrow(links) > 0L) {
    hide_progress_in_documents()
    for (i in cli::cli_progress_along(trees, "Testing on each tree")) {
      found <- retest_pairs(x, profiles, trees[[i]], links$gene1, links$gene2, threads, call)
      holds[, i] <- (found$q <= max_q & sign(found$strength) == sign(links$strength)) %in% TRUE
    }
  }
  holds
}

# For each module, the share of trees on which links that hold join more than half of its genes.
# Genes of one `group` are joined on any tree, but are no evidence without a link.
module_support <- function(module, group, ends, holds) {
  sizes <- tabulate(module, max(0L, module, na.rm = TRUE))
  joined_on <- function(holding) {
    live <- matrix(group[ends[holding, ]], ncol = 2L)
    part <- components_of(max(group), live)[group]
    linked <- which(group %in% live)
    seq_along(sizes) %in% module[linked][tabulate(part)[part[linked]] > sizes[module[linked]] / 2]
  }
  rowMeans(matrix(apply(holds, 2L, joined_on), length(sizes)))
}
