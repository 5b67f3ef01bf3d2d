test_that("random trees are read as ape reads them", {
  withr::local_seed(1L)
  for (n in c(2L, 3L, 30L)) {
    tree <- ape::di2multi(ape::makeNodeLabel(ape::rtree(n)), 0.2)
    for (text in c(ape::write.tree(tree), gsub(":[0-9.e-]+", "", ape::write.tree(tree)))) {
      expected <- ape::read.tree(text = text)
      expect_equal(unclass(parse_newick(text))[names(expected)], unclass(expected)[names(expected)])
    }
  }
})

test_that("quoted labels keep their punctuation", {
  tree <- read_tree(text_file("(('E. coli ''D i14''':1,", "'a (1), b: [c];':1):1,c[it's]:1);"))
  expect_identical(tree$tip.label, c("E. coli 'D i14'", "a (1), b: [c];", "c"))
})

test_that("every reader of trees takes GTDB's and BEAST's", {
  withr::local_seed(1L)
  files <- normalizePath(case_file("trees", c("gtdb.tree", "beast.tree")))
  plain <- ape::read.tree(text = "((a:0.1,b:0.2):0.1,(c:0.1,d:0.3):0.2);")
  table <- text_file("gene,a,b,c,d", "x,1,0,1,0", "y,1,0,0,1")
  withr::local_dir(withr::local_tempdir())
  for (file in files) {
    expect_true(all.equal(read_tree(file), plain))
    labels <- labels_from_trees(file, plain, relative = FALSE)
    expect_equal(unname(labels[plain$tip.label, 1L]), c(0.1, 0.2, 0.1, 0.3))
    utils::capture.output(paths <- quietly(ccm_command(c("--intree", file, "--intable", table))))
    expect_true(length(paths) > 0L && all(file.exists(paths)))
  }
  expect_identical(read_tree(files[[1L]])$node.label[[3L]], "95.0:g__Salmonella")
})

test_that("trees are named by the text before them, and NEXUS's are translated", {
  listed <- text_file("gene\ttree", "aac(6')-Ib\t(a,b,c);", "((a,b),c);", "x,\"(a,(b,c));\"")
  expect_named(read_trees(listed), c("aac(6')-Ib", "", "x"))
  nexus <- text_file(
    "#NEXUS", "begin trees; translate 1 a, 2 'b; c',", "3 d;",
    "tree * one [&lnP=-1] = [&U] (3:1,1[&x={1,2}]:2,2:3);", "TREE two = (1,2,3); end;"
  )
  trees <- read_trees(nexus)
  expect_named(trees, c("one", "two"))
  expect_identical(trees$one$tip.label, c("d", "a", "b; c"))
  expect_error(read_tree(nexus), "2 trees", class = "coevrs_error_file")
})

test_that("a tree that is cut short is refused, and damage gives a tree or nothing", {
  text <- "((a:1,b:2)x:1,(c:1,(d:1,e:1):1):1);"
  for (end in seq_len(nchar(text) - 2L)) {
    expect_null(parse_newick(substr(text, 1L, end)))
  }
  expect_error(read_trees(text_file(text, "two ((a,b),")), "Tree 2", class = "coevrs_error_file")
  withr::local_seed(1L)
  symbols <- strsplit(text, "")[[1L]]
  trees <- replicate(300L, simplify = FALSE, {
    damaged <- replace(symbols, sample(length(symbols), 2L), sample(c(symbols, "", "'", "["), 2L))
    parse_newick(paste(damaged, collapse = ""))
  })
  expect_setequal(vapply(trees[lengths(trees) > 0L], has_tree_shape, NA), TRUE)
})

test_that("a ladder of 50,000 tips is parsed", {
  text <- paste0(strrep("(", 49999L), "t0", paste0(",t", 1:49999, ")", collapse = ""), ";")
  expect_identical(parse_newick(text)$Nnode, 49999L)
})
