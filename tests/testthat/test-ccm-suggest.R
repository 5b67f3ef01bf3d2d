test_that("the strongest annotated partners vote", {
  network <- network_of(c("x", "a"), c("x", "b"), c("x", "c"), c("x", "y"), weight = c(3, 2, 2, 9))
  annotation <- list(first = "a", second = c("b", "c"), broad = c("b", "c", "d"))
  suggested <- ccm_suggest(network, annotation)
  expect_equal(suggested, new_table(list(
    gene = "x", term = "second", support = 4, share = 4 / 7, partners = list(c("b", "c"))
  )))
  expect_identical(ccm_suggest(network, annotation, partners = 1L)$term, "first")
  expect_error(ccm_suggest(network, list(first = "A")), "case", class = "coevrs_error_names")
})
