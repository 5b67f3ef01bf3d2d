test_that("values are checked against the model, and shares are scaled and ordered", {
  model <- coevrj_model("coev", "gtr_gamma", NULL)
  values <- check_values(list(freqs = c(U = 4, G = 3, A = 1, C = 2), s = 1, r = 1, d = 2), model)
  expect_equal(values, list(freqs = 1:4 / 10, rds = c(0.25, 0.5, 0.25)))
  refused <- function(pattern, ...) {
    expect_error(check_values(list(...), model), pattern, class = "coevrs_error_argument")
  }
  refused("no \"kappa\"", kappa = 2)
  refused("together", r = 1)
  refused("6 numbers", rates = 1:4)
  refused("shape", shape = NA)
  refused("a name for each", 2)
})

test_that("profiles are named and read back", {
  expect_identical(profile_names(c(72L, 0L, 33825L)), c("AT,CG", NA, "AA,CC,GG,TT"))
  expect_identical(profile_bits(c("CG,AU", "AA,CC,GG,TT")), c(72L, 33825L))
  for (profile in c("AT", "AT,GT", "AT,CX", NA)) {
    expect_error(profile_bits(profile), "differ at both", class = "coevrs_error_argument")
  }
})

test_that("a quoted tip label matches its sequence", {
  alignment <- sequences(`a b` = "AC", c = "AG", d = "CG", e = "CT")
  quoted <- ape::read.tree(text = "('a b':1,c:2,(d:1,e:1):1);")
  plain <- quoted
  plain$tip.label[[1L]] <- "a b"
  expect_identical(coevrj_loglik(alignment, quoted), coevrj_loglik(alignment, plain))
})
