# The parameters of a community in the order that Rust keeps them: `term`, and the places `i` and
# `h` of its genes.
ccm_terms <- function(n_genes) {
  genes <- seq_len(n_genes)
  earlier <- genes - 1L
  list(
    term = rep(c("rate", "bias", "interaction"), c(n_genes, n_genes, sum(earlier))),
    i = c(genes, genes, sequence(earlier)),
    h = c(rep(NA_integer_, 2L * n_genes), rep(genes, earlier))
  )
}

term_names <- function(terms, genes) {
  partner <- ifelse(is.na(terms$h), "", paste0(",", genes[terms$h]))
  paste0(terms$term, "[", genes[terms$i], partner, "]")
}

# `alpha`, and `beta` as a matrix or a vector of biases, both in the order of `genes`.
check_parameters <- function(alpha, beta, genes, call = caller_env()) {
  n <- length(genes)
  are_numbers <- function(x) is.numeric(x) && all(is.finite(x))
  if (!are_numbers(alpha) || length(alpha) != n) {
    stop_argument(alpha, paste(n, "finite log rates, one for each gene"), "alpha", call)
  }
  fits <- if (is.matrix(beta)) all(dim(beta) == n) else length(beta) == n
  if (!are_numbers(beta) || !fits) {
    stop_argument(beta, paste0("a ", n, " by ", n, " matrix of finite numbers"), "beta", call)
  }
  if (!is.null(names(alpha))) {
    alpha <- by_gene(alpha, genes, "alpha", call)
  }
  if (is.matrix(beta)) {
    beta <- check_interactions(beta, genes, call)
  } else if (!is.null(names(beta))) {
    beta <- by_gene(beta, genes, "beta", call)
  }
  list(alpha = as.double(alpha), beta = unname(beta) + 0)
}

check_interactions <- function(beta, genes, call) {
  if (any(abs(beta - t(beta)) > 1e-8)) {
    stop_coevrs("argument", "{.arg beta} must be symmetric: two genes have one interaction.", call)
  }
  names <- colnames(beta) %||% rownames(beta)
  places <- match_genes(genes, names %||% genes, "the names of beta", call)
  beta[places, places, drop = FALSE]
}

as_theta <- function(alpha, beta) {
  if (!is.matrix(beta)) {
    beta <- diag(beta, length(beta))
  }
  unname(c(alpha, diag(beta), beta[upper.tri(beta)]))
}

# The inverse of as_theta().
as_alpha_beta <- function(theta, genes) {
  n <- length(genes)
  beta <- matrix(0, n, n, dimnames = list(genes, genes))
  beta[upper.tri(beta)] <- theta[-seq_len(2L * n)]
  beta <- beta + t(beta)
  diag(beta) <- theta[n + seq_len(n)]
  list(alpha = structure(theta[seq_len(n)], names = genes), beta = beta)
}

check_community_size <- function(n_genes, limit, call = caller_env()) {
  if (n_genes > limit) {
    stop_coevrs("limit", c(
      "A community may have at most {limit} genes here, and {.arg profiles} has {n_genes}.",
      i = "The work doubles with each gene. For more, use {.fn ccm_scan} and {.fn ccm_prune}."
    ), call)
  }
}
