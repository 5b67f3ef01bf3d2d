ladder <- newick("(((((((a,b),c),d),e),f),g),h);")

test_that("the four measures match their definitions, with ties and missing labels", {
  fewest_changes <- function(x) {
    x <- x[!is.na(x)]
    kept <- as.matrix(expand.grid(rep(list(c(TRUE, FALSE)), length(x))))
    length(x) - max(rowSums(kept)[apply(kept, 1L, function(keep) !is.unsorted(x[keep]))])
  }
  for (seed in 1:10) {
    set.seed(seed)
    labels <- matrix(as.double(sample(9L, 14L * 5L, TRUE)), 14L)
    labels[sample(70L, seed %% 4L)] <- NA
    x <- labels[1:7, ]
    value <- function(...) local_measure(labels, ladder, 1:5, sample(7L), ...)
    expect_equal(value("distance"), max(dist(t(x), "manhattan")))
    expect_equal(value("correlation"), 1 - min(cor(x, method = "spearman", use = "pairwise")))
    expect_equal(value("state", state = 2), max(colSums(x != 2, na.rm = TRUE)))
    expect_equal(value("trend", direction = "up"), max(apply(x, 2L, fewest_changes)))
    expect_equal(value("trend", direction = "down"), max(apply(-x, 2L, fewest_changes)))
  }
})

test_that("what cannot be measured is NA or an error", {
  labels <- cbind(flat = rep(1, 14L), x = 1:14)
  expect_identical(local_measure(labels, ladder, 1:2, 1:6, "correlation"), NA_real_)
  expect_error(local_measure(labels, ladder, 1:2, 6:8, "trend"), "path", class = "coevrs_error")
  expect_error(local_measure(labels, ladder, "y", 1:3), "\"y\"", class = "coevrs_error_names")
  expect_error(local_measure(labels, ladder, 1L, 99L), "99", class = "coevrs_error_names")
})
