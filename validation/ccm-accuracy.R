# Is the CCM's answer right? Sections: evolccm, agreement, optima.
source("validation/ccm-helpers.R")

against_evolccm <- function() {
  reference <- utils::read.delim(profile_file("evolccm-fits.tsv"))
  tables <- list(clime139_human = real_data("human"), archaea1002_ko = real_data("archaea"))
  gaps <- vapply(split(reference, reference$genes), function(rows) {
    data <- tables[[rows$set[[1L]]]]
    genes <- strsplit(rows$genes[[1L]], ";")[[1L]]
    terms <- tidy(ccm_fit(data$profiles[, genes], data$tree, centre = "zero"))
    c(max(abs(terms$estimate - rows$estimate)), max(abs(terms$std.error - rows$se)))
  }, double(2L))
  report(fits = ncol(gaps), estimate_gap = max(gaps[1L, ]), se_gap = max(gaps[2L, ]))
}

# `restarts = "always"` is ccm_fit()'s own procedure, as the package's tests check.
scan_against_fit <- function() {
  for (name in c("archaea", "human", "vtec", "sepi")) {
    data <- real_data(name, c(archaea = 300L, human = 500L, vtec = 584L, sepi = 84L)[[name]])
    scans <- lapply(c("auto", "always"), function(restarts) {
      scan <- scan_quietly(data, restarts = restarts)
      scan[order(scan$gene1, scan$gene2), ]
    })
    gap <- function(column) abs(scans[[1L]][[column]] - scans[[2L]][[column]])
    same <- pmax(gap("interaction"), gap("se")) < 1e-3
    strong <- pmax(abs(scans[[1L]]$z), abs(scans[[2L]]$z)) > 3
    report(
      table = name, pairs = length(same), strong = sum(strong), strong_agree = mean(same[strong]),
      rest_agree = mean(same[!strong]), converged = mean(scans[[1L]]$status != "not_converged")
    )
  }
}

against_random_starts <- function(n_pairs = 2000L, n_starts = 30L) {
  for (name in c("archaea", "human", "vtec", "sepi")) {
    data <- real_data(name, 500L)
    rust <- coevrs:::ccm_data(data$profiles, data$tree)$rust
    sets <- replicate(n_pairs, sample.int(ncol(data$profiles), 2L))
    fit <- function(...) coevrs:::fit_sets(rust, sets, colnames(data$profiles), integer(), 2L, ...)
    ours <- fit()
    rates <- matrix(log((ours$genes$changes[sets] + 0.5) / sum(data$tree$edge.length)), 2L)
    random <- replicate(n_starts, fit(c(rbind(
      rates + stats::rnorm(2L * n_pairs, 0.5, 1.5), matrix(stats::rnorm(3L * n_pairs, 0, 1.2), 3L)
    )))$objective)
    report(
      table = name, pairs = n_pairs, beaten = mean(apply(random, 1L, min) < ours$objective - 0.01)
    )
  }
}

run_sections(
  evolccm = against_evolccm, agreement = scan_against_fit, optima = against_random_starts
)
