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

test_that("an alignment in another frame is left out, and the frame is named", {
  files <- test_path("cases", "wrong-frame", c("in-frame.fa", "shifted.fa", "tree.nwk"))
  gene <- read_alignment(files[[1L]])
  shifted <- read_alignment(files[[2L]])
  firsts <- seq(1L, ncol(shifted), 3L)
  codons <- apply(as.character(shifted), 1L, function(x) {
    paste0(x[firsts], x[firsts + 1L], x[firsts + 2L])
  })
  at_stops <- firsts[apply(codons, 1L, function(x) any(x %in% c("taa", "tag", "tga")))]
  genes <- list(
    good = gene, second = shifted, third = gene[, 2:(ncol(gene) - 2L)],
    reverse = do.call(rbind, lapply(rownames(gene), function(i) ape::complement(gene[i, ]))),
    stopless = shifted[, -outer(at_stops, 0:2, `+`)]
  )
  labels <- suppressMessages(labels_from_codons(genes, read_tree(files[[3L]]), "dS"))
  dropped <- attr(labels, "dropped")
  expect_identical(colnames(labels), "good")
  expect_identical(
    sub(".*frame (..).*", "\\1", dropped$reason[match(names(genes)[-1L], dropped$name)]),
    c("+2", "+3", "-1", "+2")
  )
})

test_that("quotes around the tree's tips change nothing", {
  gene <- read_alignment(test_path("cases", "wrong-frame", "in-frame.fa"))[1:4, ]
  values <- function(text) labels_from_codons(gene, ape::read.tree(text = text), "dS")[, 1L]
  expect_identical(values("(('a','b'),('c','d'));"), values("((a,b),(c,d));"))
})

test_that("a stop that all sequences share, as for selenocysteine, is no wrong frame", {
  gene <- as.character(read_alignment(test_path("cases", "wrong-frame", "in-frame.fa")))
  gene[, 31:33] <- rep(c("t", "g", "a"), each = nrow(gene))
  tree <- read_tree(test_path("cases", "wrong-frame", "tree.nwk"))
  expect_message(labels <- labels_from_codons(list(g = gene), tree, "dS"), "stop codons inside")
  expect_identical(colnames(labels), "g")
})

test_that("a wrong frame is found under a wrong code too", {
  data(woodmouse, package = "ape", envir = environment())
  genes <- list(good = woodmouse[, 1:960], shifted = woodmouse[, 2:961])
  labels <- suppressMessages(labels_from_codons(genes, ape::nj(ape::dist.dna(woodmouse)), "dN"))
  expect_identical(colnames(labels), "good")
})
