test_that("two sequences give the distances of PAML's yn00", {
  data(woodmouse, package = "ape", envir = environment())
  pair <- woodmouse[c(1L, 9L), 61:900]
  tree <- newick(paste0("(", toString(rownames(pair)), ");"))
  distance <- function(value) labels_from_codons(list(g = pair), tree, value, code = 2L)[[1L]]
  # From yn00 4.9j, with icode = 1 and weighting = 0.
  expect_equal(round(c(distance("dN"), distance("dS")), 4L), c(0.0032, 0.0644))
})

test_that("changes are placed on their branch, and an undefined ratio is named", {
  base <- rep(c("gct", "aaa", "ggt", "ttc", "cca", "acg"), 10L)
  gene <- rbind(a = base, b = base, c = base, d = base, e = base)
  gene[c("d", "e"), 1:2] <- rep(c("gcc", "gaa"), each = 2L)
  gene["a", 4L] <- "tac"
  gene["b", 5L] <- "---"
  bases <- t(apply(gene, 1L, function(codons) unlist(strsplit(codons, ""))))
  changed <- function(value) names(which(labels_from_codons(bases, five_tips(), value)[, 1L] > 0))
  expect_setequal(changed("dN"), c("a", "d..e"))
  expect_setequal(changed("dS"), "d..e")
  genes <- list(g = bases, shifted = bases[, -1L])
  labels <- suppressMessages(labels_from_codons(genes, five_tips()))
  expect_identical(names(which(!is.na(labels[, "g"]))), "d..e")
  expect_true(all(c("shifted", "g on a") %in% attr(labels, "dropped")$name))
})
