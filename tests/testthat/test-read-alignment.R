clean <- c(one = "ACGT-RACGTAC", two_2 = "AC-TNNACGTAA", three = "TCGTAC--GTAC")

alignment_files <- list(
  fasta = c(
    "; a note", ">one", "acgu.r", "ACGUAC", "", "> two_2 ", "AC-TXN ACGTAA", ">three",
    "TCGTAC~~GTAC"
  ),
  stockholm = c(
    "# STOCKHOLM 1.0", "#=GF ID x", "one ACGU.R", "#=GR one SS ......", "two_2 AC-UNN",
    "three UCGUAC", "", "one acguac", "two_2 ACGUAA", "three ..GUAC", "//"
  ),
  clustal = c(
    "CLUSTAL W (1.83) multiple sequence alignment", "", "one    ACGT-R 5", "two_2  AC-TNN 5",
    "three  TCGTAC 6", "        * *  ", "", "one    ACGTAC", "two_2  ACGTAA", "three  --GTAC"
  ),
  relaxed = c("3 12", "one ACGT-RACGTAC", "two_2 AC-TNNACGTAA", "three TCGTAC--GTAC"),
  interleaved = c(
    " 3 12 I", "one ACG T-R", "two_2 AC- TNN", "three TCG TAC", "", "ACGTAC",
    "ACGTAA", "--GTAC"
  ),
  sequential = c("3 12", "one ACGT-R", "ACGTAC", "two_2 AC-TNNACGTAA", "three TCGTAC", "--GTAC"),
  paml = c("3 12", "one", "ACGT-RACGTAC", "two_2", "..-.NN.....A", "three", "T...AC--....")
)

test_that("every format gives the same columns", {
  for (lines in alignment_files) {
    expect_identical(as_strings(read_alignment_text(lines)), clean)
  }
})

test_that("gzip, CRLF and a byte-order mark change nothing", {
  path <- withr::local_tempfile(fileext = ".gz")
  connection <- gzfile(path, "wb")
  text <- paste0(alignment_files$fasta, "\r\n", collapse = "")
  writeBin(charToRaw(paste0("\ufeff", text)), connection)
  close(connection)
  expect_identical(as_strings(read_alignment(path)), clean)
})

test_that("names stay text", {
  names <- c("50% {x} 'a', b", "=1+1 [c]:d", "\u00e9t\u00e9")
  expect_identical(rownames(read_alignment_text(rbind(paste0(">", names), "ACGT"))), names)
  expect_error(read_alignment_text(">{x}", "AC", ">%s", "A"), "%s.*\\{x\\}", class = "coevrs_error")
})

test_that("a structure's pairs are read, with its pseudoknots", {
  stockholm <- function(structure) {
    read_alignment_text("# STOCKHOLM 1.0", "a ACGUACGUACGU", paste("#=GC SS_cons", structure), "//")
  }
  expected <- data.frame(site1 = c(1L, 2L, 3L, 5L, 6L), site2 = c(9L, 4L, 12L, 8L, 7L))
  expect_identical(attr(stockholm("<<A>(())>:,a"), "pairs"), expected)
  expect_identical(nrow(attr(stockholm("............"), "pairs")), 0L)
  expect_warning(found <- stockholm(">>..<<......"), class = "coevrs_warning_structure")
  expect_null(attr(found, "pairs"))
})

test_that("faulty files are refused with their cause", {
  refused <- function(pattern, ...) {
    expect_error(read_alignment_text(...), pattern, class = "coevrs_error")
  }
  refused("not aligned", ">a", "ACGT", ">b", "ACG")
  refused("protein", ">a", "MEELLQ", ">b", "MEILPQ")
  refused("Duplicated: \"a\"", ">a", "AC", ">a", "AC")
  refused("Duplicated: \"a\"", "# STOCKHOLM 1.0", "a AC", "a AC", "b AC", "c AC", "//")
  refused("cut short", "# STOCKHOLM 1.0", "a AC")
  refused("more than one", rep(c("# STOCKHOLM 1.0", "a AC", "//"), 2L))
  refused("announces", "2 5", "a ACGT", "b ACGT")
  refused("first line", "name,sequence", "a,ACGT")
  refused("no sequences", ">a", ">b")
})

test_that("a damaged file gives an alignment or a classed error", {
  withr::local_seed(1L)
  nexus <- c(
    "#NEXUS", "begin data; dimensions ntax=2 nchar=3;", "format datatype=dna interleave;",
    "matrix", "'a b' A{CG} [x]", "c AC", "'a b' T", "c T;", "end;"
  )
  for (lines in rep(c(alignment_files, list(nexus)), 25L)) {
    text <- strsplit(paste(lines, collapse = "\n"), "")[[1L]]
    at <- sample(length(text), 2L)
    text[at] <- sample(c("", "\n", " ", "[", "'", ";", "9", "0", "{", ">", "\u00e9", "#"), 2L)
    text <- paste(utils::head(text, length(text) - sample(c(0L, 0L, 5L, 40L), 1L)), collapse = "")
    found <- tryCatch(read_alignment_text(text), coevrs_error = identity)
    expect_true(inherits(found, c("DNAbin", "coevrs_error")))
  }
})

test_that("blocks neither join two sequences of one name nor shift their columns", {
  read <- function(...) read_alignment(text_file("# STOCKHOLM 1.0", ..., "//"))
  expect_error(read("a ACGT", "a ACGA", "b ACGT", "b ACGA"), "\"a\"", class = "coevrs_error_names")
  expect_error(read("a ACGT", "b ACG", "a ACGT", "b TACGT"), "block 1", class = "coevrs_error_file")
})

test_that("every line of consensus structure gives its pairs", {
  expect_identical(
    attr(read_alignment(case_file("ss-cons-1", "knot.sto")), "pairs"),
    data.frame(site1 = c(1L, 2L, 5L, 6L), site2 = c(10L, 9L, 14L, 13L))
  )
})

test_that("inserts shift no column, and lower case that masks an alignment stays", {
  file <- case_file("alignments", "no-dots.a2m")
  expect_message(found <- read_alignment(file), class = "coevrs_message_inserts")
  expect_identical(as_strings(found), c(s1 = "ACGGTAC-GT", s2 = "AC-GTACGGT"))
  read <- function(a, b) unname(as_strings(quietly(read_alignment_text(">a", a, ">b", b))))
  expect_identical(read("ttACGT", "A-GaTc"), c("TTACG-T-", "--A-GATC"))
  expect_identical(read("ACgGUAC.GU", "AC.GUACgGU"), unname(as_strings(found)))
  expect_identical(read("acGTACGTAC", "ACGTACGTac"), rep("ACGTACGTAC", 2L))
  expect_identical(read("ac-gt", "acg-t"), c("AC-GT", "ACG-T"))
})

test_that("MACSE's frameshifts are gaps", {
  found <- read_alignment(case_file("alignments", "macse.fa"))
  expect_identical(as_strings(found)[["a"]], "ATG-CTAAA")
})
