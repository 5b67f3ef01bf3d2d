test_that("a shared gain is marked on its branch in both panels", {
  tree <- ape::compute.brlen(ape::stree(16L, "balanced"), 1)
  profiles <- matrix(1:16 <= 4L, 16L, 2L, dimnames = list(tree$tip.label, c("x", "y")))
  marks <- drawn(plot(ccm_history(ccm_fit(profiles, tree, root = 0))), "GeomPoint")
  expected <- data.frame(x = 1.5 / 4 + c(0, 1.1), y = 2.5, shape = 24L)
  expect_equal(marks[names(expected)], expected)
})
