# The CCM beside its peers. Sections: scan, fit and triangles, beside evolCCM, the authors' package;
# corgias, which needs that program on PATH; and traits, which needs the package phylolm.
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
    seconds(scan_quietly(data, background = FALSE, ...)) / choose(n_genes, 2L)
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
  network <- ccm_network(scan_quietly(data, background = FALSE), min_score = 0, neighbours = Inf)
  ours <- seconds(pruned <- ccm_prune(network, data$profiles, data$tree, threads = 1L))
  ours <- ours / attr(pruned, "cliques_fitted")
  cliques <- lapply(sample(igraph::cliques(network, 3L, 3L), 5L), names)
  theirs <- evolccm_seconds(data, cliques, 0.85)
  report(
    triangles = attr(pruned, "cliques_fitted"), us = ours * 1e6, evolccm = theirs,
    ratio = round(theirs / ours)
  )
}

# CORGIAS is timed on 700 of the genes, and the fit of every pair on 250; both are scaled to all.
corgias <- function() {
  data <- real_data("archaea", Inf)
  n_pairs <- choose(ncol(data$profiles), 2L)
  some <- function(n) data$profiles[, sample.int(ncol(data$profiles), n)]
  withr::local_dir(withr::local_tempdir())
  utils::write.csv((some(700L) > 0L) + 0L, "table.csv")
  ape::write.tree(data$tree, "tree.nwk")
  run <- function(arguments) stopifnot(system2("corgias", arguments, FALSE) == 0L)
  theirs <- seconds({
    run("profiling -m cotr -og table.csv -t tree.nwk -o pairs.csv -c 1")
    run("stat -i pairs.csv -m cotr -o tests.csv -c 1")
  })
  theirs <- (theirs - 2 * seconds(run("--help"))) * n_pairs / choose(700L, 2L)
  for (width in setdiff(coevrs:::rs_widths(), "scalar")) {
    withr::local_options(coevrs.simd = width)
    ours <- seconds(scan <- scan_quietly(data))
    all <- seconds(ccm_scan(some(250L), data$tree, background = FALSE)) * n_pairs / choose(250L, 2L)
    report(
      width = width, seconds = ours, rows = nrow(scan), corgias_seconds = theirs,
      ratio_per_core = theirs / (2 * ours), fitting_all = all, ratio = all / ours
    )
  }
}

traits <- function() {
  tree <- ape::read.tree(profile_file("archaea1002_ko", "arc_ref.tre"))
  profiles <- independent_genes(tree, 10000L)
  traits <- cbind(
    matrix(stats::rnorm(50L * ape::Ntip(tree)), ncol = 50L), independent_genes(tree, 50L)
  )
  colnames(traits) <- 1:100
  ours <- seconds(found <- suppressMessages(ccm_traits(profiles, tree, traits)))
  ratio <- function(model) {
    fit <- function(k) phylolm::phylolm(traits[, 1L] ~ profiles[, k], phy = tree, model = model)
    fit(1L)
    seconds(suppressWarnings(lapply(1:20, fit))) / 20 / (2 * ours / nrow(found))
  }
  report(
    tests = nrow(found), seconds = ours, peak_gb = peak_gb(), ratio_per_core_bm = ratio("BM"),
    ratio_per_core_lambda = ratio("lambda")
  )
}

run_sections(scan = scan, fit = fit, triangles = triangles, corgias = corgias, traits = traits)
