values <- rbind(c(a = -2, b = 0, c = 0, d = 3), c(1, NA, 0.5, 1.5))

test_that("each transformation keeps missing labels missing", {
  expect_equal(unname(labels_rank(values)), rbind(c(1, 4, 4, 7) / 8, c(3, NA, 1, 5) / 6))
  expect_equal(unname(labels_discretise(values, c(0, 1))), rbind(c(0, 0, 0, 2), c(1, NA, 1, 2)))
  expect_equal(unname(labels_direction(values, 0.5)), rbind(c(-1, 0, 0, 1), c(1, NA, 0, 1)))
  expect_error(labels_discretise(values, c(2, 1)), class = "coevrs_error_argument")
})

test_that("means are over the observed genes of each group", {
  expect_message(means <- labels_mean(values, list(x = c("a", "b"), y = c("b", "zz"))), "zz")
  expect_equal(means[, ], cbind(x = c(-1, 1), y = c(0, NA)))
  expect_error(labels_mean(values, list(x = "zz")), class = "coevrs_error_names")
})

test_that("a simulated label gets the rank of an equal real one", {
  real <- matrix(c(0, 0, 0, 1), 8L, 4L, byrow = TRUE)
  copy <- matrix(c(0, 1, 1, 2), 8L, 4L, byrow = TRUE)
  ranks <- labels_rank(new_labels(real, five_tips(), letters[1:4], list(copy)))
  expect_equal(unname(ranks[1L, ]), c(3, 3, 3, 7) / 8)
  expect_equal(attr(ranks, "simulated")[[1L]][1L, ], c(3, 7, 7, 8) / 8)
})
