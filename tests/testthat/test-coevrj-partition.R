coding <- read_alignment(case_file("codon-positions", "independent.fa"))

parts_of <- function(alignment, partition = NULL) {
  resolve_partition(partition, alignment, check_alignment(alignment))
}

test_that("codon positions do not pass for pairs, and true pairs among them are found", {
  n_pairs <- function(fit) coef(fit)[["n_pairs"]]
  gene <- coding[, 1:450]
  expect_message(fit <- short_coevrj(gene, runs = 1), "coding", class = "coevrs_message_partition")
  expect_lt(n_pairs(fit), 3)
  expect_gt(n_pairs(short_coevrj(gene, runs = 1, partition = "none")), 6)
  expect_equal(mean(coef(fit)[paste0("part_rate[codon", 1:3, "]")]), 1)

  tree <- ape::multi2di(coevrj_consensus(fit))
  planted <- withr::with_seed(1L, coevrj_simulate(tree, 12L, 6L))
  cells <- ape::as.character.DNAbin(gene)
  cells[, 1:12] <- ape::as.character.DNAbin(planted)[rownames(cells), ]
  fit <- short_coevrj(cells, runs = 1, partition = "codon")
  found <- coevrj_pairs(fit, 0.9)
  expect_gte(nrow(found), 5L)
  expect_true(all(pair_keys(found, 450L) %in% pair_keys(attr(planted, "pairs"), 450L)))
  expect_equal(found$codon_position1, (found$site1 - 1L) %% 3L + 1L)
  expect_identical(found$part2, paste0("codon", found$codon_position2))
  expect_equal(
    fresh_log_lik(fit, cells, 5L, partition = "codon"), scalar_draws(fit)[[5L, 1L, "log_lik"]]
  )
})

test_that("codons are found in any frame, in trimmed genes, and not in other alignments", {
  places <- rep_len(1:3, ncol(coding))
  for (cut in list(1L, 1:2, 538L, c(358L, 718L))) {
    expect_identical(parts_of(coding[, -cut])$codon, places[-cut])
  }
  cells <- ape::as.character.DNAbin(coding)
  stray <- cbind(cells[, 1:400], c("a", rep("-", 31L)), cells[, -(1:400)])
  expect_gt(mean(parts_of(stray)$codon[-401L] == places), 0.99)

  srp <- read_alignment(system.file("extdata", "srp-euk.sto.gz", package = "coevrs"))
  shuffled <- withr::with_seed(1L, coding[, sample(ncol(coding))])
  for (alignment in list(srp, shuffled, coevolved$alignment)) {
    expect_null(parts_of(alignment)$names)
  }
})

test_that("parts come from the file, or from the user", {
  sets <- list(gene = 1:600, third = seq(3L, 120L, 3L))
  named <- function(parts) parts$names[parts$of]
  overlapping <- parts_of(with_sites(coevolved$alignment, charsets = list(a = 1:60, b = 51:100)))
  expect_identical(named(overlapping), rep(c("a", "a+b", "b", "other"), c(50L, 10L, 40L, 20L)))
  nested <- list(all = 1:120, same = 1:120, start = 1:20)
  expect_identical(parts_of(with_sites(coevolved$alignment, NULL, nested))$names, c("all", "start"))
  with_rna <- with_sites(coding[, c(1:600, 3L * 201:300)], charsets = sets["gene"])
  expect_identical(parts_of(with_rna)$names, c(paste0("gene_codon", 1:3), "other"))
  expect_null(parts_of(with_rna, "none")$names)
  expect_identical(named(parts_of(coding[, 1:4], list(x = 2:3))), c("other", "x", "x", "other"))

  patchy <- with_sites(coding, charsets = list(hvr = c(10:14, 700:704)))
  expect_identical(parts_of(patchy)$names, c("hvr", paste0("other_codon", 1:3)))
  genes <- list(a = 1:537, b = 538:1077)
  expect_warning(mention_partition(parts_of(coding, genes)), class = "coevrs_warning_partition")
  expect_silent(mention_partition(parts_of(coding, split(1:1077, c("a", "b", "c")))))

  for (bad in list(sets, list(1:3), list(a = 0:2), list(a = 1e4), "genes", 3)) {
    expect_error(coevrj(coding, partition = bad), "partition", class = "coevrs_error_argument")
  }
})

test_that("a fixed value may differ between parts", {
  fixed <- list(shape = c(b = 2, a = 0.5), freqs = 1:4)
  fit <- short_coevrj(coevolved$alignment, fixed = fixed, partition = list(a = 1:60, b = 61:120))
  expect_equal(unname(coef(fit)[c("shape[a]", "shape[b]", "freq_T[b]")]), c(0.5, 2, 0.4))
})
