# Extracted from test-coevrj.R:66

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "coevrs", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
refused <- function(pattern, kind, ...) {
  expect_error(coevrj(planted$alignment, ...), pattern, class = paste0("coevrs_error_", kind))
}
