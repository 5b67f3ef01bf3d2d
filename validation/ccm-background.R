# Does the default scan hold its level, and find what is known?
# Sections: nulls, pathways, power, fits.
source("validation/ccm-helpers.R")
source("validation/ccm-null-helpers.R")

tested <- function(profiles, tree, ...) {
  data <- list(profiles = profiles, tree = tree)
  suppressWarnings(scan_quietly(data, restarts = "never", ...), "coevrs_warning_genomes")
}

nulls <- function(n_scans = 100L) {
  trees <- null_trees()
  for (scenario in names(null_scenarios)) {
    for (tree in names(trees)) {
      counts <- rowSums(replicate(n_scans, {
        scan <- tested(null_scenarios[[scenario]](trees[[tree]]), trees[[tree]], max_p = 0.05)
        c(attr(scan, "info")$tested, nrow(scan), sum(scan$p < 0.001), any(scan$q < 0.05))
      }))
      report(
        scenario = scenario, tree = tree, percent_under_0.05 = 100 * counts[[2L]] / counts[[1L]],
        percent_under_0.001 = 100 * counts[[3L]] / counts[[1L]], scans_with_a_link = counts[[4L]]
      )
    }
  }
}

pathways <- function() {
  for (name in c("archaea", "micrococcales", "human")) {
    data <- known_pathways(name)
    scan <- tested(
      data$profiles, data$tree, query = data$genes, partners = data$genes, screen = FALSE
    )
    is_true <- data$same[cbind(scan$gene1, scan$gene2)]
    found <- is_true[scan$q < 0.05 & scan$strength > 0]
    report(
      table = name, genes = length(data$genes), chance = mean(is_true),
      by_strength = average_precision(scan$strength, is_true),
      by_score = average_precision(scan$score, is_true),
      percent_unrelated_under_0.001 = 100 * mean(scan$p[!is_true] < 0.001), found = sum(found),
      precision = mean(found)
    )
  }
}

# Forty pairs with an interaction of 0.5, among 140 independent genes.
power <- function() {
  trees <- null_trees()
  for (name in names(trees)) {
    tree <- trees[[name]]
    found <- rowMeans(replicate(15L, {
      pairs <- lapply(1:40, function(i) {
        rates <- stats::runif(2L, log(15), log(150)) - log(sum(tree$edge.length))
        beta <- 0.5 * (1 - diag(2L)) + diag(stats::rnorm(2L, 0, 0.4))
        ccm_simulate(tree, stats::setNames(rates, paste0(c("a", "b"), i)), beta)
      })
      profiles <- cbind(do.call(cbind, pairs), independent_genes(tree, 140L))
      scan <- tested(profiles, tree, query = paste0("a", 1:40), partners = paste0("b", 1:40))
      linked <- substring(scan$gene1, 2L) == substring(scan$gene2, 2L)
      is_found <- cbind(scan$p < 0.001, abs(scan$z) > stats::qnorm(0.9995))
      c(colSums(is_found[linked, ], TRUE) / 40, colMeans(is_found[!linked, ], TRUE))
    }))
    report(
      tree = name, background = found[[1L]], wald = found[[2L]], ratio = found[[1L]] / found[[2L]],
      false_background = found[[3L]], false_wald = found[[4L]]
    )
  }
}

# The p-values of ccm_fit() for two and for three independent slow genes, as ccm_prune() uses.
fits <- function() {
  trees <- null_trees()
  for (size in 2:3) {
    terms <- do.call(rbind, lapply(trees, function(tree) {
      profiles <- slow_genes(tree, 300L)
      profiles <- profiles[, pmin(colSums(profiles), colSums(!profiles)) >= 2L]
      do.call(rbind, replicate(c(3000L, 300L)[[size - 1L]], simplify = FALSE, {
        terms <- tidy(ccm_fit(profiles[, sample.int(ncol(profiles), size)], tree, threads = 1L))
        as.data.frame(terms)[terms$term == "interaction", c("statistic", "p.value")]
      }))
    }))
    wald <- 2 * stats::pnorm(-abs(terms$statistic))
    report(
      genes = size, tests = nrow(terms), under_0.05 = mean(terms$p.value < 0.05),
      under_0.001 = mean(terms$p.value < 0.001), least = min(terms$p.value),
      wald_under_0.001 = mean(wald < 0.001), wald_least = min(wald)
    )
  }
}

run_sections(nulls = nulls, pathways = pathways, power = power, fits = fits)
