test_that("estimates minimise the stated objective, and errors come from its Hessian", {
  for (n in c(1L, 2L, 4L)) {
    data <- simulated_genes(4L, 50L)
    fit <- ccm_fit(
      data$profiles[, 1:n, drop = FALSE], data$tree, centre = if (n == 2L) "zero" else "data"
    )
    objective <- objective_of(fit)
    theta <- unname(coef(fit))
    expect_lt(max(abs(slope_of(objective, theta))), 1e-3)
    expect_equal(fit$objective, objective(theta))
    expect_equal(fit$log_lik, ccm_loglik(fit$profiles, fit$tree, fit$alpha, fit$beta))
    if (n <= 2L) {
      hessian <- stats::optimHess(theta, objective)
      expect_equal(unname(vcov(fit)), solve(hessian), tolerance = 1e-3)
      expect_equal(fit$condition, kappa(hessian, exact = TRUE), tolerance = 1e-3)
    }
  }
})

test_that("genes that differ among clones leave a large fit exact", {
  expect_exact <- function(n_tips, length, miscalled) {
    data <- with_clones(simulated_genes(9L, n_tips, t(utils::combn(4L, 2L)), 0.5), length)
    data$profiles[miscalled, 1:4] <- 1L - data$profiles[miscalled, 1:4]
    fit <- ccm_fit(data$profiles, data$tree)
    expect_gt(min(fit$alpha[1:4]), 6)
    objective <- objective_of(fit)
    theta <- unname(coef(fit))
    expect_equal(fit$objective, objective(theta))
    for (k in c(1:4, 20L)) {
      step <- replace(0 * theta, k, 0.01)
      rise <- c(objective(theta + step), objective(theta - step)) - fit$objective
      expect_lt(abs(diff(rise)) / 0.02, 2e-3)
      expect_equal(sum(rise) / 1e-4, solve(vcov(fit))[k, k], tolerance = 0.04)
    }
  }
  expect_exact(12L, 1e-4, c(1L, 17L, 30L))
  skip_on_cran()
  # Here the slowed genes make a false minimum.
  expect_exact(30L, 1e-5, c(1L, 17L, 50L))
})

test_that("one gene without a penalty has ape's rates", {
  data <- simulated_genes(2L)
  gene <- data$profiles[, 1L]
  fit <- ccm_fit(gene, data$tree, penalty = 0)
  theirs <- ape::ace(gene, data$tree, "discrete", model = "ARD")
  expect_equal(unname(exp(fit$alpha + c(-1, 1) * fit$beta[[1L]])), theirs$rates, tolerance = 1e-3)
})

test_that("the unit of branch length moves only the rates", {
  data <- simulated_genes(3L)
  fit <- tidy(ccm_fit(data$profiles, data$tree))
  for (unit in c(1e-6, 1e6)) {
    tree <- data$tree
    tree$edge.length <- tree$edge.length * unit
    scaled <- tidy(ccm_fit(data$profiles, tree))
    expect_equal(scaled$estimate + log(unit) * (fit$term == "rate"), fit$estimate, tolerance = 1e-6)
    expect_equal(scaled$std.error, fit$std.error, tolerance = 1e-6)
  }
})

test_that("the order of rows, tips and columns changes nothing, even for identical genes", {
  data <- simulated_genes(3L)
  profiles <- cbind(data$profiles, d = data$profiles[, "a"])
  fit <- ccm_fit(profiles, data$tree, threads = 1L)
  turned <- ape::read.tree(text = ape::write.tree(ape::ladderize(data$tree), digits = 17L))
  other <- ccm_fit(profiles[120:1, 4:1], turned)
  expect_equal(other$alpha[4:1], fit$alpha, tolerance = 1e-12)
  expect_equal(other$beta[4:1, 4:1], fit$beta, tolerance = 1e-12)
})

test_that("random starts find nothing better", {
  withr::local_seed(1L)
  data <- simulated_genes(12L, 40L, cbind(1:6, 7:12), 1.5)
  rust <- ccm_data(data$profiles, data$tree)$rust
  sets <- utils::combn(12L, 2L)
  best <- function(...) fit_sets(rust, sets, letters[1:12], integer(), 2L, ...)$objective
  random <- replicate(10L, best(stats::rnorm(5L * ncol(sets))))
  expect_lt(max(best() - apply(random, 1L, min)), 0.01)
})

test_that("constant genes and singletons get no p-value, and a single origin is flagged", {
  tree <- ape::compute.brlen(ape::stree(64L, "balanced"))
  twice <- function(gene) matrix(gene, 64L, 2L, dimnames = list(tree$tip.label, c("x", "y")))
  link <- function(gene) tidy(ccm_fit(twice(gene), tree))[5L, c("p.value", "status")]
  expect_equal(link(1L), data.frame(p.value = NA_real_, status = "constant"), ignore_attr = TRUE)
  expect_equal(
    link(1:64 == 1L), data.frame(p.value = NA_real_, status = "singleton"), ignore_attr = TRUE
  )
  expect_identical(link(1:64 <= 16L)$status, "single_origin")
  expect_identical(link(1:64 %% 8L < 2L)$status, "ok")
})

test_that("the paper's rule raises the penalty until the condition number is under 200", {
  data <- simulated_genes(2L)
  twins <- cbind(x = data$profiles[, 1L], y = data$profiles[, 1L])
  fit <- ccm_fit(twins, data$tree, penalty = "auto")
  expect_lt(fit$condition, 200)
  expect_gte(ccm_fit(twins, data$tree, penalty = fit$penalty / 2)$condition, 200)
})

test_that("a fit that cannot converge says so, and too many genes are refused", {
  data <- simulated_genes(13L, 20L)
  expect_warning(
    fit <- ccm_fit(data$profiles[, 1:2] * NA, data$tree, 0), class = "coevrs_warning_convergence"
  )
  expect_identical(unique(tidy(fit)$status), "not_converged")
  expect_error(ccm_fit(data$profiles, data$tree), "ccm_prune", class = "coevrs_error_limit")
})
