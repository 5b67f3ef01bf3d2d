table_of <- function(genes, edges) list2DF(list(genes = genes, edges = edges))

test_that("modules are matched one to one, and an unmatched one is wholly wrong", {
  truth <- table_of(list(letters[1:4], letters[11:12]), list(1:4, 8:9))
  found <- table_of(list(letters[1:3], letters[1:2]), list(1:5, 1:4))
  expect_equal(unname(local_accuracy(found, truth)), c(1.25 / 2, 1 / 2, 1 / 2, 1.2 / 2))
  expect_equal(unname(local_accuracy(found[0L, ], truth)), c(1, 0, 1, 0))
  expect_equal(local_overlap(found, truth), 0.5)
  expect_equal(local_overlap(truth, list(letters[11:12])), 0.5)
})
