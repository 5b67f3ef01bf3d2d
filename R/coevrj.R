#' Infer a tree and its coevolving sites from an alignment
#'
#' Samples the joint posterior of the unrooted tree, the substitution models and the pairs of sites
#' that evolve together, by reversible-jump MCMC (Meyer and others 2019). The default call needs
#' nothing but the alignment: it finds starting trees, tunes itself, chooses its burn-in, and runs
#' until independent runs agree. A fit that has not converged says so in a warning and wherever it
#' is printed. Ctrl-C returns what has been sampled.
#'
#' @section Models:
#' A site evolves either alone, under `site_model`, or in one pair, under `pair_model`. Gaps and
#' ambiguous bases are summed over. Every rate matrix has one expected substitution in unit time,
#' and a pair's branches are `nu` times as long as a site's.
#'
#' * `"coev"` is the paper's model. A pair has a *profile*: two to four of its observed
#'   dinucleotides that differ from each other at both sites, such as AT and CG. A substitution
#'   enters the profile at rate `d`, leaves it at rate `s`, and has rate `r` outside it. Sites that
#'   show no profile cannot pair. [coevrj_priors()] describes the prior on profiles.
#' * `"rna"` is for base pairs. All pairs share one matrix, with the shares `doublets` of G-C, A-U,
#'   G-U and mismatched states, a transition bias `kappa`, and double substitutions between
#'   Watson-Crick states at the relative rate `double`. On structured RNA it finds more pairs than
#'   `"coev"`, and fewer false ones. Pairs that stack into helices support each other. Sites that
#'   never vary cannot pair.
#' * `"none"` infers the tree alone, as MrBayes does.
#'
#' @section Parts:
#' Sites that evolve differently from the rest, such as third codon positions, would pass for pairs
#' under one model. So each part has its own rate, frequencies, exchange rates and shape, on one
#' tree. A pair may join sites of two parts. Columns that a `partition` leaves out form the part
#' `"other"`. Where a file's charsets overlap, each overlap is a part. Codon positions are found
#' from the look of the columns, even in trimmed or joined genes. A `partition` of your own is taken
#' as it is, so give it the positions too: `list(rrna = 1:500, first = seq(501, 950, 3), ...)`.
#'
#' @section Clusters:
#' Under a [future::plan()] with workers, each run goes to a worker, with `threads` threads there.
#' The result is the same as without them, if they have the same vector instructions.
#'
#' @section Limits:
#' Under `"coev"` the posterior of `r` can have several modes, and all runs start from the mode of
#' its prior, so their agreement says nothing of another. To look for one, shift `psi1` in
#' [coevrj_priors()].
#'
#' From 4 to 10,000 sequences; with pairs, up to 50,000 variable sites. Each chain of each run
#' holds about 128 bytes for each sequence and distinct column.
#'
#' @param alignment Aligned DNA or RNA: a `DNAbin`, as [read_alignment()] returns, a `phyDat`, or a
#'   character matrix with sequences in rows.
#' @param tree A starting tree of class `phylo`, whose tips are the sequences. By default each
#'   chain starts from a parsimony tree of its own, which is the better test of convergence.
#' @param pair_model `"coev"`, `"rna"` or `"none"`.
#' @param site_model `"gtr_gamma"`, GTR with four gamma rates, or `"jc"`, Jukes-Cantor.
#' @param fixed A list of what to hold still. `topology = TRUE` keeps the topology of `tree`, and
#'   `lengths = TRUE` its branch lengths too. A parameter is fixed by giving its value: `shape`,
#'   `rates` (AC, AG, AT, CG, CT, GT), `freqs` (A, C, G, T), `nu`, `pair_shape`, `r`, `d` and `s`
#'   (all three), `doublets`, `kappa` or `double`. With parts, `shape`, `rates` and `freqs` may be
#'   lists with a value for each.
#' @param priors The priors, from [coevrj_priors()].
#' @param runs The number of independent runs.
#' @param chains The number of chains in each run. All but one are heated, which helps a run to
#'   cross between distant groups of good trees. The default is 3 for a tree alone, and 1 with
#'   pairs, whose likelihood varies too much for heated chains to swap, or with a fixed topology.
#' @param until When to stop, from [coevrj_until()].
#' @param dir A folder to save the analysis in as it goes. The same call again carries on from
#'   there with the folder's seed, as does [coevrj_resume()]. A folder that holds other data or
#'   settings is refused.
#' @param threads The number of threads. They serve runs and chains, and then blocks of sites.
#'   Results do not depend on it.
#' @param pair_gamma Should rates vary across pairs, in four gamma categories? By default they do
#'   under `"rna"`, and as in the paper do not under `"coev"`.
#' @param warm_up The iterations spent on tuning, which give no draws. By default 200, or 40 if the
#'   goal of `until` is the pairs, and doubled up to four times while the likelihood still climbs. A
#'   longer warm-up also searches a large alignment more fully for pairs worth proposing.
#' @param max_draws The most draws that a run stores. Beyond it, every other draw is dropped.
#' @param partition The parts of the alignment: `"codon"` for codons that start at the first column,
#'   `"none"`, or a named list of columns. By default, the parts that the alignment's file names,
#'   and codon positions wherever the columns show them.
#' @return An object of class `coevrj`, for [coevrj_pairs()], [coevrj_trees()],
#'   [coevrj_consensus()], [posterior::as_draws_df()], [summary()][summary.coevrj()],
#'   [plot()][plot.coevrj()] and [coevrj_write()]. Its element `converged` is `TRUE` or `FALSE`,
#'   and `dropped` lists the sequences that were left out for having no data.
#' @references Meyer X, Dib L, Silvestro D, Salamin N (2019). Simultaneous Bayesian inference of
#'   phylogeny and molecular coevolution. *PNAS* 116, 5027-5036. \doi{10.1073/pnas.1813836116}
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(20, br = function(n) rexp(n, 10))
#' simulated <- coevrj_simulate(tree, n_sites = 100, n_pairs = 5)
#' fit <- coevrj(simulated)
#' fit
#' head(coevrj_pairs(fit))
#' attr(simulated, "pairs")
#' @export
coevrj <- function(alignment, tree = NULL, pair_model = c("coev", "rna", "none"),
                   site_model = c("gtr_gamma", "jc"), fixed = list(), priors = coevrj_priors(),
                   runs = 2, chains = NULL, until = coevrj_until(), dir = NULL,
                   threads = getOption("coevrs.threads", 2L), pair_gamma = NULL, warm_up = NULL,
                   max_draws = 2000, partition = NULL) {
  given <- check_alignment(alignment)
  filled <- has_data(given)
  bases <- given[filled, , drop = FALSE]
  counts <- count_bases(bases)
  parts <- resolve_partition(partition, alignment, bases)
  model <- coevrj_model(pair_model, site_model, pair_gamma, parts)
  check_class(priors, "coevrj_priors", "the result of coevrj_priors()")
  priors <- do.call("coevrj_priors", unclass(priors))
  n_variable <- sum(rowSums(counts > 0) >= 2L)
  check_coevrj_size(nrow(bases), if (model$pair_model == "none") 0L else n_variable)

  start <- tree_settings(tree, fixed, rownames(bases), rownames(given)[!filled])
  chains <- chains %||% if (model$pair_model == "none" && start$free_topology) 3L else 1L
  spec <- c(
    model, start, pair_priors(priors, model, nrow(bases)),
    parameter_settings(model, fixed, priors, counts),
    list(
      bases = bases, branch_rate = priors$branch_rate, power = if (priors$only) 0 else 1,
      chains = check_count(chains, max = 64L)
    )
  )
  known <- attr(alignment, "pairs")
  fit <- structure(class = "coevrj", list(
    version = coevrj_format,
    spec = spec,
    taxa = rownames(bases),
    dropped = new_frame(sequence = rownames(given)[!filled], reason = rep("no data", sum(!filled))),
    n_sites = ncol(bases),
    n_variable = n_variable,
    unknown = unknown_cells(bases, alignment_gaps(alignment)[filled, , drop = FALSE]),
    codon = parts$codon,
    structure = if (!is.null(known)) check_site_pairs(known, ncol(bases), "attr(, \"pairs\")"),
    variables = c(
      "log_lik", "tree_length", if (model$pair_model != "none") "n_pairs",
      unlist(lapply(spec$parameters, `[[`, "variables"))
    ),
    max_draws = check_count(max_draws, min = 200L),
    runs = replicate(check_count(runs, max = 256L), new_run(), simplify = FALSE)
  ))
  fit$until <- check_until(until, fit)
  fit$spec <- c(fit$spec, warm_up_settings(warm_up, fit$until))
  check_count(threads, max = max_threads)
  check_coevrj_memory(fit, environment())
  fit$spec$seed <- draw_seed()
  mention_partition(parts)
  if (is.null(dir)) {
    return(run_rounds(fit, threads))
  }
  run_in_folder(fit, dir, folder_input(fit, priors), fit$until, threads)
}

# Where the parameters start, which are `held` there, and the priors of the others.
parameter_settings <- function(model, fixed, priors, counts, call = caller_env()) {
  # The parts' rates move with the tree's length, so they cannot be held.
  holdable <- replace(model, "uses", list(setdiff(model$uses, "part_rate")))
  held <- check_values(fixed, holdable, also = c("topology", "lengths"), call = call)
  priors <- parameter_priors(priors)
  is_free <- names(priors) %in% setdiff(model$uses, names(held))
  priors[!is_free] <- list(list(family = "fixed", numbers = 0))
  start <- c(held, list(freqs = proportions(colSums(counts) + 1)))
  list(
    parameters = model_parameters(model, start), held = held[sort(names(held))], priors = priors
  )
}

warm_up_settings <- function(warm_up, until, call = caller_env()) {
  if (is.null(warm_up)) {
    shortest <- c(all = 200L, pairs = 40L)[[until$goal]]
    return(list(warm_up = shortest, longest_warm_up = 16 * shortest))
  }
  warm_up <- check_count(warm_up, min = 10L, max = 1e6L, call = call)
  list(warm_up = warm_up, longest_warm_up = warm_up)
}

check_coevrj_size <- function(n_taxa, n_pairable, call = caller_env()) {
  if (n_taxa > 10000L) {
    stop_coevrs("limit", "CoevRJ takes up to 10,000 sequences, not {big_number(n_taxa)}.", call)
  }
  if (n_pairable > 50000L) {
    stop_coevrs("limit", c(
      "CoevRJ looks for pairs among up to 50,000 variable sites, not {big_number(n_pairable)}.",
      i = "Analyse one region at a time, or use {.code pair_model = \"none\"}."
    ), call)
  }
}

check_until <- function(until, fit, call = caller_env()) {
  check_class(until, "coevrj_until", "the result of coevrj_until()", call = call)
  until <- do.call("coevrj_until", unclass(until))
  if (until$goal == "pairs" && fit$spec$pair_model == "none") {
    stop_coevrs("argument", "{.code goal = \"pairs\"} needs a {.arg pair_model}.", call)
  }
  needed <- ceiling(3 * until$ess / length(fit$runs))
  if (is.finite(needed) && needed > fit$max_draws) {
    stop_coevrs("argument", c(
      "An effective sample size of {big_number(until$ess)} needs more draws than the runs store.",
      i = "Start the analysis with {.code max_draws = {sprintf('%.0f', needed)}} or more."
    ), call)
  }
  until
}

tree_settings <- function(tree, fixed, taxa, dropped, call = caller_env()) {
  if (!is.list(fixed)) {
    stop_argument(fixed, "a list with a name for each element", "fixed", call)
  }
  lengths <- check_flag(fixed[["lengths"]] %||% FALSE, "fixed$lengths", call)
  topology <- check_flag(fixed[["topology"]] %||% lengths, "fixed$topology", call)
  if (lengths && !topology) {
    stop_coevrs("argument", "Branch lengths cannot be fixed while the topology moves.", call)
  }
  settings <- list(tree = list(), free_topology = !topology, free_lengths = !lengths)
  if (is.null(tree)) {
    if (topology) {
      stop_coevrs("argument", "To hold the tree still, give it as {.arg tree}.", call)
    }
    return(settings)
  }
  has_lengths <- lengths || is.list(tree) && !is.null(tree[["edge.length"]])
  tree <- check_tree(tree, has_lengths, call = call)
  if (any(dropped %in% tree$tip.label) && all(taxa %in% tree$tip.label)) {
    tree <- ape::drop.tip(tree, dropped)
  }
  tree <- match_sequences(tree, taxa, call)
  if (topology && !lengths && !ape::is.binary(ape::unroot(ape::collapse.singles(tree)))) {
    stop_coevrs("tree", c(
      "A fixed topology must be fully resolved, but {.arg tree} has polytomies.",
      i = "{.fn ape::multi2di} resolves them."
    ), call)
  }
  tree$edge.length <- tree$edge.length %||% rep(0.05, nrow(tree$edge))
  settings$tree <- tree_spec(tree)
  settings
}
