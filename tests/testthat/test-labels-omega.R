test_that("codeml's ratios land on their branches, and 999 is named", {
  file <- withr::local_tempfile(lines = c(
    "w ratios as labels for TreeView:",
    "((a #0.1 , b #999 ) #0.3 , c #0.4 , (d #0.5 , e #0.6 ) #7 );"
  ))
  expect_message(labels <- read_codeml(c(g = file), five_tips()), "g on b")
  expect_equal(unname(labels[c("a", "b", "a..b", "c..d", "d..e"), ]), c(0.1, NA, 0.3, 0.3, 7))
  expect_error(read_codeml(withr::local_tempfile(lines = "lnL")), class = "coevrs_error_file")
})

test_that("HyPhy's ratios land on their branches, and 1e10 is named", {
  skip_if_not_installed("jsonlite")
  ratios <- c(a = "0.1", b = "10000000000", N1 = "2", c = "0", d = "inf")
  branches <- sprintf('"%s": {"Baseline MG94xREV omega ratio": %s}', names(ratios), ratios)
  json <- sprintf(
    '{"input": {"trees": {"0": "((a,b)N1,c,d)"}}, "branch attributes": {"0": {%s}}}',
    toString(branches)
  )
  expect_message(labels <- read_hyphy(c(g = withr::local_tempfile(lines = json))), "g on b")
  expect_equal(labels[, 1L], c(a..b = 2, a = 0.1, b = NA, c = 0, d = NA))
  for (text in c(substr(json, 1L, 60L), "[1]", '{"input": {"trees": 3}}')) {
    expect_error(read_hyphy(withr::local_tempfile(lines = text)), class = "coevrs_error_file")
  }
})

test_that("a branch without changes has no ratio", {
  file <- withr::local_tempfile(lines = c(
    "dS tree:", "(a: 0.000005, b: 0.03, c: 0.02);",
    "dN tree:", "(a: 0.000000, b: 0.000003, c: 0.01);",
    "w ratios as labels for TreeView:", "(a #0.0001 , b #0.0001 , c #0.5 );"
  ))
  expect_message(labels <- read_codeml(c(g = file)), "g on a")
  expect_equal(labels[, 1L], c(a = NA, b = 0.0001, c = 0.5))
  skip_if_not_installed("jsonlite")
  branch <- '"%s": {"Baseline MG94xREV": %s, "Baseline MG94xREV omega ratio": 1}'
  file <- withr::local_tempfile(lines = sprintf(
    '{"input": {"trees": {"0": "(a,b,c)"}}, "branch attributes": {"0": {%s}}}',
    toString(sprintf(branch, c("a", "b", "c"), c(0, 0.1, 0.001)))
  ))
  expect_message(labels <- read_hyphy(c(g = file)), "g on a")
  expect_equal(labels[, 1L], c(a = NA, b = 1, c = 1))
})

test_that("HyPhy's ratios of lineages are refused, and a branch without dS has none", {
  skip_if_not_installed("jsonlite")
  file <- function(name) c(g = test_path("cases", "omega", name))
  expect_error(read_hyphy(file("fitmg94_lineage.json")), "lineages", class = "coevrs_error_file")
  expect_message(labels <- read_hyphy(file("fitmg94_nodS.json")), "g on a")
  expect_equal(labels[c("a", "b"), 1L], c(a = NA, b = 0.1))
})

test_that("branches that are one in the species tree pool their changes", {
  file <- withr::local_tempfile(lines = c(
    "dS tree:", "((a: 0.1, b: 0.1): 0.3, (c: 0.1, d: 0.1): 0.000000);",
    "dN tree:", "((a: 0.1, b: 0.1): 0.03, (c: 0.1, d: 0.1): 0.06);",
    "w ratios as labels for TreeView:", "((a #1 , b #1 ) #0.1 , (c #1 , d #1 ) #999 );"
  ))
  expect_equal(read_codeml(file)[["a..b", 1L]], (0.03 + 0.06) / 0.3)
  skip_if_not_installed("jsonlite")
  labels <- read_hyphy(test_path("cases", "hyphy-single-child", "gene.json"))
  expect_equal(labels[["a", 1L]], 2, tolerance = 0.01)
})
