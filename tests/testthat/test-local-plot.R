test_that("the module's branches are lit, level with their labels", {
  sim <- planted(1L, module_edges = 6L)
  modules <- local_search(sim$labels)
  for (zoom in c(FALSE, TRUE)) {
    layers <- ggplot2::ggplot_build(plot(modules, zoom = zoom))$data
    lit <- layers[[1L]][layers[[1L]]$colour == "black", ]
    level <- lit[lit$y == lit$yend, ]
    expect_equal(nrow(level), 6L)
    cells <- Find(function(layer) nrow(layer) %% 60L == 0L && !is.null(layer$fill), layers)
    expect_setequal(cells$y[cells$alpha == 1], level$y)
  }
  expect_error(plot(modules, 9L), class = "coevrs_error_argument")
})

test_that("a module of rates has centred colours, and tips that can be read on a large tree", {
  sim <- rate_trees(1L, 60L, 150L, shared = 8L)
  labels <- labels_from_trees(sim$genes, sim$tree)
  for (figure in list(plot(local_search(labels)), plot(local_pairs(labels)))) {
    expect_equal(sum(figure$scales$get_scales("fill")$limits), 0)
    drawn <- drawn_labels(figure, 7, 6)
    expect_legible(figure, nrow(drawn), 7, 6)
    expect_gt(sum(drawn$label %in% sim$tree$tip.label & drawn$size >= 5), 20L)
  }
})
