test_that("selecting genes and arithmetic reach the simulated genes", {
  values <- matrix(as.double(1:24), 8L)
  labels <- new_labels(values, five_tips(), c("x", "y", "z"), list(-values))
  expect_equal(attr(labels[, c("z", "x")], "simulated"), list(-values[, c(3L, 1L)]))
  expect_equal(attr(abs(1 - labels * 2), "simulated"), list(1 + 2 * values))
  expect_equal(attr(labels > 0, "simulated"), list(values < 0))
  expect_identical(class(labels[1:2, ]), c("matrix", "array"))
  expect_identical(class(t(labels)), c("matrix", "array"))
  expect_output(print(labels), "3 genes on 8 branches")
})

test_that("recoding by a condition reaches the simulated genes", {
  values <- matrix(as.double(1:24), 8L)
  labels <- new_labels(values, five_tips(), c("x", "y", "z"), list(25 - values))
  expect_equal(attr(labels * (labels > 20), "simulated"), list((25 - values) * (values < 5)))
  labels[labels > 3 & labels < 30] <- 3
  expect_equal(c(labels), c(pmin(values, 3)))
  expect_equal(attr(labels, "simulated"), list(pmin(25 - values, 3)))
  labels[1L, "y"] <- NA
  expect_identical(which(is.na(labels)), 9L)
})
