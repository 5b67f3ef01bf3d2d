test_that("names on one side only are dropped, with a message and a reason", {
  tree <- ape::read.tree(text = "((a:1,b:1):1,(c:1,d:1):1);")
  expect_message(
    matched <- match_tips(c("c", "b", "a", "50% {x}"), tree), "50% {x}",
    fixed = TRUE, class = "coevrs_message_dropped"
  )
  expect_identical(matched$tree$tip.label, c("a", "b", "c"))
  expect_identical(matched$dropped$name, c("50% {x}", "d"))
  expect_identical(matched$dropped$reason, c("not in the tree", "not in the table"))
})

test_that("when few names match, the error gives the likely cause", {
  tree <- ape::read.tree(text = "((A_x:1,B_x:1):1,(C_x:1,D_x:1):1);")
  tips <- tree$tip.label
  expect_error(match_tips(sub("_", " ", tips), tree), "underscores", class = "coevrs_error_names")
  expect_error(match_tips(tolower(tips), tree), "lower case", class = "coevrs_error_names")
  expect_error(match_tips(paste0(tips, ".faa"), tree), "suffix", class = "coevrs_error_names")
})

test_that("quoted labels match, and accented ones in the C locale too", {
  file <- text_file("(('a (1), b':1,B\u00e9a:1):1,c:1);")
  names <- c("a (1), b", "B\u00e9a", "c")
  withr::local_locale(c(LC_CTYPE = "C"))
  expect_identical(match_tips(names, ape::read.tree(file))$tree$tip.label, names)
})

test_that("quoted tips give the labels that plain ones do", {
  plain <- ape::read.tree(text = "((a:1,b:1):1,(c:1,d:1):1);")
  plain$tip.label[[1L]] <- "sp a"
  all_labels <- function(tree) {
    withr::local_seed(1L)
    counts <- read_profiles(case_file("quoted-tips", "counts.tsv"), tree)
    list(
      labels_from_counts(counts, tree), labels_from_profiles(counts > 1L, tree),
      labels_from_codons(case_file("quoted-tips", "gene.fa"), tree)
    )
  }
  expected <- quietly(all_labels(plain))
  expect_identical(expected[[1L]][["sp a", "f1"]], 7)
  for (name in c("tree.nwk", "all-quoted.nwk")) {
    expect_identical(quietly(all_labels(ape::read.tree(case_file("quoted-tips", name)))), expected)
  }
})
