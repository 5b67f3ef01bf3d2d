# Default networks of the real tables, from their files, with the time of each step.
# Sections: archaea, others. The program `mcl` must be on PATH.
source("validation/ccm-helpers.R")

agreement_with_mcl <- function(network) {
  files <- tempfile(c("links", "clusters"))
  links <- cbind(igraph::as_edgelist(network, names = FALSE), igraph::E(network)$weight)
  utils::write.table(links, files[[1L]], row.names = FALSE, col.names = FALSE)
  system2("mcl", c(files[[1L]], "--abc -I 1.5 -o", files[[2L]]), stderr = FALSE)
  clusters <- strsplit(readLines(files[[2L]]), "\t")
  theirs <- rep(seq_along(clusters), lengths(clusters))[order(as.integer(unlist(clusters)))]
  igraph::compare(theirs, igraph::V(ccm_cluster(network))$cluster, "adjusted.rand")
}

default_network <- function(name, n_genes = NULL, ...) {
  reading <- seconds(data <- real_data(name, n_genes))
  scanning <- seconds(scan <- scan_quietly(data, ...))
  linking <- seconds(network <- ccm_network(scan))
  pruning <- seconds(pruned <- ccm_prune(network, data$profiles, data$tree))
  clustering <- seconds(clustered <- ccm_cluster(pruned))
  sizes <- tabulate(igraph::V(clustered)$cluster)
  report(
    table = name, pairs = nrow(scan), failed = summary(scan)$n_failed,
    inflation = summary(scan)$inflation, genes = igraph::vcount(network),
    links = igraph::ecount(network), pruned = igraph::ecount(pruned),
    triangles = attr(pruned, "cliques_fitted"), clusters = length(sizes), largest = max(sizes),
    mcl = agreement_with_mcl(network), mcl_pruned = agreement_with_mcl(pruned)
  )
  report(
    reading = reading, scanning = scanning, linking = linking, pruning = pruning,
    clustering = clustering
  )
  list(data = data, scan = scan, network = network, clustered = clustered)
}

archaea <- function() {
  found <- default_network("archaea", prevalence = c(0.05, 0.95))
  genes <- attr(found$scan, "info")$genes
  enriching <- seconds(terms <- enrich(found$clustered, kegg_modules(), universe = genes))
  same <- same_module(genes)
  links <- igraph::as_edgelist(found$network)
  true <- same[links[links[, 1L] %in% rownames(same) & links[, 2L] %in% rownames(same), ]]
  report(
    annotated = nrow(same), links_in_a_module = sum(true), precision = mean(true),
    enriched_clusters = length(unique(terms$set[terms$p_adjusted < 0.05])), enriching = enriching,
    peak_gb = peak_gb()
  )
  if (nzchar(Sys.getenv("COEVRS_KEEP"))) saveRDS(found, Sys.getenv("COEVRS_KEEP"), compress = FALSE)
}

others <- function() {
  default_network("vtec")
  default_network("sepi")
  default_network("human", 2000L)
}

run_sections(archaea = archaea, others = others)
