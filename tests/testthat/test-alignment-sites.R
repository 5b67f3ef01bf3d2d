test_that("pairs and sets follow their columns through subsetting", {
  plain <- read_alignment_text(">a", "ACGTAC", ">b", "ACGTAA", ">c", "ACCTAA")
  pairs <- data.frame(site1 = 1:2, site2 = 6:5, profile = c("x", "y"))
  x <- with_sites(plain, pairs, list(one = 1L, rest = 2:6), list(a = 1:3, b = 4:6))
  expect_identical(attr(x[-1L, ], "pairs"), pairs)
  for (columns in list(-1L, 2:6, 1:6 > 1L)) {
    part <- x[c("a", "c"), columns]
    expect_identical(as_strings(part), c(a = "CGTAC", c = "CCTAA"))
    expect_identical(attr(part, "pairs"), data.frame(site1 = 1L, site2 = 4L, profile = "y"))
    expect_identical(attr(part, "charsets"), list(rest = 1:5))
    expect_identical(attr(part, "partition"), list(a = 1:2, b = 3:5))
  }
  expect_identical(x[1:3], plain[1:3])
  expect_identical(x[1L, , drop = TRUE], plain[1L, , drop = TRUE])
  expect_identical(c(ape::dist.dna(x, "raw")), c(ape::dist.dna(plain, "raw")))
  expect_s3_class(plain, "DNAbin", exact = TRUE)
})
