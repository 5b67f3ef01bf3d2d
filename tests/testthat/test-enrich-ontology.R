test_that("only is_a and part_of make parents, and only live terms are read", {
  ontology <- read_obo(small_obo())
  expect_equal(ontology$id, c("root", "A", "B", "C", "D"))
  expect_equal(as.list(ontology$parents), list(character(), "root", "root", c("A", "B"), "root"))
  expect_output(utils::write.csv(ontology), "A|B", fixed = TRUE)
  expect_error(read_obo(withr::local_tempfile(lines = "a\tb")), class = "coevrs_error_file")
})

test_that("genes rise to all ancestors, even round a cycle", {
  ontology <- read_obo(small_obo())
  ontology$parents[[1L]] <- "C"
  expect_message(terms <- inherit_terms(list(A = "a", new = "n"), ontology), "new")
  expect_mapequal(terms, list(A = "a", B = "a", C = "a", root = "a", new = "n"))
  expect_error(inherit_terms(list(new = "n"), ontology), class = "coevrs_error_names")
})

test_that("comments, modifiers and escapes are no part of a value", {
  ontology <- read_obo(case_file("tables", "comments.obo"))
  expect_identical(ontology$name, c("root", "5'-foo", "c", "e"))
  expect_identical(unlist(ontology$parents[2:3]), c("T:1", "T:1"))
  names <- c("a \\! b" = "a ! b", "4-{2-x}" = "4-{2-x}", "a\\Wb\\\\n ! c" = "a b\\n")
  file <- text_file(rbind("[Term] ! x", paste("id:", 1:3, "! y"), paste("name:", names(names))))
  expect_identical(read_obo(file)$name, unname(names))
})
