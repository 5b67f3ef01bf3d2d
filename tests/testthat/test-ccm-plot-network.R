test_that("clusters are drawn apart, in their own colours, without using up random numbers", {
  network <- network_of(c("a", "b"), c("b", "c"), c("d", "e"), matrix(paste0("x", 1:80), 40L))
  withr::local_seed(1L)
  seed <- .Random.seed
  points <- drawn(ccm_plot_network(network), "GeomPoint")[1:5, ]
  expect_identical(.Random.seed, seed)
  expect_identical(match(points$colour, unique(points$colour)), c(1L, 1L, 1L, 2L, 2L))
  expect_gt(min(as.matrix(stats::dist(points[c("x", "y")]))[1:3, 4:5]), 1)
})
