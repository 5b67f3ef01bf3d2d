test_that("every form of sets gives the same list", {
  sets <- list(`1` = c("a", "b"), `2` = "c")
  modules <- data.frame(n = 1:2)
  modules$genes <- unname(sets)
  expect_identical(check_gene_sets(modules), sets)
  expect_identical(check_gene_sets(list(c("a", "b", "a"), factor("c"))), sets)
  expect_error(check_gene_sets(mean), class = "coevrs_error_argument")
  skip_if_not_installed("igraph")
  network <- igraph::make_graph(c("a", "b", "c", "d"))
  expect_identical(check_gene_sets(network), list(`1` = c("a", "b"), `2` = c("c", "d")))
  network <- igraph::set_vertex_attr(network, "cluster", value = c(1, 1, 2, NA))
  expect_identical(check_gene_sets(network), sets)
})

test_that("every form of annotation gives the same list", {
  terms <- list(y = c("100000", "2"), x = "2")
  pairs <- data.frame(term = c("y", "y", "x", "x", ""), gene = c(1e5, 2, 2, 2, 3))
  expect_message(expect_identical(check_annotation(pairs), terms), "1 entry")
  expect_identical(check_annotation(unname(pairs[1:4, 2:1])), terms)
  expect_identical(check_annotation(terms), terms)
  expect_error(check_annotation(iris), class = "coevrs_error_argument")
})

test_that("spaces around a gene's name mean nothing", {
  pairs <- data.frame(gene = c(" a ", "b\u00a0", "c"), term = c("x", "x", "y"))
  expect_equal(quietly(enrich(c("a", "b"), pairs))$overlap, 2L)
})

test_that("a matrix of names counts as its names, and a name in another encoding is kept", {
  expect_identical(check_gene_names(matrix(c("a", " b", "b", "c"), 2L), "x"), c("a", "b", "b", "c"))
  expect_null(dim(check_gene_names(matrix(c(1, 2, 2, 3), 2L), "x")))
  expect_identical(check_gene_names(c("caf\xe9", "a "), "x"), c("caf\xe9", "a"))
})
