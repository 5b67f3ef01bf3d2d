# Do the tests of traits hold their level on real genes, and find a planted one? Sections: nulls,
# planted, size, peers, real. `peers` needs the package phylolm, and the program scoary on PATH.
# `real` takes Scoary's example from the folder SCOARY_EXAMPLE.
source("validation/ccm-helpers.R")
source("validation/ccm-traits-helpers.R")

tables <- c("archaea", "reuteri", "sepi")

tested <- function(data, traits, ...) {
  as.data.frame(suppressMessages(ccm_traits(data$profiles, data$tree, traits, ...)))
}

n_with_a_gene <- function(found) {
  length(unique(found$trait[which(found$q < 0.05)]))
}

nulls <- function() {
  for (name in tables) {
    data <- real_data(name)
    for (kind in names(null_traits)) {
      found <- tested(data, null_traits[[kind]](data$tree, 100L))
      report(
        table = name, traits = kind, percent_under_0.05 = 100 * mean(found$p < 0.05),
        traits_with_a_gene = n_with_a_gene(found)
      )
    }
  }
}

# The genes that have 20 changes or more.
active_genes <- function(data) {
  found <- tested(data, brownian_traits(data$tree, 1L))
  sort(found$gene[found$events >= 20L])
}

follow <- function(data, genes, kind) {
  as_traits(kind(1 * (data$profiles[data$tree$tip.label, genes] > 0L)), data$tree)
}

planted <- function() {
  for (name in tables) {
    data <- real_data(name)
    for (kind in names(planted_traits)) {
      genes <- sample(active_genes(data), 100L, TRUE)
      found <- tested(data, follow(data, genes, planted_traits[[kind]]))
      by_trait <- split(found[c("p", "q")], factor(found$trait, unique(found$trait)))
      places <- Map(match, genes, split(found$gene, factor(found$trait, unique(found$trait))))
      is_found <- function(rows, i) rows$q[[i]] < 0.05 && sum(rows$p < rows$p[[i]]) < 5L
      report(table = name, traits = kind, found = sum(mapply(is_found, by_trait, places)))
    }
  }
}

size <- function() {
  for (name in tables) {
    data <- real_data(name)
    size <- rowSums(data$profiles > 0L)[data$tree$tip.label]
    traits <- as_traits(size + stats::rnorm(100L * length(size), 0, stats::sd(size) / 2), data$tree)
    report(
      table = name, traits_with_a_gene = n_with_a_gene(tested(data, traits)),
      given_size = n_with_a_gene(tested(data, traits, covariates = size))
    )
  }
}

# Each method gives a matrix of p-values, of genes by traits.
by_coevrs <- function(data, traits) {
  found <- tested(data, traits)
  tapply(found$p, found[c("gene", "trait")], c)[colnames(data$profiles), colnames(traits)]
}

by_phylolm <- function(data, traits) {
  # It fails on branches of length zero.
  data$tree$edge.length <- data$tree$edge.length + mean(data$tree$edge.length) / 100
  test <- function(gene, trait) {
    # It is slow, and a planted trait is needed only with its own gene.
    if (trait <= ncol(data$profiles) && gene != trait) {
      return(NA)
    }
    frame <- data.frame(y = traits[, trait], x = data$profiles[rownames(traits), gene] > 0L)
    fit <- suppressWarnings(phylolm::phylolm(y ~ x, frame, data$tree, measurement_error = TRUE))
    summary(fit)$coefficients[2L, "p.value"]
  }
  outer(seq_len(ncol(data$profiles)), seq_len(ncol(traits)), Vectorize(test))
}

# Scoary's advice is to go by the worst of its pairwise comparisons.
by_scoary <- function(data, traits) {
  withr::local_dir(withr::local_tempdir())
  genes <- data.frame(Gene = colnames(data$profiles), name = "", Annotation = "")
  utils::write.csv(cbind(genes, t(data$profiles > 0L) + 0L), "genes.csv", row.names = FALSE)
  utils::write.csv(traits, "traits.csv")
  ape::write.tree(ape::multi2di(data$tree), "tree.nwk")
  system2("scoary", "-g genes.csv -t traits.csv -n tree.nwk -s 4 -p 0.05 --no-time", FALSE, FALSE)
  vapply(colnames(traits), FUN.VALUE = double(nrow(genes)), function(trait) {
    found <- utils::read.csv(paste0(trait, ".results.csv"))
    pmin(1, found$Worst_pairwise_comp_p[match(genes$Gene, found$Gene)], na.rm = TRUE)
  })
}

# Each method gets the threshold at which it calls one in 100 tests of traits that follow no gene.
peers <- function() {
  data <- real_data("reuteri")
  data$profiles <- data$profiles[, sample(active_genes(data), 40L)]
  colnames(data$profiles) <- paste0("gene", 1:40)
  kinds <- c(planted_traits, weaker_traits)
  for (kind in names(kinds)) {
    unrelated <- list(tree = data$tree, profiles = independent_genes(data$tree, 10L, c(3, 60)))
    traits <- as_traits(
      cbind(follow(data, 1:40, kinds[[kind]]), follow(unrelated, 1:10, kinds[[kind]])), data$tree
    )
    methods <- list(coevrs = by_coevrs, phylolm = by_phylolm, scoary = by_scoary)
    found <- lapply(methods[c(TRUE, TRUE, all(traits %in% 0:1))], function(method) {
      p <- method(data, traits)
      sum(diag(p) < stats::quantile(p[, 41:50], 0.01))
    })
    do.call(report, c(list(traits = kind, of = 40L), found))
  }
}

real <- function() {
  example <- function(name) file.path(Sys.getenv("SCOARY_EXAMPLE"), name)
  tree <- ape::read.tree(example("ExampleTree.nwk"))
  profiles <- read_profiles(example("Gene_presence_absence.csv"), tree)
  print(ccm_traits(profiles, tree, example("Tetracycline_resistance.csv")), 3L)
  data <- real_data("reuteri")
  print(ccm_traits(data$profiles, data$tree, profile_file("reuteri207_host", "host.tsv")))
  data <- real_data("archaea")
  genomes <- utils::read.delim(profile_file("archaea1002_ko", "genomes.tsv"), row.names = 1L)
  gc <- genomes[grep("gc", names(genomes), ignore.case = TRUE)]
  print(ccm_traits(data$profiles, data$tree, gc), 5L)
  print(ccm_traits(data$profiles, data$tree, gc, genomes[!names(genomes) %in% names(gc)]), 5L)
}

run_sections(nulls = nulls, planted = planted, size = size, peers = peers, real = real)
