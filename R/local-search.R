permutations_per_task <- 4L

#' Find modules of genes that co-evolve on part of a tree
#'
#' A module is a set of genes and a connected set of branches (or nodes) on which their labels
#' agree, by one of the four measures of [local_measure()]. Modules may share genes or branches.
#' Two that have a Jaccard index of 0.7 or more in both are the same, and the better is kept.
#'
#' @section Methods:
#' `"auto"` needs no threshold. It looks for the genes and branches that are hardest to explain by
#' chance, and reports every module that is significant. `"grower"` and `"splitter"` are the Tree
#' Grower and Tree Splitter of Tuller and others (2010), reconstructed from the paper's prose. They
#' work to a threshold, which for a module of k branches means:
#'
#' | `measure` | The module's `value` is at most | Default | Fewest branches |
#' | --- | --- | --- | --- |
#' | `"distance"` | `threshold` times k | 0.35 of a branch's standard deviation | 3 |
#' | `"correlation"` | 1 minus the correlation with p = `threshold` | 0.02 | 5 |
#' | `"state"` | `threshold` times k, rounded down | 0.1 | 2, or 1 on request |
#' | `"trend"` | `threshold` times k, rounded down | 0.1 | 4 |
#'
#' Given a `threshold`, `"auto"` trims its modules to meet it.
#'
#' @section Significance:
#' A module's `score` is how much better its genes fit its pattern than independent genes do, less
#' what it takes to name the genes and the pattern.
#'
#' `p` accounts for the whole search. The same search is run on up to 16 data sets of decoy genes,
#' which evolve independently, and `p` is the chance that such a data set has any module with so
#' high a `score`. Small values are extrapolated from the decoys, with a cautious tail, and are
#' never below `exp(-score)`.
#'
#' Decoys keep each branch's distribution of labels and each gene's own rate, because fast genes
#' resemble each other without co-evolving. So what all genes do on a branch is not a module, nor is
#' what a gene does on the whole tree. The result says where its decoys came from:
#'
#' | Null | Decoy genes | Used when |
#' | --- | --- | --- |
#' | `simulated` | were simulated and reconstructed | the labels carry simulated genes |
#' | `rates` | have each real gene's level and spread | they do not |
#' | `linked` | also inherit their labels down the tree | the real genes do, as gene trees do |
#' | `shuffle` | are all alike | you ask for it |
#'
#' The labels must therefore hold a background of unrelated genes, and not your chosen few: name
#' those in `query`.
#'
#' One table gives one answer, whatever the seed, the threads, and the names or order of the genes;
#' for gene trees, whatever the root, except for trends. A slightly different table can move the
#' genes at the edge of a faint module, even where `p` is tiny. Trust the highest `membership`.
#'
#' `p` belongs to the module's pattern, not to each of its genes, and is computed before a
#' `threshold` trims them. For a trend, the pattern is the path and the direction. A state module of
#' one branch is compared with the other branches.
#'
#' A member must be observed on more than half of its module's branches, or for a correlation on
#' four. Where the root's two branches are one observation, as in reconstructed or unrooted labels,
#' they count as one.
#'
#' @param labels A matrix with a column for each gene and a row for each branch or node, of which
#'   there may be 10,000: see [as_labels()].
#' @param tree A tree of class `phylo`. Labels that remember their tree do not need it.
#' @param measure How genes must agree: see [local_measure()]. The default is `"correlation"` for
#'   labels from gene trees; `"state"` for labels of two values, or from [labels_discretise()] or
#'   [labels_direction()]; and otherwise, or with a `threshold`, `"distance"`.
#' @param method,threshold See Methods.
#' @param state For `"state"`, the label that the genes must share. The default tries each value of
#'   the labels, if there are at most 20.
#' @param direction For `"trend"`, whether labels rise (`"up"`) or fall (`"down"`) towards the tips.
#' @param min_genes,min_edges The fewest genes, and the fewest branches (or nodes), of a module.
#' @param permutations If above 0, the search is repeated on this many data sets of decoys, and `p`
#'   is simply the share of them with a module as good. They run on your `future` plan.
#' @param alpha Only modules whose p-value, before `permutations`, is at most this are reported.
#' @param null `"rates"` keeps each gene's own rate. `"shuffle"` treats all genes alike, as the
#'   paper's test does, and finds false modules when genes differ in rate.
#' @param threads The number of threads.
#' @param query Names of genes. The search looks harder around them, and reports only the modules
#'   that hold one.
#' @param clade The names of tips, which stand for all that descends from their last common
#'   ancestor, with the branch that leads to it; or a clade's name, such as `"a..b"`. Only that part
#'   of the tree is searched, but the genes' own rates still come from all of it.
#'
#' @return A [table][coevrs_table] of class `coevrs_modules`, with a row for each module, the
#' best first:
#' * `module`, its number;
#' * `genes`, a list of names, and `edges`, a list of rows of `tree$edge`;
#' * `n_genes` and `n_edges`;
#' * `value`, the measure of the module;
#' * `score` and `p`;
#' * `membership`, a list of how closely each of `genes` follows: see [tidy()][tidy.coevrs_modules];
#' * where they apply, `state`, `direction`, `nodes` (a list), and `p_analytic`, which is the
#'   p-value before `permutations`.
#'
#' Its attribute `info` holds the settings, the name of the `null`, the best `decoy_scores`
#' (`-Inf` for a data set without any candidate) and the `score_needed`. A result without modules
#' prints what it would have found.
#' @section Reconstructed labels:
#' Continuous labels that were reconstructed from patterns at the tips need the simulated genes that
#' [labels_from_profiles()] gives them. Without those, they are refused if ten or more groups of
#' genes are identical; with fewer groups, they can give false modules.
#' @references Tuller, Felder and Kupiec (2010). Discovering local patterns of co-evolution:
#'   computational aspects and biological examples. *BMC Bioinformatics* 11, 43.
#' @seealso [plot.coevrs_modules()], [enrich()], [local_clades()], [local_pairs()],
#'   [write_report()], [labels_from_counts()], [labels_from_trees()], [labels_from_codons()]
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 15, n_genes = 1000, n_modules = 2)
#' modules <- local_search(sim$labels, sim$tree)
#' modules
#' local_accuracy(modules, sim$truth)
#' @export
local_search <- function(labels, tree = attr(labels, "tree"), measure = NULL,
                         method = c("auto", "grower", "splitter"), threshold = NULL, state = NULL,
                         direction = c("both", "up", "down"), min_genes = 4L, min_edges = NULL,
                         permutations = 0L, alpha = 0.05, null = c("rates", "shuffle"),
                         threads = getOption("coevrs.threads", 2L), query = NULL, clade = NULL) {
  check_label_size(labels, tree, bytes_per_label[["search"]])
  labels <- check_labels_on(labels, tree)
  measure <- check_choice(measure %||% default_measure(labels, state, threshold), local_measures)
  method <- check_choice(method, c("auto", "grower", "splitter"))
  permutations <- check_count(permutations, min = 0L, max = 1e6)
  alpha <- check_number(alpha, min = 1e-300, max = 1)
  variants <- check_variants(labels, measure, state, direction)
  units <- label_units(labels, clade, rooted = measure == "trend")
  settings <- list(
    measure = measure, method = method,
    threshold = check_threshold(threshold, measure, method, labels),
    min_genes = check_count(min_genes, min = 2L),
    min_edges = check_min_edges(min_edges, measure, units$n_searched)
  )
  own_rates <- check_choice(null, c("rates", "shuffle")) == "rates"
  problem <- local_problem(labels, units, query, own_rates, if (!is.null(state)) variants)
  problem <- c(problem, settings, list(variants = if (is.null(state)) variants else 1))
  found <- with_run(function(run) rs_local_search(problem, alpha, run), threads, "Searching")
  if (!is.null(query)) {
    holds <- vapply(found$genes, function(genes) any(genes %in% problem$query), NA)
    by_module <- c("genes", "units", "variant", "score", "p", "membership")
    found[by_module] <- lapply(found[by_module], `[`, holds)
  }
  if (!is.null(state)) {
    found$variant[] <- variants
  }
  info <- c(list(call = match.call()), settings, list(
    alpha = alpha, query = if (!is.null(query)) colnames(labels)[problem$genes[problem$query]],
    clade = clade, n_searched = units$n_searched, null = found$null,
    decoy_scores = found$decoy_scores, score_needed = found$bar, reach = found$reach
  ))
  modules <- module_table(found, labels, units, problem$genes, info, threads)
  if (permutations > 0L) {
    best <- if (nrow(modules) > 0L) permuted_scores(problem, permutations, threads)
    as_good <- vapply(modules$score, function(score) sum(best >= score), 1L)
    modules$p_analytic <- modules$p
    modules$p <- (1 + as_good) / (1 + permutations)
  }
  modules
}

default_measure <- function(labels, state, threshold = NULL) {
  # What a threshold means depends on the measure, so the labels must not choose it.
  if (!is.null(threshold) && is.null(state)) {
    return("distance")
  }
  is_binary <- function(values) length(unique(values[!is.na(values)])) <= 2L
  if (!is.null(state) || (is_binary(labels[, 1L]) && is_binary(label_values(labels)))) {
    return("state")
  }
  attr(labels, "measure") %||% "distance"
}

check_threshold <- function(threshold, measure, method, labels, call = caller_env()) {
  if (!is.null(threshold)) {
    least <- if (measure == "correlation") 1e-30 else 0
    most <- if (measure == "distance") 1e100 else 0.5
    return(check_number(threshold, min = least, max = most, call = call))
  }
  if (method == "auto") {
    return(double())
  }
  usual_sd <- function() stats::median(apply(labels, 1L, stats::sd, na.rm = TRUE), na.rm = TRUE)
  switch(measure,
    distance = max(0.35 * usual_sd(), 0, na.rm = TRUE),
    correlation = 0.02,
    0.1
  )
}

check_min_edges <- function(min_edges, measure, n_units, call = caller_env()) {
  usual <- c(distance = 3L, correlation = 5L, state = 2L, trend = 4L)[[measure]]
  least <- usual - (measure %in% c("distance", "state"))
  min_edges <- check_count(min_edges %||% usual, min = least, arg = "min_edges", call = call)
  if (n_units < min_edges) {
    stop_coevrs("tree", "The tree or clade is too small for modules of {min_edges} branches.", call)
  }
  min_edges
}

permuted_scores <- function(problem, permutations, threads, call = caller_env()) {
  size <- permutations_per_task * check_count(threads, call = call)
  blocks <- split(seq_len(permutations), (seq_len(permutations) - 1L) %/% size)
  best <- double(permutations)
  with_run(function(run) {
    map_tasks(
      seq_along(blocks),
      task = function(i) list(problem = problem, indices = blocks[[i]]),
      work = permute_block,
      collect = function(i, scores) best[blocks[[i]]] <<- scores,
      run = run, call = call
    )
  }, threads, "Permuting", call)
  best
}

permute_block <- function(task, run) {
  rs_local_permuted(task$problem, task$indices, run)
}
