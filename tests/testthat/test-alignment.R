test_that("every kind of alignment gives the same bases", {
  skip_if_not_installed("phangorn")
  letters <- sequences(a = "ACGTRA", b = "ACN-YA", c = "GG?TBG", d = "TTKMDT")
  bases <- check_alignment(letters)
  expect_identical(as.integer(bases["c", ]), c(4L, 4L, 15L, 8L, 14L, 4L))
  expect_identical(as.integer(bases[, 5L]), c(5L, 10L, 14L, 13L))
  binary <- ape::as.DNAbin(letters)
  kinds <- list(chartr("T", "u", letters), binary, as.list(binary), phangorn::phyDat(binary))
  for (kind in kinds) {
    expect_identical(check_alignment(kind), bases)
  }
})

test_that("what is no alignment is refused with its cause", {
  good <- sequences(a = "ACGT", b = "ACGT", c = "ACGA", d = "ACCA")
  refused <- function(x, pattern, kind = "data") {
    expect_error(check_alignment(x), pattern, class = paste0("coevrs_error_", kind))
  }
  refused(good[1:3, ], "at least 4 sequences")
  refused(ape::as.DNAbin(good)[, 0L], "0 columns")
  refused(good[c(1:4, 1L), ], "Duplicated: \"a\"", "names")
  refused(unname(good), "blank", "names")
  refused(sequences(a = "MELP", b = "MQLP", c = "MEIP", d = "MEFP"), "protein")
  refused(ape::as.AAbin(good), "protein")
  refused(replace(good, 2L, "AC"), "one nucleotide")
  refused(replace(good, 2L, "{"), "\"\\{\", in \"b\"")
  refused(ape::as.DNAbin(list(a = c("a", "c"), b = "a", c = "a", d = "a")), "not aligned")
  refused(structure(list(), class = "DNAbin"), "no sequences")
  refused(structure(matrix(as.raw(0L), 4L, 2L), class = "DNAbin"), "no nucleotide")
  refused("16S.fasta", "read_alignment", "argument")
})

test_that("pairs of sites are checked and ordered", {
  expected <- data.frame(site1 = c(1L, 2L), site2 = c(4L, 3L))
  expect_identical(check_site_pairs(cbind(c(4, 2), c(1, 3)), 4L), expected)
  expect_error(check_site_pairs(expected, 3L), "from 1 to 3", class = "coevrs_error_argument")
})
