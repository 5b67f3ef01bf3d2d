test_that("states and expected changes match an enumeration", {
  fit <- ccm_fit(tiny_profiles, tiny_tree)
  history <- ccm_history(fit, joint = TRUE)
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
    expect_equal(tidy(alone), tidy(ccm_history(fit, joint = TRUE)), tolerance = 1e-4)
  }
  expect_output(print(alone), "238 branches")
})

test_that("a gene's history does not depend on the genes that it was fitted with", {
  data <- simulated_genes(3L, strength = 2)
  history <- function(genes, ...) ccm_history(ccm_fit(data$profiles[, genes], data$tree), ...)
  alone <- ccm_history(ccm_fit(data$profiles[, 1L, drop = FALSE], data$tree), joint = TRUE)
  expect_equal(history(1:3)$gains[, 1L], alone$gains[, 1L], tolerance = 1e-3)
  expect_gt(max(abs(history(1:3, joint = TRUE)$gains[, 1L] - alone$gains[, 1L])), 0.1)
})

test_that("a branch's two tips have it as their last common ancestor", {
  withr::local_seed(1L)
  tree <- ape::reorder.phylo(ape::di2multi(ape::rtree(40L), 0.2), "postorder")
  branches <- describe_branches(tree)
  inner <- which(branches$genomes > 1L)
  ancestors <- apply(branches[inner, c("first", "last")], 1L, ape::getMRCA, phy = tree)
  expect_identical(unname(ancestors), tree$edge[inner, 2L])
})

test_that("the reported history is the most probable of all", {
  withr::local_seed(1L)
  for (i in 1:12) {
    tree <- ape::di2multi(ape::rtree(8L), 0.15)
    profile <- matrix(sample(c(0, 0, 0, 1, 1, 1, i %% 2, NA)), dimnames = list(tree$tip.label, "x"))
    fit <- ccm_fit(profile, tree, root = "flat")
    all <- enumerate_histories(profile, tree, fit$alpha, fit$beta)
    same <- colSums(t(all$nodes) == 1L + ccm_history(fit)$likeliest[, 1L]) == ncol(all$nodes)
    expect_equal(all$weight[same], max(all$weight), tolerance = 1e-4)
  }
})
