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
  refused("mixed", "datatype=mixed(dna:1-3,standard:4-6)", "a ACGACG", "b ACGACG")
  refused("protein", "datatype=protein", "a ACGACG", "b ACGACG")
  refused("TRANSPOSE", "datatype=dna transpose", "a ACGACG", "b ACGACG")
  refused("NTAX and NCHAR", "datatype=dna", "a ACGACG")
  refused("NTAX and NCHAR", "datatype=dna", "a ACGACG", "b ACGAC")
  expect_error(read_alignment_text("#NEXUS", "begin trees; end;"), "MATRIX", class = "coevrs_error")
})
