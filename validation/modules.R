# The figures of docs/modules.md. With COEVRS_KEEP set to a folder, the reports stay there, for
# validation/modules-report.mjs. COEVRS_ROARY is the folder `exampledata` of Debian's scoary.
source("validation/ccm-helpers.R")

folder <- Sys.getenv("COEVRS_KEEP", tempdir())

tables <- list(
  reuteri = function() profile_file("reuteri207_host", c("genes.tsv.gz", "tree.nwk")),
  archaea = function() profile_file("archaea1002_ko", c("ko.txt.gz", "arc_ref.tre")),
  roary = function() {
    roary <- Sys.getenv("COEVRS_ROARY", "/usr/lib/python3/dist-packages/scoary/exampledata")
    file.path(roary, c("Gene_presence_absence.csv", "ExampleTree.nwk"))
  }
)

# The README's three lines, and what holds of their result.
three_lines <- function(name) {
  files <- tables[[name]]()
  page <- file.path(folder, paste0(name, ".html"))
  started <- proc.time()
  tree <- ape::read.tree(files[[2L]])
  suppressMessages(report(
    table = name, reading = seconds(profiles <- read_profiles(files[[1L]], tree)),
    scan = seconds(scan <- ccm_scan(profiles, tree)),
    modules = seconds(modules <- ccm_modules(scan, profiles, tree)),
    report = seconds(write_report(modules, page)), mb = file.size(page) / 1e6,
    cpu = sum((proc.time() - started)[c(1:2, 4:5)])
  ))
  genes <- attr(scan, "info")$genes
  module <- with(tidy(modules, "genes"), module[match(genes, gene)])
  groups <- split(module, apply(profiles[, genes] > 0L, 2L, paste, collapse = ""))
  groups <- groups[lengths(groups) > 1L]
  report(
    genes = length(genes), modules = nrow(modules), linked = sum(modules$status == "linked"),
    largest = max(modules$n_genes), identical_groups = length(groups),
    split = sum(vapply(groups, function(x) anyNA(x) || any(x != x[[1L]]), NA))
  )
  if (name == "archaea") {
    terms <- enrich(modules, kegg_modules())
    report(enriched_modules = length(unique(terms$set[terms$p_adjusted < 0.05])))
  }
  changes(modules, profiles, ccm_history(modules, 1L)$tree)
}

# The changes that are reported for the genes of 100 links, beside those of each gene's fit alone;
# and those of modules, beside the fewest that could explain them.
changes <- function(modules, profiles, tree) {
  pairs <- tidy(modules, "pairs")
  pairs <- pairs[sample.int(nrow(pairs), min(nrow(pairs), 100L)), ]
  count <- function(genes, joint = FALSE) {
    fit <- suppressWarnings(suppressMessages(ccm_fit(profiles[, genes, drop = FALSE], tree)))
    sum(summary(ccm_history(fit, joint = joint))$gene == genes[[1L]])
  }
  ratio <- unlist(Map(function(a, b) count(c(a, b)) / count(a, TRUE), pairs$gene1, pairs$gene2))
  shares <- as.matrix(tidy(modules, "profiles")[-1L])
  states <- ifelse(is.na(shares), "?", ifelse(shares > 0.5, "1", "0"))
  rownames(states) <- tidy(modules, "profiles")$genome
  data <- phangorn::phyDat(states, "USER", levels = c("0", "1"))
  fewest <- phangorn::parsimony(tree, data, "sankoff", site = "site")[attr(data, "index")]
  excess <- (modules$gains + modules$losses) / fewest
  report(
    links_within_2 = mean(ratio >= 0.5 & ratio <= 2), over_parsimony = stats::median(excess),
    modules_within_2 = mean(excess <= 2), most = max(excess)
  )
}

# Twelve elements of 2 to 60 genes among 200 lone genes, with 2% of all calls flipped.
planted_once <- function(tree, changes) {
  sizes <- c(2L, 2L, 3L, 4L, 5L, 8L, 10L, 15L, 20L, 30L, 45L, 60L)
  element <- rep(seq_len(212L), c(sizes, rep(1L, 200L)))
  truth <- independent_genes(tree, 800L, changes)
  truth <- truth[, abs(colMeans(truth) - 0.5) <= 0.45][, element]
  profiles <- xor(truth, stats::runif(length(truth)) < 0.02) + 0L
  colnames(profiles) <- paste0("g", seq_along(element))
  scan <- suppressWarnings(suppressMessages(ccm_scan(profiles, tree, max_p = 0.05)))
  modules <- ccm_modules(scan, profiles, tree)
  found <- with(tidy(modules, "genes"), module[match(colnames(profiles), gene)])
  found[is.na(found)] <- nrow(modules) + seq_len(sum(is.na(found)))
  igraph::compare(found, element, "adjusted.rand")
}

planted <- function() {
  trees <- list(
    random = function() ape::rtree(200L), archaea = function() archaeal_subtree(300L),
    reuteri = function() ape::read.tree(tables$reuteri()[[2L]])
  )
  for (name in names(trees)) {
    for (changes in list(c(2, 12), c(8, 60))) {
      rand <- replicate(5L, planted_once(trees[[name]](), changes))
      report(tree = name, changes = toString(changes), mean = mean(rand), least = min(rand))
    }
  }
}

run_sections(
  reuteri = function() three_lines("reuteri"), archaea = function() three_lines("archaea"),
  roary = function() three_lines("roary"), planted = planted
)
