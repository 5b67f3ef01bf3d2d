test_that("files as people save them give the clean result", {
  clean <- c("genome,x,y", "a,1,0", "b,0,1", "c,2,1")
  files <- list(
    tabs = gsub(",", "\t", clean), semicolons = gsub(",", ";", clean),
    bars = gsub(",", "|", clean), aligned = gsub(",", "   ", clean),
    stray_spaces = gsub(",", " , ", clean), crlf = paste0(clean, "\r"),
    bom = c(paste0("\ufeff", clean[[1L]]), clean[-1L]),
    empty_rows = c("", clean[1:2], ",,", "", clean[3:4], " "),
    title = c("My genes", "", clean), padded_title = c("My genes,,", ",,", clean),
    trailing_separator = paste0(clean, ","), quoted = gsub("([^,]+)", "\"\\1\"", clean),
    trailing_in_rows = c(clean[[1L]], paste0(clean[-1L], ",")),
    decimal_commas = c("genome;x;y", "a;1,0;0,0", "b;0,0;1,0", "c;2,0;1,0"),
    write_table = c("\"x\" \"y\"", "\"a\" 1 0", "\"b\" 0 1", "\"c\" 2 1"),
    comments = c("# Made on Monday", "# by hand", clean), groups = c("About,Genes,", clean),
    index = paste0(c("", 0:2), ",", clean)
  )
  for (name in names(files)) {
    expect_identical(read_counts(text_file(files[[name]])), small_table, label = name)
  }
})

test_that("a compressed file reads like a plain one", {
  file <- withr::local_tempfile(fileext = ".tsv.gz")
  utils::write.table(small_table, gzfile(file), sep = "\t", col.names = NA)
  expect_identical(read_counts(file), small_table)
})

test_that("names come back exactly as given", {
  names <- c("aac(6')-Ib, \"x\"", "50% {\u00e9}", "=1+1", "007", "NA")
  table <- matrix(0:9, 2L, dimnames = list(c("001", "1e3"), names))
  file <- withr::local_tempfile()
  utils::write.csv(table, file, fileEncoding = "UTF-8")
  expect_identical(read_counts(file), table)
})

test_that("a short line is an error that gives its number", {
  file <- text_file("genome,x,y,z", "a,1,0,1", "", "b,0", "c,2,1,1")
  expect_error(read_profiles(file), "Line 4 .* 2 cells", class = "coevrs_error_file")
})

test_that("what is no table is refused", {
  for (lines in list("", ",,", "genome,x,y", c("one", "column"), "((a,b),c);")) {
    expect_error(read_profiles(text_file(lines)), class = "coevrs_error_file")
  }
  expect_error(read_profiles("no such file"), "no file", class = "coevrs_error_file")
})

test_that("a quote that is never closed cannot swallow rows", {
  file <- text_file("Gene,a,b,Description", "x,1,0,kinase", "y,0,1,\"putative", "z,1,1,other")
  expect_error(read_profiles(file), "Line 3 .* quote", class = "coevrs_error_file")
})

test_that("Scoary's and pyseer's traits are read as text, with their lines", {
  scoary <- read_frame(text_file(",resistant,host", "a,1,pig", "", "007,NA,"))
  expect_identical(as.list(scoary), structure(
    list(c("a", "007"), c("1", "NA"), c("pig", "")),
    names = c("", "resistant", "host"), lines = c(2L, 4L)
  ))
  pyseer <- read_frame(text_file("samples\tMIC", "a\t0,5", "b\t?", "c\thigh"))
  expect_identical(spelled_numbers(pyseer$MIC), c(0.5, NA, NaN))
})
