max_label_rows <- 10000L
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
#' `p` accounts for the whole search: it bounds the chance that genes which evolve independently
#' give any module with so high a `score`. The default null keeps each branch's distribution of
#' labels, and each gene's own level and spread, because fast genes resemble each other without
#' co-evolving. So what all genes do on a branch is not a module, nor is what a gene does on the
#' whole tree. Where the labels carry simulated genes, a module must stand out from those too.
#' Where they carry none, and neighbouring labels depend on each other over most of the tree, as
#' values at nodes do, the null keeps that dependence.
#' A state module of one branch is compared with the other branches.
#'
#' `p` belongs to the module's pattern, not to each of its genes, and is computed before a
#' `threshold` trims them. For a trend, the pattern is the path and the direction.
#'
#' A member must be observed on more than half of its module's branches. Where the root's two
#' branches are one observation, as in reconstructed or unrooted labels, they count as one.
#'
#' @param labels A matrix with a column for each gene and a row for each branch or node, of which
#'   there may be 10,000: see [as_labels()].
#' @param tree A tree of class `phylo`. Labels that remember their tree do not need it.
#' @param measure How genes must agree: see [local_measure()].
#' @param method,threshold See Methods.
#' @param state For `"state"`, the label that the genes must share. The default tries each value of
#'   the labels, if there are at most 20.
#' @param direction For `"trend"`, whether labels rise (`"up"`) or fall (`"down"`) towards the tips.
#' @param min_genes,min_edges The fewest genes, and the fewest branches (or nodes), of a module.
#' @param permutations If above 0, the search is repeated on this many data sets drawn from the
#'   null, and `p` is the share of them with a module as good. They run on your `future` plan.
#' @param alpha Only modules whose analytic p-value is at most this are reported.
#' @param null `"rates"` keeps each gene's own rate. `"shuffle"` treats all genes alike, as the
#'   paper's test does, and finds false modules when genes differ in rate.
#' @param threads The number of threads.
#'
#' @return A data frame of class `coevrs_modules`, with a row for each module, the best first:
#' * `module`, its number;
#' * `genes`, a list of names, and `edges`, a list of rows of `tree$edge`;
#' * `n_genes` and `n_edges`;
#' * `value`, the measure of the module;
#' * `score`, and `p`, which is `exp(-score)` unless it comes from permutations;
#' * where they apply, `state`, `direction`, `nodes` (a list), and `p_analytic`.
#' @section Reconstructed labels:
#' Continuous labels that were reconstructed from patterns at the tips need the simulated genes that
#' [labels_from_profiles()] gives them. Without those, they are refused if ten or more groups of
#' genes are identical; with fewer groups, they can give false modules.
#' @references Tuller, Felder and Kupiec (2010). Discovering local patterns of co-evolution:
#'   computational aspects and biological examples. *BMC Bioinformatics* 11, 43.
#' @seealso [plot.coevrs_modules()], [enrich()], [local_clades()], [labels_from_counts()],
#'   [labels_from_trees()], [labels_from_codons()]
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 15, n_genes = 1000, n_modules = 2)
#' modules <- local_search(sim$labels, sim$tree)
#' modules
#' local_accuracy(modules, sim$truth)
#' @export
local_search <- function(labels, tree = attr(labels, "tree"),
                         measure = c("distance", "correlation", "state", "trend"),
                         method = c("auto", "grower", "splitter"), threshold = NULL, state = NULL,
                         direction = c("both", "up", "down"), min_genes = 4L, min_edges = NULL,
                         permutations = 0L, alpha = 0.05, null = c("rates", "shuffle"),
                         threads = getOption("coevrs.threads", 2L)) {
  if (is.matrix(labels) || is.data.frame(labels)) {
    check_label_rows(nrow(labels), tree)
  }
  labels <- check_labels_on(labels, tree)
  measure <- check_choice(measure, local_measures)
  method <- check_choice(method, c("auto", "grower", "splitter"))
  permutations <- check_count(permutations, min = 0L, max = 1e6)
  alpha <- check_number(alpha, min = 1e-300, max = 1)
  variants <- check_variants(labels, measure, state, direction)
  units <- label_units(labels)
  settings <- list(
    measure = measure, method = method, variants = variants,
    threshold = check_threshold(threshold, measure, method, labels),
    min_genes = check_count(min_genes, min = 2L),
    min_units = check_min_edges(min_edges, measure, length(units$rows)),
    min_score = if (alpha == 1 && method != "auto") -Inf else -log(alpha),
    own_rates = check_choice(null, c("rates", "shuffle")) == "rates"
  )
  if (settings$own_rates && length(attr(labels, "simulated")) == 0L) {
    check_no_twins(labels)
  }
  problem <- local_problem(labels, units, settings, state)
  found <- with_run(function(run) rs_local_search(problem, run), threads, "Searching")
  if (!is.null(state)) {
    found$variant[] <- variants
  }
  modules <- module_table(found, labels, units, measure, threads)
  if (permutations > 0L) {
    best <- if (nrow(modules) > 0L) permuted_scores(problem, permutations, threads)
    as_good <- vapply(modules$score, function(score) sum(best >= score), 1L)
    modules$p_analytic <- modules$p
    modules$p <- (1 + as_good) / (1 + permutations)
  }
  modules
}

# Rows that do not fit the tree are another fault, with a message of its own.
check_label_rows <- function(n_rows, tree, call = caller_env()) {
  if (n_rows > max_label_rows && inherits(tree, "phylo") && n_rows <= NROW(tree$edge) + 1L) {
    stop_coevrs("limit", "The labels have {big_number(n_rows)} rows, but the search takes at most
                          {big_number(max_label_rows)}. Prune the tree.", call)
  }
}

# Continuous labels that were worked out from a few gains and losses are the same for all genes with
# the same pattern at the tips. No null that is fitted to the labels alone allows for that. Their
# mark is many groups of identical genes, where planted or real modules make only a few.
check_no_twins <- function(labels, call = caller_env()) {
  values <- labels[seq_len(min(nrow(labels), 64L)), , drop = FALSE]
  keys <- colSums(values * sin(seq_len(nrow(values))), na.rm = TRUE)
  twins <- match(unique(keys[duplicated(keys)]), keys)
  is_continuous <- vapply(twins, function(gene) length(unique(values[, gene])) >= 8L, NA)
  if (sum(is_continuous) >= 10L) {
    stop_coevrs("data", c(
      "{sum(is_continuous)} groups of genes have identical labels, as reconstructions from the same
       pattern at the tips do. They would pass for modules.",
      i = "Labels from {.fn labels_from_profiles} or {.fn labels_from_counts} carry the simulated
           genes that allow for this. {.fn apply} and files lose those.",
      i = "{.code null = \"shuffle\"} searches anyway, with p-values that are too small."
    ), call)
  }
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
    stop_coevrs("tree", "The tree is too small for modules of {min_edges} branches.", call)
  }
  min_edges
}

# The search as Rust takes it. One chosen state becomes 1, and every other label 0.
local_problem <- function(labels, units, settings, state, call = caller_env()) {
  prepare <- function(values) {
    if (length(units$twin) > 0L) {
      values <- values[units$rows, , drop = FALSE]
    }
    if (is.null(state)) values else (label_values(values) == settings$variants) + 0
  }
  problem <- list(
    labels = prepare(labels),
    simulated = if (settings$own_rates) lapply(attr(labels, "simulated"), prepare) else list(),
    parent = units$parent, siblings_touch = !on_nodes(labels), seed = draw_seed()
  )
  if (!is.null(state)) {
    if (!1 %in% problem$labels) {
      stop_coevrs("argument", "No label equals {.code state = {settings$variants}}.", call)
    }
    settings$variants <- 1
  }
  c(problem, settings)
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
