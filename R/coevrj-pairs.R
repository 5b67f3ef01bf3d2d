#' Coevolving pairs of sites
#'
#' The pairs that a CoevRJ fit sampled, the most probable first.
#'
#' The Bayes factor is the paper's: a pair's posterior odds over its odds if the sampled number of
#' pairs were placed at random. A pair is `significant` if twice its logarithm exceeds 10. That is a
#' low bar, since any one pair is very unlikely beforehand: a significant pair may well be false.
#' To call pairs, use `probability`; the paper takes those above 0.95.
#'
#' @param fit A fit from [coevrj()].
#' @param min_probability Leave out the pairs that are less probable than this.
#' @return A data frame with the columns
#'   * `site1`, `site2`: columns of the alignment, the lesser first;
#'   * `probability`: the share of draws that hold the pair;
#'   * `profile`: its commonest profile, such as `"AT,CG"`; `NA` under `"rna"`;
#'   * `bayes_factor`: `Inf` if every draw holds the pair;
#'   * `significant`;
#'   * `in_structure`, if the alignment came with known pairs: whether the pair is one of them.
#' @examples
#' set.seed(1)
#' simulated <- coevrj_simulate(ape::rtree(20, br = function(n) rexp(n, 10)), 100, n_pairs = 5)
#' fit <- coevrj(simulated)
#' coevrj_pairs(fit, min_probability = 0.5)
#' coevrj_dot_bracket(fit)
#' @export
coevrj_pairs <- function(fit, min_probability = 0.01) {
  check_fit(fit)
  min_probability <- check_number(min_probability, 0, 1)
  pairs <- pair_table(do.call(c, kept_draws(fit, "pairs")), fit$n_sites, profiles = TRUE)
  prior <- sum(pairs$probability) / choose(fit$n_sites, 2)
  pairs$bayes_factor <- pairs$probability / (1 - pairs$probability) / (prior / (1 - prior))
  pairs$bayes_factor[pairs$probability == prior] <- 1
  pairs$significant <- 2 * log(pairs$bayes_factor) > 10
  if (!is.null(fit$structure)) {
    pairs$in_structure <- pairs$key %in% pair_keys(fit$structure, fit$n_sites)
  }
  pairs <- pairs[order(-pairs$probability, pairs$key), names(pairs) != "key"]
  pairs <- pairs[pairs$probability >= min_probability, ]
  rownames(pairs) <- NULL
  pairs
}

pair_keys <- function(pairs, n_sites) {
  (pairs$site1 - 1) * n_sites + pairs$site2
}

# Rust lists both sites and the profile of each pair in turn.
pair_columns <- function(numbers) {
  numbers <- matrix(as.integer(numbers), 3L)
  data.frame(site1 = numbers[1L, ], site2 = numbers[2L, ], profile = numbers[3L, ])
}

# How often each pair occurs in a list of draws.
pair_table <- function(draws, n_sites, profiles = FALSE) {
  seen <- pair_columns(unlist(draws))
  keys <- pair_keys(seen, n_sites)
  first <- which(!duplicated(keys))
  pair <- match(keys, keys[first])
  table <- data.frame(
    key = keys[first], site1 = seen$site1[first], site2 = seen$site2[first],
    probability = tabulate(pair, length(first)) / length(draws)
  )
  if (profiles) {
    both <- pair * 65536 + seen$profile
    counts <- tabulate(match(both, both), length(both))
    ranked <- which(counts > 0L)
    ranked <- ranked[order(-counts[ranked])]
    table$profile <- profile_names(seen$profile[ranked[match(seq_along(first), pair[ranked])]])
  }
  table
}

#' @rdname coevrj_pairs
#' @param threshold Show the pairs whose probability is above this. It is at least 0.5, so that no
#'   site has two partners.
#' @return `coevrj_dot_bracket()` returns one string with a character for each column. Pairs that
#'   cross others take `[]`, `{}`, `<>` and then the letters `Aa` to `Zz`, as in Stockholm files.
#' @export
coevrj_dot_bracket <- function(fit, threshold = 0.95) {
  threshold <- check_number(threshold, 0.5, 1)
  pairs <- coevrj_pairs(fit, threshold)
  pairs <- pairs[pairs$probability > threshold, ]
  crosses <- outer(pairs$site1, pairs$site1, "<") & outer(pairs$site2, pairs$site1, ">") &
    outer(pairs$site2, pairs$site2, "<")
  crosses <- crosses | t(crosses)
  kind <- integer(nrow(pairs))
  for (pair in order(rowSums(crosses))) {
    kind[[pair]] <- setdiff(seq_len(nrow(pairs)), kind[crosses[, pair]])[[1L]]
  }
  shown <- kind <= length(opening_brackets)
  if (!all(shown)) {
    warn_coevrs("brackets", "{sum(!shown)} pair{?s} cross{?es/} too many others to be written in
                             brackets, and {?is/are} left out.")
  }
  symbols <- rep(".", fit$n_sites)
  symbols[pairs$site1[shown]] <- opening_brackets[kind[shown]]
  symbols[pairs$site2[shown]] <- closing_brackets[kind[shown]]
  paste(symbols, collapse = "")
}
