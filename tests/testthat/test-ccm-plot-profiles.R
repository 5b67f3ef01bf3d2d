test_that("each genome's row is drawn at its tip", {
  plot <- ccm_plot_profiles(tiny_profiles[4:1, ], tiny_tree, c("y", "x"))
  expect_identical(plot$layers[[1L]]$data$share, c(1, 0, 0, 0, 1, 0, NA, 1))
})

test_that("many genomes are drawn as shares", {
  data <- simulated_genes(2L, 900L)
  cells <- ccm_plot_profiles(data$profiles, data$tree)$layers[[1L]]$data
  expect_identical(nrow(cells), 600L)
  expect_equal(mean(cells$share), mean(data$profiles))
})
