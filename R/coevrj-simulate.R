#' Simulate an alignment with coevolving sites
#'
#' Single sites evolve under GTR+Gamma, and pairs under one of the models of [coevrj()], from the
#' stationary distribution at the root. Pairs take random columns and, under `"coev"`, a random
#' profile of two dinucleotides. The defaults are the strongly coevolving pairs of the paper.
#'
#' @param tree A tree of class `phylo`, with branch lengths.
#' @param n_sites The number of columns.
#' @param n_pairs How many pairs they hold.
#' @param r,d,s The rates of the Coev model: outside the profile, into it, and out of it.
#' @param nu How many substitutions a pair has for each one at a single site. Under `"coev"`, the
#'   default takes `r`, `d` and `s` as they stand on branches of twice the length, as the original
#'   Coev model did; that is 22.8 at their defaults. Under `"rna"` it is 2.
#' @param shape The gamma shape of the rates of single sites. `Inf` gives all sites one rate.
#' @param pair_model `"coev"` or `"rna"`.
#' @param ... Other parameters, named as for `fixed` in [coevrj()]: `rates` and `freqs`, equal by
#'   default; `pair_shape`, which makes rates vary across pairs; `doublets`, `kappa` and `double`.
#' @return A `DNAbin` matrix. `attr(, "pairs")` is a data frame of `site1`, `site2` and `profile`.
#' @examples
#' set.seed(1)
#' simulated <- coevrj_simulate(ape::rtree(10), n_sites = 50, n_pairs = 3)
#' attr(simulated, "pairs")
#' @export
coevrj_simulate <- function(tree, n_sites, n_pairs = 0, r = 0.5, d = 100, s = 1, nu = NULL,
                            shape = 2, pair_model = c("coev", "rna"), ...) {
  tree <- check_tree(tree)
  n_sites <- check_count(n_sites, max = 5e8 %/% nrow(tree$edge))
  n_pairs <- check_count(n_pairs, 0L, n_sites %/% 2L)
  pair_model <- check_choice(pair_model, c("coev", "rna"))
  model <- coevrj_model(pair_model, "gtr_gamma", "pair_shape" %in% ...names())
  given <- c(
    list(shape = if (identical(shape, Inf)) 1e6 else shape, nu = nu %||% 2, ...),
    if (pair_model == "coev") list(r = r, d = d, s = s)
  )
  given <- check_values(given, model, arg = "...")
  if (pair_model == "coev" && is.null(nu)) {
    # Of the 96 possible changes, 12 leave a profile of two, 12 enter it and 72 stay outside.
    given$nu <- 2 * (24 * d * s + 72 * r * s) / (2 * d + 14 * s)
  }
  model$parameters <- model_parameters(model, given)
  sizes <- c(n_sites, n_pairs)
  simulated <- with_run(
    function(run) rs_rj_simulate(model, tree_spec(tree), sizes, draw_seed(), run), 1L, "Simulating"
  )
  bytes <- as.raw(dnabin_codes[1:4])[as.integer(simulated$bases) + 1L]
  pairs <- pair_columns(simulated$pairs)
  pairs$profile <- profile_names(pairs$profile)
  with_sites(matrix(bytes, ncol = n_sites, dimnames = list(tree$tip.label, NULL)), pairs)
}
