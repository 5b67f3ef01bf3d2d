test_that("the module's branches are lit, level with their labels", {
  sim <- planted(1L, module_edges = 6L)
  modules <- local_search(sim$labels)
  for (zoom in c(FALSE, TRUE)) {
    layers <- ggplot2::ggplot_build(plot(modules, zoom = zoom))$data
    lit <- layers[[1L]][layers[[1L]]$colour == "#D55E00", ]
    level <- lit[lit$y == lit$yend, ]
    expect_equal(nrow(level), 6L)
    expect_setequal(layers[[2L]]$y[layers[[2L]]$alpha == 1], level$y)
  }
  expect_error(plot(modules, 9L), class = "coevrs_error_argument")
})
