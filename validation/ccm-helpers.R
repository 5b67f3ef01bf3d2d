# What the CCM's validation and benchmark scripts share. They run from the package's root.
library(coevrs)
options(width = 120L, cli.progress_show_after = Inf)

profile_file <- function(...) {
  stopifnot("Set COEVRS_DATA to the folder of real data." = nzchar(Sys.getenv("COEVRS_DATA")))
  file.path(Sys.getenv("COEVRS_DATA"), "profiles", ...)
}

real_files <- list(
  archaea = c("archaea1002_ko", "ko.txt.gz", "arc_ref.tre"),
  human = c("clime139_human", "human_profile.txt.gz", "species_tree_138.nwk"),
  micrococcales = c("micrococcales111_cog", "cog.tsv.gz", "tree.nwk"),
  reuteri = c("reuteri207_host", "genes.tsv.gz", "tree.nwk"),
  vtec = c("arete40_vtec", "feature_profile.tsv", "rooted_vtec_phylogeny.tre"),
  sepi = c("sepi343_defense", "defense_systems_pivot.csv", "Sepi_megatree.nwk"),
  bacteria = c("bacteria26868_cazy", "cazy.txt.gz", "bac_ref.tre.gz")
)

# A real table and its tree. With `n_genes`, a random sample of the genes that a scan would test.
real_data <- function(name, n_genes = NULL) {
  files <- profile_file(real_files[[name]][[1L]], real_files[[name]][2:3])
  tree <- ape::read.tree(files[[2L]])
  profiles <- suppressMessages(read_profiles(files[[1L]], tree))
  if (!is.null(n_genes)) {
    rarer <- pmin(colSums(profiles > 0L), colSums(profiles == 0L))
    usable <- which(rarer >= if (name == "archaea") 0.05 * nrow(profiles) else 2L)
    profiles <- profiles[, usable[sort(sample.int(length(usable), min(n_genes, length(usable))))]]
  }
  list(profiles = profiles, tree = tree)
}

complex_i <- function() {
  data <- real_data("human")
  data$profiles <- data$profiles[, readLines(profile_file("clime139_human", "complex_I.txt"))]
  data
}

kegg_modules <- function() {
  rows <- strsplit(readLines(profile_file("archaea1002_ko", "KEGG_modules_to_KO.tsv")), "\t")
  stats::setNames(lapply(rows, function(row) paste0("ko:", row[-1L])), vapply(rows, `[[`, "", 1L))
}

# Whether two genes share a module, for those of `genes` that share one with another.
same_module <- function(genes, sets = kegg_modules()) {
  genes <- intersect(genes, unlist(sets))
  same <- tcrossprod(vapply(sets, `%in%`, logical(length(genes)), x = genes)) > 0
  dimnames(same) <- list(genes, genes)
  diag(same) <- FALSE
  same[rowSums(same) > 0, rowSums(same) > 0]
}

# `n` distinct genes that evolve independently, each with about 15 to 150 changes on `tree`.
independent_genes <- function(tree, n, changes = c(15, 150)) {
  rates <- stats::runif(n, log(changes[[1L]]), log(changes[[2L]])) - log(sum(tree$edge.length))
  ccm_simulate(tree, rates, stats::rnorm(n, 0, 0.4))
}

archaeal_subtree <- function(n_tips) {
  tree <- ape::read.tree(profile_file("archaea1002_ko", "arc_ref.tre"))
  ape::keep.tip(tree, sample(tree$tip.label, n_tips))
}

scan_quietly <- function(data, ...) {
  suppressMessages(ccm_scan(data$profiles, data$tree, ...))
}

seconds <- function(code) {
  started <- Sys.time()
  force(code)
  as.double(Sys.time() - started, units = "secs")
}

# The most memory that this process has held, on Linux.
peak_gb <- function() {
  as.double(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) * 1024 /
    1e9
}

report <- function(...) {
  values <- lapply(list(...), format, digits = 4L, big.mark = ",")
  cat(paste(names(values), values, sep = " = ", collapse = "; "), "\n")
}

# Runs the sections that the command line names, or all.
run_sections <- function(...) {
  sections <- list(...)
  for (name in if (length(commandArgs(TRUE)) > 0L) commandArgs(TRUE) else names(sections)) {
    cat("##", name, "\n")
    set.seed(2023L)
    sections[[name]]()
  }
}

# For each table with known pathways: the table, the annotated `genes`, and which share a pathway.
known_pathways <- function(name) {
  data <- real_data(name)
  sets <- switch(name,
    archaea = kegg_modules(),
    micrococcales = with(
      utils::read.delim(profile_file("micrococcales111_cog", "pathways.tsv")), split(cog, pathway)
    ),
    human = {
      complexes <- utils::read.delim(profile_file("clime139_human", "corum.tsv.gz"))
      Filter(function(genes) length(genes) <= 45L, strsplit(complexes$genes, ","))
    }
  )
  share <- colMeans(data$profiles > 0L)
  same <- same_module(colnames(data$profiles)[share >= 0.05 & share <= 0.95], sets)
  c(data, list(genes = rownames(same), same = same))
}

average_precision <- function(ranking, is_true) {
  found <- is_true[order(-ranking)]
  mean((cumsum(found) / seq_along(found))[found])
}
