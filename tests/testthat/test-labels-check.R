test_that("labels follow their clades when the tree is reordered", {
  tree <- five_tips()
  other <- newick("(((e,d),c),(b,a));")
  size_below <- function(tree) ape::node.depth(tree) + 10 * (node_names(tree) == "d")
  on_branches <- as_labels(cbind(g = size_below(tree)[tree$edge[, 2L]]), tree)
  expect_equal(c(as_labels(on_branches, other)), size_below(other)[other$edge[, 2L]])
  expect_equal(c(as_labels(label_values(on_branches), other)), size_below(other)[other$edge[, 2L]])
  expect_equal(c(as_labels(as_labels(cbind(size_below(tree)), tree), other)), size_below(other))
})

test_that("labels that do not fit the tree are refused by name", {
  tree <- five_tips()
  labels <- as_labels(matrix(1:16, 8L), tree)
  expect_error(as_labels(labels, newick("((a,c),(b,(d,e)));")), "a..c", class = "coevrs_error_tree")
  other_tips <- newick("((a,b),(c,(d,f)));")
  expect_error(as_labels(labels, other_tips), "\"f\"", class = "coevrs_error_names")
  expect_error(as_labels(t(labels), tree), "must be columns", class = "coevrs_error_data")
  misplaced <- matrix(1:8, dimnames = list(c("a", 2:8), NULL))
  expect_error(as_labels(misplaced, tree), "\"a\"", class = "coevrs_error_names")
})

test_that("text and infinite cells are named, and missing ones stay missing", {
  frame <- data.frame(x = 1:8, `5% {y}` = c("1,5", "NA", 3:7, "oops"), check.names = FALSE)
  expect_error(as_labels(frame, five_tips()), "oops.*5% \\{y\\} on row 8", class = "coevrs_error")
  frame[8L, 2L] <- "8"
  expect_equal(unname(as_labels(frame, five_tips())[1:3, 2L]), c(1.5, NA, 3))
  expect_error(as_labels(cbind(c(1:7, Inf)), five_tips()), "Inf", class = "coevrs_error_data")
})

test_that("a simulated gene lacks the labels that its real gene lacks", {
  labels <- new_labels(cbind(c(NA, 2:8)), five_tips(), "g", list(cbind(8:1)))
  expect_equal(attr(as_labels(labels, five_tips()), "simulated"), list(cbind(c(NA, 7:1))))
})

test_that("labels that are all NA are refused", {
  expect_error(as_labels(matrix(NA, 8L, 3L), five_tips()), "Every", class = "coevrs_error_data")
  unknown <- matrix(NA_integer_, 5L, 2L, dimnames = list(letters[1:5], c("x", "y")))
  expect_error(labels_from_counts(unknown, five_tips()), class = "coevrs_error_data")
  expect_error(labels_from_profiles(unknown, five_tips()), class = "coevrs_error_data")
})
