test_that("each tool's table is read without its annotation", {
  files <- list(
    orthofinder = c("Orthogroup\ta\tb\tc\tTotal", "x\t1\t0\t2\t3", "y\t0\t1\t1\t2"),
    orthogroups = c("Orthogroup\ta\tb\tc", "x\ta1\t\tc1, c2", "y\t\tb1\tc3"),
    cafe = c("Desc\tFamily ID\ta\tb\tc", "7\tx\t1\t0\t2", "8\ty\t0\t1\t1"),
    clime = c("Entrez\tSymbol\ta\tb\tc", "55016\tx\t1\t0\t2", "51257\ty\t0\t1\t1"),
    rtab = c("Gene\ta\tb\tc", "x\t1\t0\t2", "y\t0\t1\t1"),
    roary = c(
      "\"Gene\",\"Non-unique Gene name\",\"Annotation\",\"No. isolates\",\"QC\",\"a\",\"b\",\"c\"",
      "\"x\",\"\",\"a, b\",\"2\",\"\",\"a_1\",\"\",\"c_1\tc_2\"",
      "\"y\",\"\",\"c\",\"2\",\"\",\"\",\"b_1\",\"c_3\""
    ),
    panaroo = c("Gene,Non-unique Gene name,Annotation,a,b,c", "x,,p,a1,,c1;c2", "y,,q,,b1,c3"),
    long_tags = c(
      "Gene,Non-unique Gene name,Annotation,a,b,c",
      "x,,p,ABCDE_0001,0.0000000,ABCDE_0002;ABCDE_0003", "y,,q,,FGHIJ_0001,KLMNO_0001"
    ),
    roary_counts = c("Gene,Non-unique Gene name,a,b,c", "x,,1,0,2", "y,,-,1,1"),
    picrust = c("sequence\tx\ty\tmetadata_NSTI", "a\t1\t0\t0.1", "b\t0\t1\t0.2", "c\t2\t1\t0"),
    described = c("function,description,a,b,c", "x,kinase,1.0,0,1.6", "y,other,0.0,1,1"),
    remarks = c("Orthogroup,a,b,c,Total,Remarks", "x,1,0,2,3,seen", "y,0,1,1,2,seen"),
    noted = c("Gene,Non-unique Gene name,a,b,c,Notes", "x,,a1,,c1;c2,seen", "y,,,b1,c3,seen"),
    cafe_total = c("Desc,Family ID,a,b,c", "-,x,1,0,2", "-,y,0,1,1", "Total,,1,1,3"),
    names_last = c("Total,a,b,c,Orthogroup", "3,1,0,2,x", "2,0,1,1,y"),
    total_row = c("genome,x,y", "a,1,0", "b,0,1", "c,2,1", "Total,3,2")
  )
  for (name in names(files)) {
    file <- text_file(files[[name]])
    expect_identical(read_counts(file), small_table, label = name)
    expect_identical(read_counts(file, small_tree), small_table, label = name)
  }
})

test_that("repeated and blank gene names are made unique, visibly", {
  file <- text_file("Gene,a,b", "x,1,0", "x,0,1", ",1,1")
  expect_message(counts <- read_profiles(file), "2 repeated", class = "coevrs_message_renamed")
  expect_identical(colnames(counts), c("x", "x#1", "unnamed"))
})

test_that("empty cells are unknown beside zeros, and ambiguous without them", {
  with_zeros <- text_file("genome,x,y", "a,1,", "b,0,1")
  expect_message(counts <- read_profiles(with_zeros), "unknown", class = "coevrs_message_blank")
  expect_identical(counts[["a", "y"]], NA_integer_)
  pivot <- text_file("genome,x,y", "a,1,", "b,,1", "c,2,1")
  expect_error(read_profiles(pivot), "blank = 0", class = "coevrs_error_data")
  expect_identical(read_profiles(pivot, blank = 0), small_table)
})

test_that("text among the counts, and a missing header, are errors", {
  file <- text_file("genome,x,y", "a,1,0", "b,0,maybe")
  expect_error(
    read_profiles(file), "\"maybe\".*row \"b\", column \"y\"", class = "coevrs_error_data"
  )
  expect_error(read_profiles(text_file("a,1,1", "b,0,1")), "no header", class = "coevrs_error_file")
})

test_that("a gene may be called sum, and a first row of unknowns is no header", {
  for (name in c("=sum", "Total", "sum")) {
    expected <- cbind(small_table, c(0L, 1L, 0L))
    colnames(expected)[[3L]] <- name
    by_columns <- text_file(paste0("genome,x,y,", name), "a,1,0,0", "b,0,1,1", "c,2,1,0")
    by_rows <- text_file("gene,a,b,c", "x,1,0,2", "y,0,1,1", paste0(name, ",0,1,0"))
    expect_identical(read_counts(by_columns), expected)
    expect_identical(read_counts(by_rows), expected)
  }
  rare <- text_file("Gene,A,B,C,D", "sum,1,1,1,0", "x,1,0,0,0", "y,0,1,0,0")
  expect_identical(colnames(read_counts(rare)), c("sum", "x", "y"))
  file <- case_file("headerless-unknown", "traits.txt")
  for (tree in list(NULL, read_tree(case_file("headerless-unknown", "tree.nwk")))) {
    expect_error(read_profiles(file, tree), "no header", class = "coevrs_error_file")
  }
})

test_that("a column of measurements is left out, with a pointer to the test of traits", {
  file <- text_file("genome,x,GC,y", "a,1,41.5,0", "b,0,39,1", "c,2,50.2,1")
  expect_match(capture_messages(read_profiles(file)), "ccm_traits", all = FALSE)
  expect_identical(read_counts(file), small_table)
})

test_that("names that are numbers are found after an index or a description", {
  expected <- `colnames<-`(small_table, c("501", "502"))
  for (first in list(c("", 0:1), c("Desc", "-", "-"))) {
    file <- text_file(paste0(first, c(",KO,a,b,c", ",501,1,0,2", ",502,0,1,1")))
    expect_identical(read_counts(file), expected)
  }
  numbered <- text_file(",x,y", "1,1,0", "2,0,1", "3,2,1")
  expect_identical(read_counts(numbered), `rownames<-`(small_table, 1:3))
})
