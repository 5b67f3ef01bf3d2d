test_that("linked genes are drawn side by side", {
  data <- simulated_genes(5L, 300L, cbind(1L, 4L))
  for (x in list(ccm_scan(data$profiles, data$tree), ccm_fit(data$profiles, data$tree))) {
    cells <- plot(x)$layers[[1L]]$data
    strongest <- cells[which.max(cells$value), ]
    expect_identical(abs(strongest$x - strongest$y), 1L)
    expect_identical(nrow(drawn(plot(x), "GeomRaster")), 25L)
  }
})
