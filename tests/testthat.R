library(testthat)
library(coevrs)

test_check("coevrs")
