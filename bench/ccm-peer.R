# The CCM beside evolCCM, the authors' package. Sections: scan, fit, triangles.
source("validation/ccm-helpers.R")

# evolCCM's mean seconds for the `sets` of columns; `stated` where it is not installed.
evolccm_seconds <- function(data, sets, stated) {
  if (!requireNamespace("evolCCM", quietly = TRUE)) {
    message("evolCCM is not installed: using its time on the machine of docs/ccm-benchmarks.md.")
    return(stated)
  }
  present <- (data$profiles[data$tree$tip.label, ] > 0L) + 0
  mean(vapply(sets, function(set) seconds(evolCCM::EstimateCCM(present[, set], data$tree)), 0))
}

scan <- function() {
  data <- real_data("archaea", 200L)
  theirs <- evolccm_seconds(data, replicate(8L, sample.int(200L, 2L), FALSE), 1.2)
  report(evolccm_seconds_a_pair = theirs)
  per_pair <- function(n_genes, ...) {
    data$profiles <- data$profiles[, seq_len(n_genes)]
    seconds(scan_quietly(data, ...)) / choose(n_genes, 2L)
  }
  per_pair(10L)
  for (width in coevrs:::rs_widths()) {
    withr::local_options(coevrs.simd = width)
    n_genes <- c(avx512 = 200L, avx2 = 100L, neon = 100L, scalar = 40L)[[width]]
    first <- per_pair(n_genes, restarts = "never", threads = 1L)
    whole <- per_pair(n_genes, threads = 1L)
    report(
      width = width, first_pass_us = first * 1e6, ratio = round(theirs / first),
      default_us = whole * 1e6, ratio = round(theirs / whole),
      two_threads = whole / per_pair(n_genes, threads = 2L)
    )
  }
}

fit <- function() {
  compare <- function(name, data, sets, stated) {
    fit <- function(set) ccm_fit(data$profiles[, set], data$tree)
    ours <- mean(vapply(sets, function(set) stats::median(replicate(9L, seconds(fit(set)))), 0))
    theirs <- evolccm_seconds(data, sets, stated)
    report(
      table = name, genes = length(sets[[1L]]), ms = ours * 1e3, evolccm = theirs,
      ratio = round(theirs / ours)
    )
  }
  compare("archaea", real_data("archaea", 8L), split(1:8, 1:4), 1.2)
  compare("complex I", complex_i(), split(1:12, rep(1:6, each = 2L)), 0.25)
  compare("complex I", complex_i(), list(1:5), 13)
}

triangles <- function() {
  data <- complex_i()
  network <- ccm_network(scan_quietly(data), min_score = 0, neighbours = Inf)
  ours <- seconds(pruned <- ccm_prune(network, data$profiles, data$tree, threads = 1L))
  ours <- ours / attr(pruned, "cliques_fitted")
  cliques <- lapply(sample(igraph::cliques(network, 3L, 3L), 5L), names)
  theirs <- evolccm_seconds(data, cliques, 0.85)
  report(
    triangles = attr(pruned, "cliques_fitted"), us = ours * 1e6, evolccm = theirs,
    ratio = round(theirs / ours)
  )
}

run_sections(scan = scan, fit = fit, triangles = triangles)
