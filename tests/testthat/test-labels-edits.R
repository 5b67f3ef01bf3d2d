counted <- function() {
  values <- matrix(as.double(rep(c(-2, 0, 0, 1, 3, 0, 2), length.out = 64L)), 8L)
  new_labels(values, five_tips(), paste0("g", 1:8), list(values[8:1, ]))
}
null_of <- function(labels) attr(as_labels(labels, five_tips()), "simulated")

test_that("a recoding reaches the simulated genes, whatever made it", {
  labels <- counted()
  copy <- null_of(labels)[[1L]]
  expect_equal(null_of(pmin(labels, 1)), list(pmin(copy, 1)))
  expect_equal(null_of(pmax(labels, 0) * 2), list(pmax(copy, 0) * 2))
  expect_equal(null_of(ifelse(labels > 0, 5, 7)), list(ifelse(copy > 0, 5, 7)))
  labels[] <- c(labels)^2
  expect_equal(null_of(labels), list(copy^2))
  labels[2L, ] <- 0
  expect_equal(null_of(labels), list(copy^2 * (1:8 != 2L)))
})

test_that("a correction keeps the simulated genes, and a rewriting drops them", {
  labels <- counted()
  before <- null_of(labels)
  labels[1L, 1L] <- 9
  expect_equal(null_of(labels), before)
  labels[] <- seq_len(64L)
  expect_message(expect_length(null_of(labels), 0L), "simulated genes")
})

test_that("cbind() joins the simulated genes, and matches the branches", {
  labels <- counted()
  other <- as_labels(labels[, 4:8], ape::reorder.phylo(five_tips(), "postorder"))
  expect_equal(cbind(labels[, 1:3], other), labels)
  expect_identical(class(cbind(labels, 1)), c("matrix", "array"))
  on_nodes <- as_labels(matrix(1, 9L), five_tips())
  expect_error(cbind(labels, on_nodes), class = "coevrs_error_data")
})

test_that("a rewriting of continuous labels is no recoding", {
  withr::local_seed(1L)
  values <- matrix(stats::rnorm(800L), 8L)
  labels <- new_labels(values, five_tips(), paste0("g", 1:100), list(values[8:1, ]))
  expect_lte(max(null_of(pmin(labels, 1))[[1L]]), 1)
  labels[] <- apply(values, 2L, rank)
  expect_message(expect_length(null_of(labels), 0L), "simulated genes")
})

test_that("cbind() takes what base R's takes, and says when it loses the simulated genes", {
  labels <- counted()
  trait <- 1:8
  expect_identical(colnames(cbind(labels, trait, b = trait))[9:10], c("trait", "b"))
  expect_identical(ncol(cbind(log(abs(labels)), log(abs(labels[, 1:2])))), 10L)
  expect_equal(cbind(labels[, integer()], labels), labels)
  expect_type(cbind(labels > 0, labels < 0), "logical")
  expect_message(cbind(labels, as_labels(cbind(trait), five_tips())), "simulated genes")
})
