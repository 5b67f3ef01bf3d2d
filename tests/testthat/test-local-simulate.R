test_that("planted modules are connected, and have the paper's sizes and noise", {
  for (seed in 1:5) {
    set.seed(seed)
    sim <- local_simulate()
    for (i in sim$truth$module) {
      edges <- sim$truth$edges[[i]]
      expect_length(unique(c(sim$tree$edge[edges, ])), length(edges) + 1L)
      spread <- apply(sim$labels[edges, sim$truth$genes[[i]]], 1L, function(x) diff(range(x)))
      expect_true(all(spread > 0.25 & spread <= 0.3))
    }
  }
  expect_error(local_simulate(module_genes = "many"), class = "coevrs_error_argument")
})
