# The simulated inputs of sweep.R. Each is made when a call first needs it; `size` is 0.1, 1 or 10.

written <- function(write) {
  file <- tempfile()
  write(file)
  file
}

lines_file <- function(lines) {
  written(function(file) writeLines(lines, file))
}

short_chain <- function(alignment, ...) {
  until <- coevrj_until(ess = Inf, iterations = 40L)
  suppressWarnings(coevrj(alignment, ..., chains = 1L, warm_up = 10L, until = until))
}

roary_table <- function(n_genes, n_genomes) {
  genomes <- paste0("isolate", seq_len(n_genomes))
  columns <- lapply(genomes, function(genome) {
    ifelse(stats::runif(n_genes) < 0.4, paste0(genome, "_", seq_len(n_genes)), "")
  })
  about <- list(Gene = paste0("group_", seq_len(n_genes)), "Non-unique Gene name" = "")
  data.frame(c(about, stats::setNames(columns, genomes)), check.names = FALSE)
}

# Groups of ten genes, each linked to four of its own group.
planted_network <- function(n_genes) {
  gene <- rep(seq_len(n_genes) - 1L, 2L)
  partner <- gene %/% 10L * 10L + (gene + rep(1:2, each = n_genes)) %% 10L
  links <- data.frame(paste0("gene", gene + 1L), paste0("gene", partner + 1L), weight = 1)
  igraph::graph_from_data_frame(links, directed = FALSE)
}

cafe_folder <- function(tree, n_families) {
  n_tips <- length(tree$tip.label)
  nodes <- sprintf("%s<%d>", c(tree$tip.label, rep("", tree$Nnode)), seq_len(2L * n_tips - 1L))
  tree$tip.label <- paste0(nodes[seq_len(n_tips)], "_1")
  tree$node.label <- paste0(nodes[-seq_len(n_tips)], "_1")
  counts <- matrix(stats::rpois(n_families * length(nodes), 3), n_families)
  colnames(counts) <- nodes
  dir.create(dir <- tempfile())
  writeLines(paste("TREE 1 =", ape::write.tree(tree)), file.path(dir, "Base_asr.tre"))
  counts <- data.frame(FamilyID = seq_len(n_families), counts, check.names = FALSE)
  utils::write.table(
    counts, file.path(dir, "Base_count.tab"), sep = "\t", quote = FALSE, row.names = FALSE
  )
  dir
}

codeml_file <- function(tree) {
  ratios <- gsub(":([0-9.]+)", " #\\1 ", ape::write.tree(tree))
  lines_file(c("w ratios as labels for TreeView:", ratios))
}

hyphy_file <- function(tree) {
  tree$node.label <- paste0("Node", seq_len(tree$Nnode))
  names <- c(tree$tip.label, tree$node.label[-1L])
  ratios <- lapply(tree$edge.length, function(x) list("Baseline MG94xREV omega ratio" = x))
  lines_file(jsonlite::toJSON(auto_unbox = TRUE, list(
    input = list(trees = list("0" = ape::write.tree(tree))),
    "branch attributes" = list("0" = stats::setNames(ratios, names))
  )))
}

# A gene whose every codon is free of stops.
coding_gene <- function(tree) {
  bases <- as.character(coevrj_simulate(tree, 600L))
  bases[, c(TRUE, FALSE, FALSE)] <- sub("t", "c", bases[, c(TRUE, FALSE, FALSE)])
  ape::as.DNAbin(bases)
}

with_new_lengths <- function(tree) {
  tree$edge.length <- tree$edge.length * stats::rlnorm(nrow(tree$edge), 0, 0.3)
  tree
}

recipes <- alist(
  # 100 genes in 300 genomes
  tree = ape::rtree(300 * size),
  beta = kronecker(diag(20L), 0.45 - diag(0.45, 5L)),
  profiles = ccm_simulate(tree, rep(0, 100L), beta),
  fit = ccm_fit(profiles[, 1:3], tree),
  traits = replicate(10L, ape::rTraitCont(tree)),
  history = ccm_history(fit),
  links = ccm_network(ccm_scan(profiles, tree), 0.1, 1),
  gene_modules = ccm_modules(links, profiles, tree),
  table_file = written(function(file) utils::write.csv(profiles, file)),
  tree_file = written(function(file) ape::write.tree(tree, file)),
  # 20,000 pairs in 40 genomes
  few = ape::rtree(40L),
  wide = ccm_simulate(few, rep(0, 200 * sqrt(size)), rep(0, 200 * sqrt(size))),
  dir = written(function(dir) ccm_scan(wide, few, dir = dir)),
  scan = ccm_read_scan(dir),
  # 3,000 genes, in 200 genomes or in a network
  roary_file = written(function(file) {
    utils::write.csv(roary_table(3000 * size, 200L), file, quote = FALSE, row.names = FALSE)
  }),
  counts = matrix(stats::rpois(6e5 * size, 0.5), 200L, dimnames = list(paste0("s", 1:200), NULL)),
  counts_file = written(function(file) utils::write.csv(counts, file)),
  list_file = lines_file(
    c("gene,genome", paste0("g", col(counts), ",s", row(counts))[counts > 0L])
  ),
  network = ccm_cluster(planted_network(3000 * size)),
  terms = split(paste0("gene", seq(1, 3000 * size, 2)), rep(seq_len(100 * size), each = 15L)),
  obo_file = lines_file(
    sprintf("[Term]\nid: T:%1$d\nname: %1$d\nis_a: T:%2$d", 1:(4000 * size), 1:(4000 * size) %/% 2L)
  ),
  # 20 sequences of 1,000 or 150 sites, and 100 of 100
  taxa = ape::rtree(20L, br = function(n) stats::rexp(n, 10)),
  alignment = coevrj_simulate(taxa, 1000 * size, 20 * size),
  fasta_file = written(function(file) ape::write.FASTA(alignment, file)),
  nexus_file = written(function(file) ape::write.nexus.data(alignment, file)),
  short = alignment[, seq_len(150 * size)],
  chain = short_chain(short),
  many = coevrj_simulate(ape::rtree(100 * size, br = function(n) stats::rexp(n, 10)), 100L),
  trees = short_chain(many, pair_model = "none"),
  # 3,000 genes on 50 branches; 1,000 families, 100 gene trees or 30 genes in 20 species
  planted = local_simulate(26L, 3000 * size, 2L, module_genes = 30 * size + 30),
  labels = planted$labels,
  modules = local_search(labels, planted$tree),
  families = matrix(stats::rpois(20 * 1000 * size, 3), 20L, dimnames = list(taxa$tip.label, NULL)),
  cafe_dir = cafe_folder(taxa, 1000 * size),
  gene_trees = do.call(c, replicate(100 * size, with_new_lengths(taxa), simplify = FALSE)),
  codeml_files = vapply(gene_trees, codeml_file, ""),
  hyphy_files = vapply(gene_trees, hyphy_file, ""),
  genes = replicate(30 * size, coding_gene(taxa), simplify = FALSE)
)

inputs <- function(size) {
  env <- list2env(list(size = size), parent = globalenv())
  for (name in names(recipes)) {
    do.call(delayedAssign, list(name, recipes[[name]], env, env))
  }
  env
}
