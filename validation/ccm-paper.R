# The experiments of Liu and others (2023). Their Clostridia are not at hand, so simulations run on
# parts of the archaeal tree. Sections: table1, figure2, figure3, figure4, figure5, complex1.
source("validation/ccm-helpers.R")

simulate_community <- function(tree, beta, changes = 100) {
  ccm_simulate(tree, rep(log(changes / sum(tree$edge.length)), ncol(beta)), beta)
}

pair_of <- function(interaction) {
  matrix(c(0, interaction, interaction, 0), 2L)
}

# Pagel's two models, with root weights that sum to one as ours do.
pagel <- function(profiles, tree) {
  states <- lapply(1:2, function(j) stats::setNames(profiles[, j] > 0L, rownames(profiles)) + 0L)
  fit <- tryCatch(
    suppressWarnings(phytools::fitPagel(tree, states[[1L]], states[[2L]], method = "ace")),
    error = function(cause) list(P = NA, independent.logL = NA, dependent.logL = NA)
  )
  c(p = fit$P, independent = fit$independent.logL - log(4), dependent = fit$dependent.logL - log(4))
}

table1 <- function() {
  tree <- archaeal_subtree(659L)
  for (changes in c(80, 120, 200)) {
    fit <- ccm_fit(simulate_community(tree, pair_of(0.5), changes), tree)
    boot <- ccm_bootstrap(fit, 1000L)
    report(
      changes = toString(fit$genes$changes), terms = toString(boot$term),
      bootstrap_over_hessian = toString(round(boot$std.error / boot$hessian.se, 2L))
    )
  }
}

hypergeometric <- function(x, y) {
  -stats::phyper(sum(x & y) - 1, sum(x), sum(!x), sum(y), lower.tail = FALSE, log.p = TRUE)
}

# Cokus and others (2007): the matches' evidence, less that for their falling in few runs.
run_adjusted <- function(x, y) {
  matches <- sum(x & y)
  runs <- sum(rle(x & y)$values)
  as_few_runs <- stats::phyper(
    runs, length(x) - matches + 1, max(matches - 1, 0), matches, log.p = TRUE
  )
  starts <- c(TRUE, diff(x) != 0 | diff(y) != 0)
  c(ratio = hypergeometric(x, y) + as_few_runs, collapsed = hypergeometric(x[starts], y[starts]))
}

# Von Mering and others (2003): each clade with one pattern counts as one genome.
clade_adjusted <- function(x, y, tree) {
  pattern <- c(x + 2L * y, rep(NA, tree$Nnode))
  edges <- ape::reorder.phylo(tree, "postorder")$edge
  for (children in split(seq_len(nrow(edges)), factor(edges[, 1L], unique(edges[, 1L])))) {
    below <- unique(pattern[edges[children, 2L]])
    pattern[edges[children[[1L]], 1L]] <- if (length(below) == 1L) below else NA
  }
  kept <- stats::na.omit(pattern[edges[is.na(pattern[edges[, 1L]]), 2L]])
  joint <- prop.table(matrix(tabulate(kept + 1L, 4L), 2L))
  c(
    hypergeometric = hypergeometric(kept %% 2L == 1L, kept >= 2L),
    information = sum(joint * log(joint / outer(rowSums(joint), colSums(joint))), na.rm = TRUE)
  )
}

figure2 <- function(n = 100L) {
  tree <- ape::read.tree(text = ape::write.tree(archaeal_subtree(200L)))
  interactions <- c(rep(0, n), stats::runif(n, 0.2, 0.5))
  scores <- vapply(interactions, function(interaction) {
    repeat {
      profiles <- simulate_community(tree, pair_of(interaction), 60)
      if (all(abs(colMeans(profiles) - 0.5) < 0.45)) break
    }
    x <- profiles[, 1L] > 0L
    y <- profiles[, 2L] > 0L
    z <- tidy(ccm_fit(profiles, tree))$statistic[[5L]]
    c(
      ccm = z, ccm_two_sided = abs(z), pagel = -pagel(profiles, tree)[["p"]],
      jaccard = sum(x & y) / sum(x | y), runs = run_adjusted(x, y),
      clades = clade_adjusted(x, y, tree)
    )
  }, double(8L))
  scores <- scores[, !is.na(scores["pagel", ]), drop = FALSE] |>
    structure(linked = interactions[!is.na(scores["pagel", ])] > 0)
  linked <- attr(scores, "linked")
  auc <- apply(
    scores, 1L, function(score) (mean(rank(score)[linked]) - (sum(linked) + 1) / 2) / sum(!linked)
  )
  do.call(report, c(pairs = length(linked), as.list(auc)))
}

figure3 <- function() {
  fits <- replicate(100L, simplify = FALSE, {
    tree <- ape::rtree(100L)
    clades <- Filter(function(tips) length(tips) %in% 5:50, ape::prop.part(tree))
    clade <- 1:100 %in% clades[[sample.int(length(clades), 1L)]]
    lapply(list(darwin = clade, replicated = sample(clade)), function(gene) {
      tidy(ccm_fit(matrix(gene, 100L, 2L, dimnames = list(tree$tip.label, NULL)), tree))
    })
  })
  for (scenario in c("darwin", "replicated")) {
    terms <- do.call(rbind, lapply(fits, `[[`, scenario))
    links <- terms[terms$term == "interaction", ]
    report(
      scenario = scenario, flagged = mean(links$status == "single_origin"),
      mean_z = mean(links$statistic), mean_rate = mean(terms$estimate[terms$term == "rate"])
    )
  }
}

figure4 <- function(n = 100L) {
  tree <- archaeal_subtree(659L)
  community <- function(size, links, strength) {
    beta <- matrix(0, size, size)
    beta[rbind(links, links[, 2:1])] <- strength
    beta
  }
  triplet <- community(3L, cbind(1:2, 3L), c(0.5, 0.8))
  p <- replicate(5L * n, {
    profiles <- simulate_community(tree, triplet, 150)
    c(
      tidy(ccm_fit(profiles, tree))$p.value[[7L]],
      tidy(ccm_fit(profiles[, 1:2], tree))$p.value[[5L]]
    )
  })
  report(
    triplets = ncol(p), uniformity_p = stats::ks.test(p[1L, ], "punif")$p.value,
    under_0.05 = mean(p[1L, ] < 0.05), as_a_pair = mean(p[2L, ] < 0.05)
  )
  structures <- list(
    line = cbind(1:4, 2:5), star = cbind(3L, c(1:2, 4:5)),
    partial = cbind(c(1L, 1L, 2L, 3L, 3L, 4L), c(2L, 3L, 3L, 4L, 5L, 5L)),
    full = t(utils::combn(5L, 2L))
  )
  for (name in names(structures)) {
    beta <- community(5L, structures[[name]], 0.5)
    fit <- function() ccm_fit(simulate_community(tree, beta, 150), tree)$beta[upper.tri(beta)]
    means <- rowMeans(replicate(n / 2L, fit()))
    linked <- beta[upper.tri(beta)] > 0
    report(
      structure = name, links = toString(round(range(means[linked]), 2L)),
      largest_other = round(max(abs(means[!linked]), 0), 2L)
    )
  }
}

# Pagel's test takes minutes a pair on all 1,002 genomes, so both methods get 150 of them.
figure5 <- function() {
  data <- real_data("archaea", Inf)
  tree <- archaeal_subtree(150L)
  profiles <- data$profiles[tree$tip.label, ]
  profiles <- profiles[, sample(which(abs(colMeans(profiles > 0L) - 0.5) < 0.35), 20L)]
  fits <- apply(utils::combn(20L, 2L), 2L, function(pair) {
    fit <- ccm_fit(profiles[, pair], tree)
    c(ccm_p = tidy(fit)$p.value[[5L]], ccm = fit$log_lik, pagel(profiles[, pair], tree))
  })
  fits <- stats::na.omit(as.data.frame(t(fits)))
  significant <- vapply(fits[c("ccm_p", "p")], stats::p.adjust, fits$p, "BY") < 0.05
  report(
    pairs = nrow(fits), log_p_correlation = stats::cor(log(fits$ccm_p), log(fits$p)),
    same_verdict = mean(significant[, 1L] == significant[, 2L]), ccm_calls = sum(significant[, 1L]),
    pagel_calls = sum(significant[, 2L]),
    over_independent = stats::median(fits$ccm - fits$independent),
    over_dependent = stats::median(fits$ccm - fits$dependent),
    best_aic = mean(fits$ccm - 5 > pmax(fits$independent - 4, fits$dependent - 8))
  )
}

complex1 <- function() {
  data <- complex_i()
  for (centre in c("zero", "data")) {
    scan <- scan_quietly(data, centre = centre, background = FALSE)
    network <- ccm_network(scan[scan$p < 0.05, ], 0, max_q = 1, sign = "both", neighbours = Inf)
    pruned <- ccm_cluster(ccm_prune(network, data$profiles, data$tree))
    report(
      centre = centre, p_under_0.05 = sum(scan$p < 0.05), q_under_0.05 = sum(scan$q < 0.05),
      links = igraph::ecount(network), after_pruning = igraph::ecount(pruned),
      clusters = toString(tabulate(igraph::V(pruned)$cluster))
    )
  }
}

run_sections(
  table1 = table1, figure2 = figure2, figure3 = figure3, figure4 = figure4, figure5 = figure5,
  complex1 = complex1
)
