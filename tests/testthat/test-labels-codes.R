test_that("the codes are the NCBI's", {
  codons <- do.call(paste0, rev(expand.grid(rep(list(c("T", "C", "A", "G")), 3L))))
  changes <- function(code) {
    paste0(codons, genetic_code(code))[genetic_code(code) != genetic_code(1)]
  }
  bases <- ape::as.DNAbin(do.call(rbind, strsplit(tolower(codons), "")))
  expect_identical(genetic_code(1), as.vector(as.character(ape::trans(bases))))
  expect_setequal(changes(3), c("TGAW", "ATAM", "CTTT", "CTCT", "CTAT", "CTGT"))
  expect_setequal(changes(6), c("TAAQ", "TAGQ"))
  expect_setequal(changes(33), c("TAAY", "TGAW", "AGAS", "AGGK"))
  expect_identical(changes(11), character())
  expect_error(genetic_code(7), "9 to 16", class = "coevrs_error_argument")
})

test_that("every code gives distances, and code 3 tells Thr from Leu", {
  file <- test_path("cases", "omega", "code3.fa")
  dn <- vapply(as.integer(names(genetic_codes)), function(code) {
    suppressMessages(labels_from_codons(file, newick("(a,b,(c,d));"), "dN", code))["a", 1L]
  }, 1)
  expect_identical(names(genetic_codes)[dn > 0], "3")
})
