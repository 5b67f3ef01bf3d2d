# A scan of more pairs than this fits only those that could matter, unless it is told otherwise.
max_unscreened_pairs <- 1e6

# ccm_data() for a whole table, which can supply the lengths that its tree lacks.
table_data <- function(profiles, tree, root, threads, ..., call = caller_env()) {
  lacks_lengths <- is.null(check_tree(tree, lengths = FALSE, "tree", call)$edge.length)
  if (lacks_lengths) {
    tree$edge.length <- rep(1, nrow(tree$edge))
  }
  data <- ccm_data(profiles, tree, root, ..., call = call)
  if (lacks_lengths) {
    inform_coevrs(
      "lengths", "{.arg tree} has no branch lengths, so {.fn ccm_branch_lengths} estimates them."
    )
    data$estimated_tree <- data$tree <- ccm_branch_lengths(data$profiles, data$tree, root, threads)
    data$rust <- ccm_data(data$profiles, data$tree, root, ..., call = call)$rust
  }
  data$genomes <- data$tree$tip.label[order_names(data$tree$tip.label)]
  found <- with_run(function(run) rs_ccm_describe(data$rust, run), threads, "Reading", call)
  c(data, list(described = found$genes, has_outsize_branches = found$gaps > 0L))
}

# What Rust fits the background to: every gene that varies, in the order of their names, which are
# `columns`. Those in `pool` may be a gene's best partners.
background_table <- function(data, covariates = NULL, pool = FALSE) {
  varying <- which(data$described$present > 0L & data$described$absent > 0L)
  varying <- varying[order_names(colnames(data$profiles)[varying])]
  table <- with_columns(data$rust[c("tree", "states", "root", "root_states")], varying)
  c(table, list(
    covariates = as.double(covariates), pool = rep_len(pool, ncol(data$profiles))[varying],
    columns = colnames(data$profiles)[varying]
  ))
}

check_background_memory <- function(table, kept_pairs, call) {
  bytes <- 12 * ncol(table$states) * length(table$tree$child) + 64 * kept_pairs
  remedy <- "Give it fewer genes or genomes, or keep fewer pairs, with {.arg max_p}."
  check_memory(bytes, "The background", remedy, call)
}

# The tests of the pairs of `plan`: the `genes`, `p` and `strength` of those that get a fit, the
# `other_p` and `other_n` of the rest, and what the background says of the `genomes`. The paper's
# analysis takes from them only which pairs to fit.
test_pairs <- function(plan, run, call) {
  table <- plan$background %||% c(
    plan$data, list(covariates = double(), pool = rep(TRUE, length(plan$genes)))
  )
  max_p <- if (is.null(plan$background)) 1 else plan$max_p
  held <- min(max_p, if (is.na(plan$screen)) 0.05)
  check_background_memory(table, held * rs_scan_count(plan), call)
  rust_value(rs_scan_test(plan, table, max_p, plan$screen, run), call)
}

# The `strength`, `p` and `q` of some pairs in the scan behind `x`, a scan or a network, if it is
# made again on `tree`. A pair that is then far from significant has NA.
retest_pairs <- function(x, profiles, tree, gene1, gene2, threads, call = caller_env()) {
  info <- if (inherits(x, "igraph")) igraph::graph_attr(x, "scan") else attr(x, "info")
  settings <- c(
    info$settings, list(adjust = info$adjust %||% "BH", background = isTRUE(info$background))
  )
  again <- suppressMessages({
    data <- table_data(profiles, tree, settings$root, threads, call = call)
    chosen <- choose_genes(data, info$query, settings$partners, settings$prevalence %||% 0:1, call)
    covariates <- covariate_matrix(settings$covariates, data$genomes, call)
    plan <- c(chosen$plan, list(max_p = 1, restarts = "never", screen = 1))
    if (settings$background) {
      plan$screen <- NA_real_
      plan$background <- background_table(data, covariates, chosen$pool)
    }
    with_run(threads = threads, label = "Testing pairs", call = call, function(run) {
      table <- new_scan_table(plan, 1, call = call)
      if (settings$background) {
        tests <- test_pairs(plan, run, call)
        unfitted <- rbind(matrix(tests$genes, 2L), matrix(NaN, 6L, length(tests$p)))
        table$add(c(tests, list(kept = c(unfitted))))
      } else {
        fit_blocks(plan, scan_layout(plan), NULL, function(i, block) table$add(block), run, call)
      }
      table$finish(settings$adjust, list(), run)
    })
  })
  key <- function(pairs) profile_pairs(pairs, plan$genes, NULL)
  rows <- match(key(list(gene1 = gene1, gene2 = gene2)), key(again))
  lapply(unclass(again)[c("strength", "p", "q")], `[`, rows)
}
