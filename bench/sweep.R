# Times every exported function through R on a small input, a usual one and one ten times larger,
# with the memory that each adds at its peak. Each runs in a forked child, on Linux. Arguments are
# patterns that choose calls. It fails if an export has no call here, or if a call fails.
source("validation/ccm-helpers.R")
source("bench/sweep-inputs.R")

calls <- alist(
  read_profiles(counts_file), read_profiles(roary_file), read_profiles(list_file),
  gene_annotations(profiles), `gene_annotations<-`(profiles, c(gene1 = "kinase")),
  ccm_simulate(tree, rep(0, 100L), beta), ccm_loglik(fit$profiles, tree, fit$alpha, fit$beta),
  ccm_fit(fit$profiles, tree), ccm_fit(profiles[, 1:8], tree),
  tidy(fit), glance(fit), ccm_bootstrap(fit, 100L), ccm_history(fit),
  ccm_scan(profiles, tree), ccm_scan(wide, few), summary(scan), ccm_read_scan(dir),
  ccm_genomes(profiles, tree), ccm_traits(profiles, tree, traits),
  ccm_network(scan), ccm_prune(links, profiles, tree), ccm_cluster(network),
  ccm_modules(links, profiles, tree), plot(gene_modules), ccm_write(gene_modules, tempfile()),
  write_report(gene_modules, tempfile()),
  ccm_suggest(network, terms), ccm_branch_lengths(profiles, tree),
  ccm_plot_profiles(profiles, tree), ccm_plot_matrix(scan), ccm_plot_network(network),
  plot(history), ccm_command(c("--intree", tree_file, "--intable", table_file)),
  read_obo(obo_file), enrich(network, terms),

  read_alignment(fasta_file), read_alignment(nexus_file),
  coevrj_simulate(taxa, 1000 * size, 20 * size), coevrj_loglik(alignment, taxa),
  coevrj_priors(), coevrj_until(),
  coevrj(short, chains = 1L, warm_up = 10L, until = coevrj_until(ess = Inf, iterations = 40L)),
  coevrj_resume(trees, coevrj_until(ess = Inf, iterations = 80L)), summary(chain),
  coevrj_pairs(chain), coevrj_dot_bracket(chain), plot(chain), coevrj_trees(trees),
  coevrj_consensus(trees), coevrj_splits(trees), coevrj_write(trees, tempfile()), plot(trees),
  coevrj_compare_trees(trees, trees), coevrj_trees(trees, outgroup = "t1"),
  coevrj_pairs(chain, reference = "t1"), coevrj_write(chain, tempfile()),
  write_report(chain, tempfile()), coevrj_loglik(alignment, taxa, partition = "codon"),

  local_simulate(26L, 3000 * size, 2L, module_genes = 60), local_search(labels),
  local_pairs(labels),
  tidy(modules),
  local_measure(labels, genes = planted$truth$genes[[1L]], edges = planted$truth$edges[[1L]]),
  local_clades(modules, list(some = planted$tree$tip.label[1:5])),
  local_accuracy(modules, planted$truth), local_overlap(modules, modules), plot(modules),
  as_labels(unclass(labels), planted$tree), labels_rank(labels), labels_discretise(labels),
  labels_direction(labels), labels_mean(labels, terms), labels_from_counts(families, taxa),
  labels_from_profiles(profiles, tree), labels_from_trees(gene_trees, taxa),
  labels_from_codons(genes, taxa), read_cafe(cafe_dir), read_codeml(codeml_files),
  read_hyphy(hyphy_files)
)

uncovered <- setdiff(getNamespaceExports("coevrs"), vapply(calls, function(x) format(x[[1L]]), ""))
if (length(uncovered) > 0L) {
  stop("These exports have no call in the sweep: ", toString(uncovered))
}

# A plot counts only once it is drawn.
perform <- function(call, env) {
  value <- suppressWarnings(suppressMessages(eval(call, env)))
  if (inherits(value, "ggplot")) print(value)
}

# The seconds and the megabytes of a call.
measure <- function(call, env) {
  suppressMessages(mget(intersect(all.vars(call), ls(env)), env))
  gc()
  child <- parallel::mcparallel({
    setwd(tempdir())
    grDevices::png(tempfile())
    writeLines("5", "/proc/self/clear_refs")
    before <- peak_gb()
    c(seconds(utils::capture.output(invisible(perform(call, env)))), 1000 * (peak_gb() - before))
  })
  found <- parallel::mccollect(child)[[1L]]
  if (!is.numeric(found)) stop(deparse1(call), " failed: ", found)
  found
}

set.seed(1L)
for (package in c("ggplot2", "igraph", "posterior")) loadNamespace(package)
# A first plot and message load what all later ones need. Cairo's fonts do not survive a fork.
grDevices::pdf(NULL)
perform(quote(ccm_plot_profiles(profiles[-1L, ], tree)), inputs(0.1))
invisible(grDevices::dev.off())

sizes <- lapply(c(0.1, 1, 10), inputs)
cat("| Call | Small | Usual | Ten times larger |\n| --- | --- | --- | --- |\n")
for (call in calls) {
  if (grepl(paste(commandArgs(TRUE), collapse = "|"), deparse1(call))) {
    found <- vapply(sizes, measure, double(2L), call = call)
    first <- intersect(all.vars(call), names(recipes))
    name <- paste0("`", format(call[[1L]]), "(", utils::head(first, 1L), ")`")
    cells <- sprintf("%.3f s, %.0f MB", found[1L, ], found[2L, ])
    cat("|", paste(c(name, cells), collapse = " | "), "|\n")
  }
}
