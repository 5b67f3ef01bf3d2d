#' Coevolving pairs of sites
#'
#' The pairs that a CoevRJ fit sampled, the most probable first.
#'
#' A pair is `significant` if its probability is above 0.95, as in the paper's own calls. That keeps
#' the false discovery rate below 5%, if the model is right; `q` gives the rate itself.
#'
#' @param fit A fit from [coevrj()].
#' @param min_probability Leave out the pairs that are less probable than this.
#' @param reference The name of a sequence, in whose own numbering to give the sites.
#' @return A data frame with the columns
#'   * `site1`, `site2`: columns of the alignment, the lesser first;
#'   * `position1`, `position2`, with a `reference`: the sites' places in it, or `NA` at its gaps;
#'   * `probability`: the share of draws that hold the pair;
#'   * `profile`: its commonest profile, such as `"AT,CG"`; `NA` under `"rna"`;
#'   * `bayes_factor`: the paper's, which is the pair's posterior odds over its odds if the sampled
#'     number of pairs were placed at random. Chance pairs reach the thousands. It is `Inf` if every
#'     draw holds the pair;
#'   * `significant`;
#'   * `in_structure`, if the alignment came with known pairs: whether the pair is one of them;
#'   * `q`: the expected share of false pairs, among those that are at least as probable;
#'   * `n_sequences`: how many sequences show both bases, without gap or ambiguity;
#'   * `std_error`: the Monte Carlo standard error of `probability`, or `NA` if draws are too few;
#'   * `part1`, `part2`, if the alignment has parts;
#'   * `codon_position1`, `codon_position2`, if it has codons: 1 to 3, on the forward strand.
#' @examples
#' set.seed(1)
#' simulated <- coevrj_simulate(ape::rtree(20, br = function(n) rexp(n, 10)), 100, n_pairs = 5)
#' fit <- coevrj(simulated, until = coevrj_until(ess = 50))
#' coevrj_pairs(fit, min_probability = 0.5)
#' coevrj_dot_bracket(fit)
#' @export
coevrj_pairs <- function(fit, min_probability = 0.01, reference = NULL) {
  fit <- check_fit(fit)
  min_probability <- check_number(min_probability, 0, 1)
  draws <- do.call(c, kept_draws(fit, "pairs"))
  pairs <- pair_table(draws, fit$n_sites, profiles = TRUE)
  prior <- sum(pairs$probability) / choose(fit$n_sites, 2)
  pairs <- pairs[order(-pairs$probability, pairs$key), ]
  pairs <- pairs[pairs$probability >= min_probability, ]
  pairs$bayes_factor <- pairs$probability / (1 - pairs$probability) / (prior / (1 - prior))
  pairs$bayes_factor[pairs$probability == prior] <- 1
  pairs$significant <- pairs$probability > significant_probability
  if (!is.null(fit$structure)) {
    pairs$in_structure <- pairs$key %in% pair_keys(fit$structure, fit$n_sites)
  }
  n_as_probable <- rank(-pairs$probability, ties.method = "max")
  # Jeffreys's estimate, since even a pair that every draw holds is not certain.
  absent <- ((1 - pairs$probability) * length(draws) + 0.5) / (length(draws) + 1)
  pairs$q <- cumsum(absent)[n_as_probable] / n_as_probable
  pairs$n_sequences <- sequences_showing(pairs, fit$spec$bases)
  errors <- pair_errors(fit)
  pairs$std_error <- errors$error[match(pairs$key, errors$key)]
  of_sites <- Filter(length, list(
    position = if (!is.null(reference)) {
      match(seq_len(fit$n_sites), reference_sequence(fit, reference, environment())$columns)
    },
    part = fit$spec[["part_names"]][fit$spec$part_of],
    codon_position = fit[["codon"]]
  ))
  for (name in names(of_sites)) {
    pairs[paste0(name, 1:2)] <- list(of_sites[[name]][pairs$site1], of_sites[[name]][pairs$site2])
  }
  first <- grep("^(site|position)", names(pairs), value = TRUE)
  new_table(as.list(pairs)[setdiff(union(first, names(pairs)), "key")])
}

significant_probability <- 0.95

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

# How many sequences show both bases of each pair.
sequences_showing <- function(pairs, bases) {
  shown <- matrix(as.integer(bases) %in% c(1L, 2L, 4L, 8L), nrow(bases))
  as.integer(colSums(shown[, pairs$site1, drop = FALSE] & shown[, pairs$site2, drop = FALSE]))
}
