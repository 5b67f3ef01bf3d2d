# Times exported functions through R on a small input, a usual one and one ten times larger, with
# the memory that each adds. Each runs in a forked child, on Linux. Arguments choose functions.
source("validation/ccm-helpers.R")

written <- function(write) {
  file <- tempfile()
  write(file)
  file
}

recipes <- alist(
  tree = ape::rtree(300 * size),
  beta = kronecker(diag(20L), 0.45 - diag(0.45, 5L)),
  profiles = ccm_simulate(tree, rep(0, 100L), beta),
  fit = ccm_fit(profiles[, 1:3], tree),
  dir = tempfile(),
  scan = ccm_scan(profiles, tree, dir = dir),
  network = ccm_cluster(ccm_network(scan, 0.1, 1)),
  terms = split(colnames(profiles)[c(TRUE, FALSE)], rep(1:10, each = 5L)),
  table_file = written(function(file) utils::write.csv(profiles, file)),
  tree_file = written(function(file) ape::write.tree(tree, file)),
  taxa = ape::rtree(20L, br = function(n) stats::rexp(n, 10)),
  alignment = coevrj_simulate(taxa, 500 * size, 20 * size),
  fasta_file = written(function(file) ape::write.FASTA(alignment, file)),
  chain = suppressWarnings(coevrj(alignment, until = coevrj_until(seconds = 1))),
  planted = local_simulate(26L, 3000 * size, 2L, module_genes = 30 * size + 30),
  labels = planted$labels,
  modules = local_search(labels, planted$tree),
  families = matrix(stats::rpois(20 * 1000 * size, 3), 20L, dimnames = list(taxa$tip.label, NULL))
)

# Each input is made when a call first needs it. `size` is 0.1, 1 or 10.
inputs <- function(size) {
  env <- list2env(list(size = size), parent = globalenv())
  for (name in names(recipes)) {
    do.call(delayedAssign, list(name, recipes[[name]], env, env))
  }
  env
}

calls <- alist(
  read_profiles(table_file, tree), ccm_simulate(tree, rep(0, 100L), beta),
  ccm_loglik(profiles[, 1:3], tree, fit$alpha, fit$beta), ccm_fit(profiles[, 1:3], tree),
  ccm_bootstrap(fit, 100L), ccm_history(fit), ccm_scan(profiles, tree), summary(scan),
  ccm_read_scan(dir, scan$gene1[[1L]]), ccm_network(scan), ccm_prune(network, profiles, tree),
  ccm_cluster(network), ccm_suggest(network, terms), enrich(network, terms),
  ccm_branch_lengths(profiles, tree), print(ccm_plot_profiles(profiles, tree)),
  print(ccm_plot_matrix(scan)), print(ccm_plot_network(network)), print(plot(ccm_history(fit))),
  ccm_command(c("--intree", tree_file, "--intable", table_file)),
  read_alignment(fasta_file), coevrj_simulate(taxa, 500 * size, 20 * size), coevrj_pairs(chain),
  coevrj_trees(chain), coevrj_consensus(chain), coevrj_splits(chain), coevrj_dot_bracket(chain),
  coevrj_write(chain, tempfile()), print(plot(chain)),
  local_search(labels, planted$tree),
  local_clades(modules, list(some = planted$tree$tip.label[1:5])), print(plot(modules)),
  labels_rank(labels), labels_discretise(labels), labels_direction(labels),
  labels_from_counts(families, taxa), labels_from_profiles(profiles, tree)
)

measure <- function(call, env) {
  suppressMessages(mget(intersect(all.vars(call), ls(env)), env))
  child <- parallel::mcparallel({
    setwd(tempdir())
    grDevices::png(tempfile())
    writeLines("5", "/proc/self/clear_refs")
    before <- peak_gb()
    time <- seconds(utils::capture.output(invisible(suppressMessages(eval(call, env)))))
    sprintf("%8.3f s %5.0f MB", time, 1000 * (peak_gb() - before))
  })
  parallel::mccollect(child)[[1L]]
}

set.seed(1L)
for (package in c("ggplot2", "igraph", "data.table", "posterior")) loadNamespace(package)
sizes <- lapply(c(0.1, 1, 10), inputs)
for (call in calls) {
  name <- substr(deparse(call)[[1L]], 1L, 36L)
  if (grepl(paste(commandArgs(TRUE), collapse = "|"), name)) {
    cat(format(name, width = 37L), vapply(sizes, measure, "", call = call), "\n")
  }
}
