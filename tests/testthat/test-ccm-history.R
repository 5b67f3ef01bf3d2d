test_that("states and expected changes match an enumeration", {
  fit <- ccm_fit(tiny_profiles, tiny_tree)
  history <- ccm_history(fit)
  all <- enumerate_histories(tiny_profiles, tiny_tree, fit$alpha, fit$beta)
  posterior <- all$weight / sum(all$weight)
  states <- apply(all$nodes, 2L, function(state) colSums(posterior * all$states[state, ]))
  expect_equal(history$states, t(states), ignore_attr = TRUE)
  # Van Loan's block matrix integrates the gains of x along a branch.
  gains <- all$q * outer(all$states[, 1L] == 0L, all$states[, 1L] == 1L)
  for (e in seq_len(nrow(tiny_tree$edge))) {
    block <- Matrix::expm(
      rbind(cbind(all$q, gains), cbind(0 * gains, all$q)) * tiny_tree$edge.length[[e]]
    )
    given_ends <- as.matrix(block[1:4, 5:8] / block[1:4, 1:4])
    expect_equal(
      history$gains[[e, "x"]], sum(posterior * given_ends[all$nodes[, tiny_tree$edge[e, ]]])
    )
  }
})

test_that("the closed form for a gene alone agrees with the general history", {
  data <- simulated_genes(2L)
  for (root in c("flat", "stationary")) {
    fit <- ccm_fit(data$profiles, data$tree, root = root, zero = c("a", "b"))
    alone <- trace_history(ccm_data(data$profiles, data$tree, root), threads = 1L)
    expect_equal(tidy(alone), tidy(ccm_history(fit)), tolerance = 1e-4)
  }
  expect_output(print(alone), "2 genes on 238 branches")
})
