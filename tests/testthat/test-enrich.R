genes <- paste0("g", 1:60)

test_that("p-values are Fisher's, adjusted over every set and term", {
  terms <- list(x = genes[1:10], y = genes[8:30], z = genes[31:60])
  result <- quietly(enrich(list(a = genes[c(1:6, 20)], b = genes[55:60]), terms))
  fisher <- function(set, term) {
    stats::fisher.test(genes %in% set, genes %in% term, alternative = "greater")$p.value
  }
  p <- c(sapply(terms, fisher, set = genes[c(1:6, 20)]), sapply(terms, fisher, set = genes[55:60]))
  expect_equal(result$p, unname(sort(p)[1:3]))
  expect_equal(result$p_adjusted, unname(sort(p.adjust(p, "BH"))[1:3]))
  expect_equal(paste(result$set, result$term), c("a x", "b z", "a y"))
  expect_equal(result$genes[[1L]], genes[1:6])
})

test_that("the parent-child test compares a term with the union of its parents", {
  terms <- list(C0 = genes[1:5], A = genes[6:12], B = genes[11:20], D = genes[21:60])
  result <- quietly(enrich(genes[c(1:4, 15, 40)], terms, small_obo()))
  row.names(result) <- result$term
  expect_equal(result["C", "p"], sum(dhyper(4:5, 5, 15, 5)))
  expect_equal(result["A", "p"], sum(dhyper(4:6, 12, 48, 6)))
  expect_equal(result["root", "p"], 1)
  expect_equal(result["A", "name"], "5% {of} a")
})

test_that("genes outside the universe are listed, and no match at all is an error", {
  terms <- list(x = genes[1:10])
  expect_message(result <- enrich(c("g1", "h{1}"), terms, universe = genes), "h{1}", fixed = TRUE)
  expect_equal(attr(result, "dropped")$name, "h{1}")
  expect_equal(result$p, 10 / 60)
  expect_error(enrich("G1", terms), "case", class = "coevrs_error_names")
  expect_equal(nrow(quietly(enrich(list(), terms))), 0L)
})

test_that("modules are compared with the genes that were searched", {
  sim <- planted(1L, module_edges = 6L)
  modules <- local_search(sim$labels)
  terms <- list(searched = colnames(sim$labels), others = genes)
  expect_equal(enrich(modules, terms)$p, 1)
  expect_lt(enrich(modules, terms, universe = unlist(terms))$p, 0.01)
})

test_that("the universe stays with modules and networks, however they are filtered", {
  terms <- list(scanned = genes[1:10], others = genes[11:60])
  modules <- new_table(list(
    module = 1:2, genes = list_column(list(genes[1:4], genes[5:8]), universe = genes[1:10])
  ))
  forms <- list(subset(modules, module == 1L), subset(as.data.frame(modules), module == 1L))
  network <- network_of(genes[1:2], genes[2:3], genes[3:4])
  forms <- c(forms, list(modules$genes[1L], igraph::set_graph_attr(network, "genes", genes[1:10])))
  for (sets in forms) {
    expect_equal(enrich(sets, terms)$p, 1)
  }
  expect_equal(quietly(enrich(network, terms))$p, choose(10, 4) / choose(60, 4))
})

test_that("modules and networks that 0.3.0 stored do not fall back on the whole annotation", {
  stored <- function(name) readRDS(test_path("stored", "0.3.0", name))
  modules <- stored("local.rds")$modules
  terms <- list(searched = colnames(attr(modules, "labels")), others = paste0("other", 1:500))
  expect_identical(searched_genes(subset(modules, n_genes > 1L)), terms$searched)
  network <- stored("ccm.rds")$clustered
  terms$searched <- colnames(stored("ccm.rds")$profiles)
  expect_message(found <- enrich(network, terms), class = "coevrs_message_universe")
  expect_equal(unique(found$p), 1)
})

test_that("the universe is named whenever it is the whole annotation by default", {
  terms <- list(a = letters[1:5], b = letters[6:26])
  expect_message(enrich(c("a", "b"), terms), "all 26", class = "coevrs_message_universe")
  expect_silent(enrich(c("a", "b"), terms, universe = letters))
  expect_silent(enrich(list_column(list(c("a", "b")), letters[1:9]), terms))
})
