test_that("every usual kind of table gives the same counts", {
  frame <- as.data.frame(small_table)
  tables <- list(
    frame, small_table + 0, Matrix::Matrix(small_table, sparse = TRUE),
    tibble::tibble(genome = rownames(frame), x = frame$x, y = factor(frame$y))
  )
  for (table in tables) {
    expect_identical(check_profiles(table), small_table)
  }
  expect_identical(check_profiles(small_table > 0L), pmin(small_table, 1L))
})

test_that("faulty tables are refused, naming the offenders", {
  expect_error(check_profiles(small_table - 1L), "negative.*\"-1\"", class = "coevrs_error_data")
  expect_error(check_profiles(replace(small_table, 5L, "x")), "\"b\"", class = "coevrs_error_data")
  expect_error(check_profiles(replace(small_table, 1L, Inf)), "large", class = "coevrs_error_data")
  expect_error(check_profiles(unname(small_table)), "row names", class = "coevrs_error_names")
  expect_error(check_profiles(small_table[, c(1L, 1L)]), "\"x\"", class = "coevrs_error_names")
  expect_error(check_profiles(list(1)), class = "coevrs_error_argument")
})

test_that("1,200 is a fraction only where another cell shows a decimal comma", {
  read <- function(other) read_counts(text_file("genome;x", "a;1,200", paste0("b;", other)))
  expect_error(read("3"), "thousands.*1,200", class = "coevrs_error_data")
  expect_identical(c(read("0,000")), c(2L, 0L))
})

test_that("a measurement among the genes is refused, pointing to the test of traits", {
  for (trait in list(c(41.5, 39, 50.2), c(0, 0.5, 0.25), c(1800, 2500, NA), c(-1, 0, 1))) {
    table <- cbind(small_table, trait)
    expect_error(check_profiles(table), "trait.*ccm_traits", class = "coevrs_error_data")
  }
  large <- cbind(small_table, family = c(800L, 900L, 700L))
  expect_identical(check_profiles(large, presence = FALSE), large)
  expect_identical(quietly(check_profiles(small_table * 0.3)), pmin(small_table, 1L))
  expect_identical(quietly(check_profiles(replace(small_table, 1L, 0.5))), small_table)
})
