#' Priors of CoevRJ
#'
#' The defaults are those of Meyer and others (2019), apart from the ones marked as ours. The paper
#' does not give its normal priors, and has neither the RNA model nor rates across pairs. Its priors
#' on the profiles and the number of Coev pairs are one argument away: `profiles = "observed"`.
#'
#' @section Profiles:
#' Under `"coev"`, a pair can have only a profile that its sites show. There are two priors:
#' * `"observed"` is the paper's: the profiles that a pair shows are equally likely, and so are the
#'   matchings with one number of pairs. That uses the data twice, and multiplies the odds of a pair
#'   by up to 192. Chance pairs then support each other: with 15 sequences, most variable sites pair
#'   up even if none coevolve.
#' * `"shared"` is ours: all pairs draw their profiles from one distribution over the 192, which is
#'   learnt with them. Chance pairs stay rare. The price is that fewer true pairs are called when
#'   sequences and pairs are few, and that an unusual profile needs more evidence than a common one.
#'
#' `"auto"` takes the shared prior.
#'
#' @section Stacking:
#' Base pairs come in helices. With `stacking`, a pair that lies directly inside or around another
#' needs less evidence than a lone one. How much less is learnt from the pairs that are found, and
#' the prior on their number stays the same.
#'
#' @param branch_rate The rate of the exponential prior on each branch length.
#' @param shape_rate The rate of the exponential prior on the gamma shape of single sites.
#' @param rates,freqs The Dirichlet weights of the GTR rates (AC, AG, AT, CG, CT, GT) and of the
#'   base frequencies (A, C, G, T). One number stands for all.
#' @param pair_rate The number of pairs is Poisson, and its mean is exponential with this rate. So
#'   each further pair is `1 + pair_rate` times less likely, before the ineligible are ruled out.
#'   The default is the paper's 10, or our 0.1 with shared profiles.
#' @param nu The shape and scale of the gamma prior on `nu`, the rate of a pair relative to a site.
#' @param psi1,psi2 The mean and standard deviation of the normal priors on `log(r / s)` and
#'   `log(d / s)` under `"coev"`. Ours: they put about 80% of a pair's time inside its profile.
#' @param pair_shape_rate The rate of the exponential prior on the gamma shape of pairs. Ours.
#' @param doublets The Dirichlet weights of the shares of G-C, A-U, G-U and mismatched states under
#'   `"rna"`. Ours.
#' @param kappa,double The mean and standard deviation of the normal priors on the logarithms of the
#'   transition bias and of the relative rate of double substitutions under `"rna"`. Ours.
#' @param only Ignore the likelihood, and sample from the prior alone? The alignment still decides
#'   which pairs and profiles are eligible. With shared profiles, that rules out most pairs.
#' @param profiles The prior on profiles: `"auto"`, `"observed"` or `"shared"`.
#' @param stacking Favour pairs that stack into helices? By default, only under `"rna"`. Ours.
#' @param min_sequences How many sequences must show both bases of a pair. Columns with fewer bases
#'   cannot pair, and do not break a helix. The default is a tenth of the sequences, but at least
#'   10, or half of fewer than 20. Ours: 0 is the paper's.
#' @param min_overlap Of the sequences that have a base at either site of a pair, the share that
#'   must have both, since a pair is gained and lost as a whole. Gaps beyond the ends of a
#'   sequence do not count, nor do 100 or more in a row, which are taken for a missing gene. The
#'   default is 0.75. Ours: 0 is the paper's.
#' @return A list of class `coevrj_priors`, for [coevrj()].
#' @examples
#' coevrj_priors(pair_rate = 1, nu = c(2, 10))
#' @export
coevrj_priors <- function(branch_rate = 10, shape_rate = 0.005, rates = 1, freqs = 1,
                          pair_rate = NULL, nu = c(2, 2), psi1 = c(0, 1.5), psi2 = c(3, 1.5),
                          pair_shape_rate = 0.2, doublets = c(8, 6, 2, 1), kappa = c(1, 1),
                          double = c(0, 1.5), only = FALSE,
                          profiles = c("auto", "observed", "shared"), stacking = NULL,
                          min_sequences = NULL, min_overlap = NULL) {
  priors <- list(
    branch_rate = check_number(branch_rate, 1e-3, 1e6),
    shape_rate = check_number(shape_rate, 1e-6, 1e3),
    rates = check_positive(in_variable_order(rates, "rates"), 6L, TRUE, "rates"),
    freqs = check_positive(in_variable_order(freqs, "freqs"), 4L, TRUE, "freqs"),
    pair_rate = if (!is.null(pair_rate)) check_number(pair_rate, 0),
    nu = check_positive(nu, 2L),
    psi1 = check_normal(psi1),
    psi2 = check_normal(psi2),
    pair_shape_rate = check_number(pair_shape_rate, 1e-6, 1e3),
    doublets = check_positive(in_variable_order(doublets, "doublets"), 4L, TRUE, "doublets"),
    kappa = check_normal(kappa),
    double = check_normal(double),
    only = check_flag(only),
    profiles = check_choice(profiles, c("auto", "observed", "shared")),
    stacking = if (!is.null(stacking)) check_flag(stacking),
    min_sequences = if (!is.null(min_sequences)) check_count(min_sequences, 0L),
    min_overlap = if (!is.null(min_overlap)) check_number(min_overlap, 0, 1)
  )
  structure(priors, class = "coevrj_priors")
}

#' @export
print.coevrj_priors <- function(x, ...) {
  print_settings(x, "CoevRJ priors")
}

print_settings <- function(x, title) {
  values <- vapply(x, function(value) toString(value %||% "auto"), "")
  cat(title, paste0("  ", format(names(x)), "  ", values), sep = "\n")
  invisible(x)
}

check_positive <- function(x, n, recycle = FALSE, arg = caller_arg(x), call = caller_env()) {
  sizes <- c(n, if (recycle) 1L)
  if (!is.numeric(x) || !length(x) %in% sizes || !isTRUE(all(x >= 1e-6 & x <= 1e6))) {
    what <- if (n == 1L) "a number" else paste(n, "numbers")
    stop_argument(x, paste(what, "between 1e-6 and 1e6"), arg, call)
  }
  rep_len(as.double(x), n)
}

check_normal <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) || length(x) != 2L || !isTRUE(all(x >= c(-10, 1e-3) & x <= 10))) {
    stop_argument(x, "a mean within -10 and 10, and a standard deviation of 0.001 to 10", arg, call)
  }
  as.double(x)
}

# The prior on which sites pair, and on their profiles, for `n` sequences.
pair_priors <- function(priors, model, n, call = caller_env()) {
  check_count(priors$min_sequences %||% 0L, 0L, n, arg = "min_sequences", call = call)
  shared <- model$pair_model == "coev" && priors$profiles != "observed"
  list(
    pair_rate = priors$pair_rate %||% if (shared) 0.1 else 10,
    profiles = if (shared) "shared" else "observed",
    stacking = priors$stacking %||% (model$pair_model == "rna"),
    min_sequences = priors$min_sequences %||% as.integer(ceiling(max(n / 10, min(10, n / 2)))),
    min_overlap = priors$min_overlap %||% 0.75
  )
}

# The prior of each parameter, as Rust takes it.
parameter_priors <- function(priors) {
  prior <- function(family, ...) list(family = family, numbers = c(...))
  list(
    shape = prior("gamma", 1, priors$shape_rate),
    rates = prior("dirichlet", priors$rates),
    freqs = prior("dirichlet", priors$freqs),
    nu = prior("gamma", priors$nu[[1L]], 1 / priors$nu[[2L]]),
    pair_shape = prior("gamma", 1, priors$pair_shape_rate),
    rds = prior("normal", priors$psi1, priors$psi2),
    doublets = prior("dirichlet", priors$doublets),
    kappa = prior("normal", priors$kappa),
    double = prior("normal", priors$double)
  )
}
