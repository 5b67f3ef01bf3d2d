nexus_lines <- function(format, ...) {
  c(
    "#NEXUS", "[a comment; it's [nested]]", "BEGIN TAXA; DIMENSIONS NTAX=2; END;",
    "begin characters;", "dimensions nchar = 6;", paste0("format ", format, ";"), "matrix", ...,
    ";", "end;"
  )
}

test_that("comments, quotes, wrapped lines and sets of bases shift no column", {
  expected <- c("it's [a]; b" = "ACRT-?", c_d = "ACGYNA")
  lines <- nexus_lines("datatype=rna", "'it''s [a]; b' AC[x]{AG}", "U-?", "c_d", "acg (C,T)NA")
  expect_identical(as_strings(read_alignment_text(lines)), expected)
  lines <- nexus_lines(
    "datatype=DNA interleave=yes matchchar=. gap=* missing=0",
    "'it''s [a]; b' ACR", "c_d ..G", "", "'it''s [a]; b' T*0", "c_d YNA"
  )
  expect_identical(as_strings(read_alignment_text(lines)), expected)
})

test_that("other data and wrong sizes are refused", {
  refused <- function(pattern, ...) {
    expect_error(read_alignment_text(nexus_lines(...)), pattern, class = "coevrs_error")
  }
  refused("mixed", "datatype=mixed(protein:1-3,standard:4-6)", "a ACGACG", "b ACGACG")
  refused("protein", "datatype=protein", "a ACGACG", "b ACGACG")
  refused("transposed", "datatype=dna transpose", "a ACGACG", "b ACGACG")
  refused("NTAX and NCHAR", "datatype=dna", "a ACGACG")
  refused("NTAX and NCHAR", "datatype=dna", "a ACGACG", "b ACGAC")
  expect_error(read_alignment_text("#NEXUS", "begin trees; end;"), "MATRIX", class = "coevrs_error")
})

test_that("settings that are off, gaps in sets and equated symbols are read", {
  for (name in c("transpose-no.nex", "mixed-dna.nex", "gap-in-set.nex")) {
    found <- as_strings(read_alignment(case_file("alignments", name)))
    expect_identical(found[-1L], c(b = "ACGTACGA", c = "ACGTACGC", d = "ACGTACGG"))
    expect_identical(found[["a"]], if (name == "gap-in-set.nex") "ACGTACGN" else "ACGTACGT")
  }
  lines <- nexus_lines("datatype=dna equate=\"Z={AG} E = T\"", "a ACZE(RC)A", "b ACGTAC")
  expect_identical(as_strings(read_alignment_text(lines))[["a"]], "ACRTVA")
})

test_that("only the nucleotides of mixed data are read, and their sets are renumbered", {
  lines <- c(
    nexus_lines("datatype=mixed(standard:1,DNA:2-3,protein:4,rna:5-6)", "a {01}ACAGU", "b 1ATCGG"),
    "begin mrbayes; charset form = 1; charset coding = 2-4; pairs 2:6, 4:5; end;"
  )
  expect_message(found <- read_alignment_text(lines), "4 columns", class = "coevrs_message_dropped")
  expect_identical(as_strings(found), c(a = "ACGT", b = "ATGG"))
  expect_identical(attr(found, "charsets"), list(coding = 1:2))
  expect_identical(attr(found, "pairs"), data.frame(site1 = 1L, site2 = 4L))
})

test_that("charsets and the partition in force are kept, as each program writes them", {
  read <- function(...) {
    attributes(read_alignment_text(
      nexus_lines("datatype=dna", "a ACGACG", "b ACGACG"), "begin sets;",
      "CHARSET 'gene 1' = 1 - 3; charset third = 3-.\\3;", ..., "end;"
    ))
  }
  expect_identical(
    read("charset * both (standard) = 'gene 1' THIRD;", "charset x = x.phy: 1, 5-6;")$charsets,
    list("gene 1" = 1:3, third = c(3L, 6L), both = c(1:3, 6L), x = c(1L, 5:6))
  )
  two <- c("partition one = 1: all;", "partition two = 2: 'gene 1', 4-6;")
  expect_null(read(two)$partition)
  for (choice in c("set partition = TWO;", "set autoclose=yes partition=3;")) {
    expect_identical(read(two, choice)$partition, list("gene 1" = 1:3, part2 = 4:6))
  }
  paup <- read("charpartition p = a: all;", "charpartition * q = a: 1-2 4-5, b: third;")
  expect_identical(paup$partition, list(a = c(1:2, 4:5), third = c(3L, 6L)))
  iqtree <- read("charpartition mine = GTR{1,2}+G: third, HKY: 'gene 1';")
  expect_named(iqtree$partition, c("third", "gene 1"))
  for (faulty in c("1-7", "0", "4-2", "1-6\\0", "unknown")) {
    expect_warning(found <- read("charset x =", faulty, ";"), class = "coevrs_warning_sets")
    expect_null(found$charsets)
  }
})
