by_gene_rows <- function(...) {
  counts <- cbind(...)
  storage.mode(counts) <- "integer"
  `rownames<-`(counts, c("gA", "gB", "gC", "gD"))
}

test_that("each program's table is read as it is written, by its header or by its format", {
  families <- list(c(2, 1, 0, 1), c(1, 0, 2, 0), c(0, 1, 1, 1))
  cases <- list(
    ppanggolin = list("ppanggolin_matrix.csv", by_gene_rows(
      fam1 = c(3, 1, 2, 0), fam2 = c(1, 0, 0, 1), fam3 = c(0, 1, 1, 1)
    )),
    roary = list("roary_numeric.csv", by_gene_rows(
      g1 = c(1, 1, 0, 1), g2 = c(1, 0, 1, 2), g3 = c(0, 1, 1, 0)
    )),
    panaroo = list("panaroo_quote.csv", by_gene_rows(
      aph = c(1, 0, 1, 0), ant = c(1, 1, 0, 0), group_1 = c(1, 0, 1, 1)
    )),
    orthofinder = list(
      "N0.tsv", do.call(by_gene_rows, setNames(families, paste0("N0.HOG000000", 0:2)))
    ),
    orthofinder = list(
      "Orthogroups_numeric.tsv", do.call(by_gene_rows, setNames(families, paste0("OG000000", 0:2)))
    ),
    pirate = list("PIRATE.gene_families.tsv", by_gene_rows(
      g00001 = c(1, 1, 0, 2), g00002 = c(0, 1, 1, 1), g00003 = c(1, 0, 1, 0)
    )),
    anvio = list("anvio_summary.txt", by_gene_rows(
      GC_00000001 = c(2, 1, 0, 0), GC_00000002 = c(0, 0, 1, 1), GC_00000003 = c(1, 0, 0, 1)
    )),
    long = list("eggnog_long.tsv", by_gene_rows(
      "ko:K00001" = c(1, 1, 0, 0), "ko:K00002" = c(1, 0, 1, 0), "ko:K00003" = c(0, 0, 0, 1)
    ))
  )
  tree <- ape::read.tree(text = "((gA,gB),(gC,gD));")
  for (i in seq_along(cases)) {
    name <- cases[[i]][[1L]]
    file <- case_file("tables", name)
    expect_identical(read_counts(file), cases[[i]][[2L]], label = name)
    expect_identical(read_counts(file, tree, format = names(cases)[[i]]), cases[[i]][[2L]])
  }
})

test_that("CAFE's families are in its second column, whatever that is called", {
  file <- case_file("cafe-id-column", "counts.tsv")
  expect_identical(read_counts(file)["B", ], c(OG0 = 8L, OG1 = 9L))
  file <- text_file("what\tnumber\ta\tb\tc", "7\tx\t1\t0\t2", "7\ty\t0\t1\t1")
  expect_identical(read_counts(file, format = "cafe"), small_table)
  expect_error(read_profiles(file, format = "pirate"), "header", class = "coevrs_error_file")
})

test_that("a program's own columns are no genomes, though they hold tags or numbers", {
  file <- text_file(
    "Gene,Non-unique Gene name,Annotation,No. isolates,Inference,a,b,c,Total",
    "x,,p,2,UniProtKB:P12345,a_1,,c_1\tc_2,3", "y,,q,2,Prodigal:2.6,,b_1,c_3,3"
  )
  expect_identical(read_counts(file), small_table)
})

test_that("a spreadsheet's quotes are understood in a table that Panaroo wrote without", {
  file <- text_file("Gene,Non-unique Gene name,a,b", "\"aph(3\"\")\",,a_1,", "y,,,b_1")
  expect_identical(colnames(read_counts(file)), c("aph(3\")", "y"))
})

test_that("Panaroo's pseudogenes and fragments are counted, as the user asks", {
  file <- text_file(
    "Gene,Non-unique Gene name,Annotation,a,b,c,d",
    "x,,p,a_1,1_refound_7_stop,c_1;c_2,d_1_len", "y,,q,a_2_pseudo,b_1,,3_refound_2"
  )
  messages <- capture_messages(read_profiles(file))
  expect_match(messages, "(pseudogenes|fragments) in 2 cells as present")
  expect_length(messages, 2L)
  expect_identical(c(read_counts(file)), c(1L, 1L, 2L, 1L, 1L, 1L, 0L, 1L))
  found <- read_counts(file, pseudogenes = "absent", fragments = "unknown")
  expect_identical(c(found), c(1L, 0L, NA, NA, 0L, 1L, 0L, 1L))
})

test_that("the order of a program's columns does not matter, nor do commas within a number", {
  files <- list(
    c("a,b,Desc,Family ID,c", "1,0,-,x,2", "0,1,-,y,1"),
    c("b;Gene;Non-unique Gene name;a;c", ";x;;2,503,451;c_1 c_2", "2,603,452;y;;;2,703,111")
  )
  for (lines in files) {
    expect_identical(read_counts(text_file(lines))[c("a", "b", "c"), ], small_table)
  }
})

test_that("a few large counts are no tags, and a few small tags no counts", {
  read <- function(..., blank = NULL) c(read_counts(text_file(...), blank = blank))
  large <- c(120L, 130L, 110L, 100L)
  expect_identical(read("Orthogroup,A,B,Total", "x,120,130,250", "y,110,100,210"), large)
  expect_identical(read("Orthogroup,A,B", "x,120,130", "y,110,100"), large)
  expect_identical(read("Orthogroup,A,B", "x,12,", "y,0,2", blank = NA), c(12L, NA, 0L, 2L))
  expect_error(read("Orthogroup,A,B", "x,12,", "y,3,2"), "blank = 0", class = "coevrs_error_data")
  expect_identical(read("Gene,Non-unique Gene name,A,B", "x,,1,5", "y,,2,6"), rep(1L, 4L))
})

test_that("a word for absence is no tag, but a tag may be a word", {
  panaroo <- function(absent) {
    rows <- gsub("@", absent, c("x,,a_1,@", "y,,a_2,@", "z,,@,b_1"))
    text_file("Gene,Non-unique Gene name,a,b", rows, env = parent.frame())
  }
  expect_error(read_profiles(panaroo("None")), "\"None\"", class = "coevrs_error_data")
  expect_identical(read_counts(panaroo("NA")), read_counts(panaroo("")))
  expect_identical(sum(is.na(read_counts(panaroo("NA"), blank = NA))), 3L)
  words <- read_counts(text_file("Orthogroup,A,B,D", "x,a,b,", "y,,b2,d"))
  expect_identical(words[, "y"], c(A = 0L, B = 1L, D = 1L))
})

test_that("CAFE's description comes before its families", {
  genomes <- text_file("ID,Description,x,y", "a,soil,1,0", "b,gut,0,1", "c,gut,2,1")
  expect_identical(read_counts(genomes), small_table)
  older <- text_file("FAMILYDESC,FAMILY,a,b,c", "p,x,1,0,2", "q,y,0,1,1")
  expect_identical(read_counts(older), small_table)
})
