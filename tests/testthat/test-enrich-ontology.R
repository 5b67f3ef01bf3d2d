test_that("only is_a and part_of make parents, and only live terms are read", {
  ontology <- read_obo(small_obo())
  expect_equal(ontology$id, c("root", "A", "B", "C", "D"))
  expect_equal(ontology$parents, list(character(), "root", "root", c("A", "B"), "root"))
  expect_error(read_obo(withr::local_tempfile(lines = "a\tb")), class = "coevrs_error_file")
})

test_that("genes rise to all ancestors, even round a cycle", {
  ontology <- read_obo(small_obo())
  ontology$parents[[1L]] <- "C"
  expect_message(terms <- inherit_terms(list(A = "a", new = "n"), ontology), "new")
  expect_mapequal(terms, list(A = "a", B = "a", C = "a", root = "a", new = "n"))
  expect_error(inherit_terms(list(new = "n"), ontology), class = "coevrs_error_names")
})
