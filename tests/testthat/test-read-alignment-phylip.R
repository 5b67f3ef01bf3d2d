test_that("strict PHYLIP names may hold spaces or touch the sequence", {
  found <- read_alignment_text("2 4", "Homo sapieACGT", "Pan_paniscACGA")
  expect_identical(as_strings(found), c("Homo sapie" = "ACGT", Pan_panisc = "ACGA"))
})

test_that("PAML's numbered blocks are read", {
  file <- withr::local_tempfile(lines = c("2 6 I", "x", "y", "1", "GTG", "..C", "4", "AAA", "C.."))
  expect_equal(paste(as.character(read_alignment(file))["y", ], collapse = ""), "gtccaa")
})

test_that("dots in PHYLIP are gaps where the bases are spelled out", {
  read <- function(...) as.character(read_alignment(text_file("3 8", "a ACGTACGT", ...)))["b", 4:5]
  expect_identical(read("b ACG..CGT", "c ACGTAC.."), c("-", "-"))
  expect_identical(read("b .......A", "c C......."), c("t", "a"))
  expect_error(read("b ACG.....", "c ........"), "dots", class = "coevrs_error_file")
})

test_that("positions, trees and notes are no part of the sequences", {
  found <- read_alignment(case_file("alignments", "paml-positions.phy"))
  expect_identical(as_strings(found), c(human = "ACGTACGTACGT", chimp = "ACGTACGTACGT"))
  expect_identical(dim(read_alignment(case_file("alignments", "paml-tree.phy"))), c(4L, 8L))
  read <- function(...) as_strings(read_alignment_text(...))
  expected <- c("1" = "ACGTAC", "2" = "ACGTAA")
  expect_identical(read("2 6", "1", "ACGTAC", "2", "ACGTAA", "A note.", "2 6 G", "G 2"), expected)
  expect_identical(read("2 6", "1 ACGT 4", "2 ACGT 4", "5 AC", "5 AA", "// end"), expected)
  spaced <- read("2 3", "grey seal 1", "ACG", "pygmy chimp  ACG")
  expect_named(spaced, c("grey seal 1", "pygmy chimp"))
})

test_that("PAML's genes become charsets", {
  genes <- function(...) attr(read_alignment_text("2 6 G", ..., "a ACGTAC", "b ACGTAA"), "charsets")
  expect_identical(genes("G 2", "121", "212"), list(gene1 = c(1L, 3L, 5L), gene2 = c(2L, 4L, 6L)))
  expect_identical(genes("G2", "21"), list(gene1 = 4:6, gene2 = 1:3))
  expect_identical(genes("G 2  2 4"), list(gene1 = 1:2, gene2 = 3:6))
})

test_that("sequences that the first line does not announce are never lost", {
  refused <- function(pattern, ...) {
    expect_error(read_alignment_text(...), pattern, class = "coevrs_error_file")
  }
  two <- c("a ACGTAC", "b ACGTAA")
  refused("\"c ACGTAT\" follows", "2 6", two, "c ACGTAT")
  refused("\"c\" follows", "2 6", two, "c", "ACGTAT")
  refused("\"GT\" follows", "2 6", two, "GT", "GA")
  refused("more than one", "2 6", two, "2 6", two)
  refused("\"b\" has 9", "2 6", "a ACGTAC", "b ACGTAATAG")
  refused("patterns", "2 6 P", two, "1 1 2 1 1 1")
})
