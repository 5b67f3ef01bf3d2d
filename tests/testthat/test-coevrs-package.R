own_classes <- c(
  "phylo", "DNAbin", "igraph", "ccm_fit", "ccm_scan", "coevrj", "coevrj_priors", "coevrj_until",
  "coevrs_labels", "coevrs_modules", "ccm_modules"
)
junk <- list(
  NULL, NA, -1, Inf, "50% {x}", character(), c(a = 1, a = 2), list(), list(list(1)), mean,
  matrix(0, 0L, 0L), matrix(list(), 2L, 2L), data.frame(), factor("a"), Sys.Date(), 1i
)

# Objects that claim the class of `valid`, and are none.
impostors <- function(valid) {
  if (inherits(valid, own_classes)) lapply(list(list(), list(1)), structure, class = class(valid))
}

# A small valid call of each export. It writes to the current folder.
valid_calls <- function() {
  data <- simulated_genes(3L, 12L, strength = 2)
  tree <- data$tree
  table <- data[c("profiles", "tree")]
  scan <- quietly(ccm_scan(data$profiles, tree, dir = "scan"))
  network <- list(network = ccm_network(scan, 0, 1))
  gene_modules <- quietly(ccm_modules(scan, data$profiles, tree))
  fit <- list(fit = do.call(ccm_fit, table))
  alignment <- coevrj_simulate(tree, 12L, 1L)
  until <- coevrj_until(ess = Inf, iterations = 20L)
  chain <- unconverged(coevrj(alignment, warm_up = 10L, until = until))
  sim <- local_simulate(6L, 60L, 1L, module_genes = 20L)
  labels <- sim["labels"]
  modules <- local_search(sim$labels)
  codons <- matrix(c("a", "c", "g"), 12L, 6L, TRUE, list(tree$tip.label, NULL))
  file <- function(name, ...) {
    writeLines(c(...), name)
    name
  }
  file("Base_asr.tre", "TREE 1 = ((a<0>_2:1,b<1>_5:1)<3>_2:1,c<2>_1:2)<4>_2;")
  file("Base_count.tab", "FamilyID\ta<0>\tb<1>\tc<2>\t<3>\t<4>", "x\t2\t5\t1\t2\t2")
  ratios <- file("mlc", "w ratios as labels for TreeView:", "((a #1, b #2) #3, c #1, d #1);")
  c(
    rlang::rep_named(c("ccm_fit", "ccm_scan", "ccm_branch_lengths", "ccm_plot_profiles",
                       "labels_from_profiles", "ccm_genomes"), list(table)),
    rlang::rep_named(c("ccm_cluster", "ccm_plot_network"), list(network)),
    rlang::rep_named(c("coevrj_pairs", "coevrj_dot_bracket", "coevrj_trees", "coevrj_consensus",
                       "coevrj_splits"), list(list(fit = chain))),
    rlang::rep_named(c("labels_rank", "labels_discretise", "labels_direction", "local_search",
                       "local_pairs"),
                     list(labels)),
    list(
      ccm_loglik = data, ccm_simulate = data[c("tree", "alpha", "beta")], ccm_history = fit,
      ccm_read_scan = list(dir = "scan"), ccm_bootstrap = c(fit, n = 2L),
      ccm_network = list(scan = scan), ccm_prune = c(network, table),
      ccm_suggest = c(network, list(annotation = list(term = "a"))),
      ccm_traits = c(table, list(traits = stats::setNames(1:12, tree$tip.label))),
      ccm_modules = c(list(x = scan), table),
      ccm_write = list(modules = gene_modules, prefix = "modules", overwrite = TRUE),
      write_report = list(x = gene_modules, file = "report.html"),
      ccm_plot_matrix = list(x = scan), ccm_command = list(args = "--help"),
      coevrj = list(alignment = alignment, tree = tree, warm_up = 10L, until = until,
                    priors = coevrj_priors()),
      coevrj_compare_trees = list(x = chain, y = chain), coevrj_priors = list(),
      coevrj_loglik = list(alignment = alignment, tree = tree), coevrj_until = list(),
      coevrj_resume = list(dir = chain, until = until),
      coevrj_simulate = list(tree = tree, n_sites = 10L),
      coevrj_write = list(fit = chain, prefix = "chain", overwrite = TRUE),
      as_labels = list(x = matrix(1:44, 22L), tree = tree),
      labels_mean = c(labels, list(groups = list(one = c("gene1", "gene2")))),
      labels_from_counts = list(counts = data$profiles, tree = tree),
      labels_from_codons = list(alignments = list(x = codons), tree = tree),
      labels_from_trees = list(gene_trees = c(tree, tree, tree), tree = tree),
      local_accuracy = list(found = modules, truth = sim$truth),
      local_overlap = list(x = modules, y = modules),
      local_clades = list(modules = modules, clades = list(some = sim$tree$tip.label[1:2])),
      local_measure = c(labels, list(genes = 1:5, edges = sim$truth$edges[[1L]])),
      local_simulate = list(n_tips = 6L, n_genes = 60L, n_modules = 1L, module_genes = 20L),
      enrich = list(sets = list(one = "a"), annotation = list(term = c("a", "b"))),
      gene_annotations = data["profiles"],
      "gene_annotations<-" = list(profiles = cbind(x = c(a = 1)), value = c(x = "kinase")),
      read_profiles = list(file = file("table", "gene,a,b", "x,1,0")),
      read_alignment = list(file = file("fasta", ">a", "AC")), read_cafe = list(dir = "."),
      read_obo = list(file = file("obo", "[Term]", "id: T:1", "name: x")),
      read_codeml = list(files = ratios), read_hyphy = list(files = ratios)
    )
  )
}

test_that("any one malformed argument of any export gets a result or a classed error", {
  withr::local_dir(withr::local_tempdir())
  withr::local_seed(1L)
  valid <- valid_calls()
  expect_setequal(c(names(valid), "tidy", "glance"), getNamespaceExports("coevrs"))
  # An error takes milliseconds to word, so only COEVRS_ALL_JUNK tries every value everywhere.
  n_values <- if (nzchar(Sys.getenv("COEVRS_ALL_JUNK"))) length(junk) else 2L
  for (name in names(valid)) {
    for (arg in setdiff(names(formals(name)), "...")) {
      values <- c(sample(junk, n_values), impostors(valid[[name]][[arg]]))
      # Without its limit, a sampler would run until it converged.
      if (arg == "until") values <- Filter(function(x) !is.null(x) && !is.list(x), values)
      errors <- lapply(values, function(value) {
        foreign_error(name, replace(valid[[name]], arg, list(value)))
      })
      expect_null(unlist(errors), label = paste(name, arg))
    }
  }
})
