# Extracted from test-coevrj-rounds.R:7

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "coevrs", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
fit <- short_coevrj(planted$alignment[1:5, ], pair_model = "none", iterations = 1500, max_draws = 200)
expect_identical(fit$runs[[2L]]$draws$iteration, seq(8, 1500, by = 8))
