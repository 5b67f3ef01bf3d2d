test_that("pairs are marked as known, inferred or both", {
  fit <- with_pairs(coevolved_fit, list(rbind(c(1, 5), c(2, 4))))
  marks <- plotted_pairs(fit, data.frame(site1 = c(1L, 7L), site2 = c(5L, 9L)), 0.5)
  expect_identical(marks$kind[marks$side < 0], c("Inferred and known", "Known only"))
  expect_identical(marks$kind[marks$side > 0], c("Inferred and known", "Inferred only"))
  arcs <- ggplot2::layer_data(plot(fit, known = NULL))
  expect_equal(unname(sapply(split(arcs$x, arcs$group), range)), cbind(c(1, 5), c(2, 4)))
})

test_that("every plot draws, even without pairs, and owns up to an unconverged fit", {
  withr::local_pdf(NULL)
  fit <- short_coevrj(coevolved$alignment, pair_model = "none")
  for (type in c("arcs", "contacts", "trace", "tree")) {
    expect_silent(print(plot(coevolved_fit, type)))
    expect_silent(figure <- print(plot(fit, type, known = NULL)))
    expect_match(figure$labels$caption, "NOT CONVERGED")
  }
})

test_that("near pairs are drawn nearly as high as far ones, and unknown arguments are refused", {
  fit <- with_pairs(coevolved_fit, list(rbind(c(1, 120), c(50, 54))))
  arcs <- ggplot2::layer_data(plot(fit, known = NULL))
  heights <- tapply(arcs$y, arcs$group, max)
  expect_gt(min(heights) / max(heights), 0.5)
  expect_error(plot(fit, main = "Mine"), "main", class = "coevrs_error_argument")
})
