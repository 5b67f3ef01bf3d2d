test_that("probabilities and Bayes factors follow the paper", {
  draws <- c(rep(list(rbind(c(3, 9), c(1, 2))), 3L), rep(list(rbind(c(3, 9))), 196L), list(NULL))
  found <- coevrj_pairs(with_pairs(coevolved_fit, draws), 0)
  prior <- 2 * (202 / 200) / (120 * 119)
  expect_identical(found$site1, c(3L, 1L))
  expect_equal(found$probability, c(199, 3) / 200)
  expect_equal(found$bayes_factor, c(199, 3 / 197) / (prior / (1 - prior)))
  expect_identical(found$significant, c(TRUE, FALSE))
  expect_equal(found$q, c(1.5, 99.5) / 201)
  expect_identical(found$profile, c("AA,CC", "AA,CC"))
  expect_named(coevrj_pairs(with_pairs(coevolved_fit, list(NULL))), names(found))
  expect_error(coevrj_pairs(found), class = "coevrs_error_argument")
})

test_that("a large Bayes factor alone is not significant", {
  found <- coevrj_pairs(with_pairs(coevolved_fit, c(list(cbind(1, 2)), vector("list", 9L))))
  expect_gt(found$bayes_factor, 1000)
  expect_false(found$significant)
})

test_that("pairs come with their evidence, and in a reference's numbering", {
  fit <- with_pairs(gappy_fit, list(rbind(c(1, 7), c(2, 6))))
  found <- coevrj_pairs(fit, reference = "b")
  expect_identical(found$n_sequences, c(4L, 2L))
  expect_identical(c(found$position1, found$position2), c(1L, NA, 5L, 4L))
  expect_identical(coevrj_dot_bracket(fit, reference = "b"), "(...)")
  expect_error(coevrj_pairs(fit, reference = "z"), "\"z\"", class = "coevrs_error_names")
})

test_that("a pair's profile is its commonest", {
  draws <- list(c(1L, 2L, 33L, 3L, 4L, 72L), c(1L, 2L, 72L), c(1L, 2L, 72L))
  expect_identical(pair_table(draws, 4L, profiles = TRUE)$profile, c("AT,CG", "AT,CG"))
})

test_that("dot-bracket notation is read back, pseudoknots included", {
  pairs <- data.frame(site1 = c(1L, 2L, 3L, 4L, 12L), site2 = c(8L, 7L, 9L, 10L, 13L))
  text <- coevrj_dot_bracket(with_pairs(coevolved_fit, list(as.matrix(pairs))))
  expect_identical(substr(text, 1L, 14L), "(([{..))]}.().")
  expect_identical(structure_pairs(text, 120L), pairs)
  expect_identical(coevrj_dot_bracket(with_pairs(coevolved_fit, list(NULL))), strrep(".", 120L))
})
