#' The likelihood of an alignment under CoevRJ's models
#'
#' Evaluates the likelihood that [coevrj()] samples from, at one tree, one set of pairs and one
#' value of each parameter.
#'
#' @inheritParams coevrj
#' @param tree A tree of class `phylo`, with branch lengths, whose tips are the sequences.
#' @param pairs A data frame of `site1`, `site2` and, under `"coev"`, `profile`, as
#'   [coevrj_pairs()] returns. No site may be in two pairs. By default every site evolves alone.
#' @param pair_model `"coev"` or `"rna"`.
#' @param ... The parameters, named as for `fixed` in [coevrj()]. The defaults are `shape = 1`,
#'   equal `rates` and `freqs`, `nu = 2`, \code{r = 1, d = 20, s = 1}, `doublets = c(8, 6, 2, 1)`,
#'   `kappa = 3` and `double = 1`. Rates vary across pairs if `pair_shape` is given. With a
#'   `partition`, `part_rate` multiplies the branch lengths for each part's single sites.
#' @param by_site Return a value for each column? The two sites of a pair get half of it each.
#' @return The log-likelihood.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(20, br = function(n) rexp(n, 10))
#' simulated <- coevrj_simulate(tree, n_sites = 100, n_pairs = 5, shape = 2, nu = 20)
#' coevrj_loglik(simulated, tree, shape = 2)
#' coevrj_loglik(simulated, tree, attr(simulated, "pairs"),
#'   shape = 2, r = 0.5, d = 100, s = 1, nu = 20
#' )
#' @export
coevrj_loglik <- function(alignment, tree, pairs = NULL, ..., pair_model = c("coev", "rna"),
                          site_model = c("gtr_gamma", "jc"), by_site = FALSE, partition = NULL) {
  bases <- check_alignment(alignment, min_sequences = 3L)
  tree <- match_sequences(check_tree(tree), rownames(bases))
  pair_model <- check_choice(pair_model, c("coev", "rna"))
  parts <- resolve_partition(partition, alignment, bases)
  model <- coevrj_model(pair_model, site_model, "pair_shape" %in% ...names(), parts)
  given <- check_values(list(...), model, arg = "...")
  model$parameters <- model_parameters(model, given)
  model$bases <- bases
  check_flag(by_site)
  numbers <- pair_numbers(pairs, ncol(bases), pair_model)
  found <- with_run(
    function(run) rs_rj_loglik(model, tree_spec(tree), as.vector(numbers), run),
    1L, "Computing"
  )
  found$sites[numbers[1:2, ]] <- rep(found$pairs / 2, each = 2L)
  if (by_site) found$sites else sum(found$sites)
}

# A matrix with both sites and the profile of a pair in each column.
pair_numbers <- function(pairs, n_sites, pair_model, call = caller_env()) {
  if (is.null(pairs)) {
    return(matrix(integer(), 3L))
  }
  sites <- check_site_pairs(pairs, n_sites, call = call)
  used <- unlist(sites)
  if (anyDuplicated(used)) {
    stop_coevrs("argument", c(
      "A site can be in only one pair.",
      x = "{.arg pairs} repeats {examples(unique(used[duplicated(used)]))}."
    ), call)
  }
  if (pair_model == "rna") {
    return(rbind(sites$site1, sites$site2, integer(nrow(sites))))
  }
  if (!all(c("site1", "site2", "profile") %in% colnames(pairs))) {
    stop_coevrs("argument", "{.arg pairs} needs the columns site1, site2 and profile.", call)
  }
  # A profile is read in the order in which its sites were given.
  rbind(as.integer(pairs$site1), as.integer(pairs$site2), profile_bits(pairs$profile, call))
}
