# Extracted from test-coevrj.R:4

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "coevrs", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
expect_true(planted_fit$converged)
found <- coevrj_pairs(planted_fit, 0.95)
expect_equal(found[order(found$site1), c(1:2, 4L)], attr(planted$alignment, "pairs"), ignore_attr = TRUE)
