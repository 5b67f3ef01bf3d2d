test_that("long lists give the table, with or without a header or counts", {
  rows <- c("x,a", "y,b", "x,c", "x,c", "y,c")
  expect_identical(read_profiles(text_file("gene,genome", rows)), small_table)
  expect_identical(read_profiles(text_file(rows), small_tree), small_table)
  counted <- text_file("strain,ko,n", "a,x,1", "b,y,1", "c,x,2", "c,y,1")
  expect_identical(read_profiles(counted), small_table)
})

test_that("a list whose columns could be either way round is refused", {
  file <- text_file("x,a", "y,b", "x,c", "y,c")
  expect_error(read_profiles(file), "which column", class = "coevrs_error_file")
})

test_that("a table of one gene is not taken for a list, nor a list for a table", {
  one_gene <- text_file("species,trait", "a,1", "b,0", "c,1")
  expect_identical(colnames(read_profiles(one_gene)), "trait")
  grouped <- text_file("id,species,group,trait", "a,s,g,1", "b,s,g,0", "c,t,h,1")
  expect_identical(dimnames(read_counts(grouped)), list(c("a", "b", "c"), "trait"))
  numbered <- text_file("a,101", "a,102", "b,101", "c,102")
  expect_error(read_profiles(numbered), "no header", class = "coevrs_error_file")
})

test_that("titles, totals and further columns of text are left out of a list", {
  rows <- c("x,a", "y,b", "x,c", "x,c", "y,c")
  files <- list(
    c("My genes,", "gene,genome", rows), c("# One", "# Two", "gene,genome", rows),
    c("tool,gene,genome,note", paste0("blast,", rows, ",seen")),
    c(",gene,genome", paste0(0:4, ",", rows)),
    c("Gene,Non-unique Gene name,Annotation,genome", sub(",", ",n,p,", rows)),
    c("strain,ko,n", "a,x,1", "b,y,1", "c,x,2", "c,y,1", "Total,,5")
  )
  for (lines in files) {
    expect_identical(read_counts(text_file(lines)), small_table, label = lines[[1L]])
  }
  expect_error(read_profiles(text_file("gene,genome", rows, ",b")), "Line 7")
})

test_that("only a count is read as one, and flags are never left out", {
  rows <- c("x,a", "y,b", "x,c", "x,c", "y,c")
  counted <- c("x,a,1", "y,b,1", "x,c,2", "y,c,1", "y,a,0")
  files <- list(
    c("id,gene,genome", paste0(0:4, ",", rows)), c("gene,genome,evalue", paste0(rows, ",0.0")),
    c("gene,genome,count,identity", paste0(counted, ",97.5")),
    c("gene,genome,", counted), c("gene,genome,0", counted), c("gene,genome,abundance", counted)
  )
  for (lines in files) {
    expect_identical(read_counts(text_file(lines)), small_table, label = lines[[1L]])
  }
  for (header in c("gene,genome,present", "gene,genome,detected")) {
    flagged <- text_file(header, paste0(rows, c(",Y", ",N", ",N", ",Y", ",N")))
    expect_error(read_profiles(flagged), "\"[YN]\"", class = "coevrs_error")
  }
})

test_that("columns that could be counts are asked about", {
  file <- text_file("gene,genome,hits,rank", "x,a,1,7", "y,b,1,7", "x,c,2,7", "y,c,1,7")
  expect_error(read_profiles(file), "`counts`", class = "coevrs_error_file")
  expect_identical(read_counts(file, counts = "hits"), small_table)
  expect_identical(read_counts(file, counts = NA), pmin(small_table, 1L))
})

test_that("commas split lists of genes, but not a gene's name", {
  read <- function(...) read_counts(text_file("genome\tgene", paste0("a\t", c(...)), "b\t-"))
  names <- c("beta-1,4-xylanase", "kinase, putative")
  expect_identical(colnames(read(names)), names)
  counts <- read("S4,KH_1", "HTH_1,2-Hacid_dh", "K1;K2", "K2, K3")
  expect_identical(colnames(counts), c("S4", "KH_1", "HTH_1", "2-Hacid_dh", "K1", "K2", "K3"))
  expect_identical(rowSums(counts), c(a = 8, b = 0))
})

test_that("names that differ only in case, spaces or Unicode form are reported", {
  for (twins in list(c("lacZ", "LacZ"), c("a b", "a\u00a0 b"), c("\u00e9", "e\u0301"))) {
    file <- text_file("gene,genome", paste0(twins, ",a"), "y,b", "y,a")
    expect_warning(counts <- read_profiles(file), class = "coevrs_warning_lookalikes")
    expect_identical(colnames(counts), c(twins, "y"))
    annotation <- data.frame(gene = c("x", "y"), term = twins)
    expect_warning(check_annotation(annotation), class = "coevrs_warning_lookalikes")
  }
})
