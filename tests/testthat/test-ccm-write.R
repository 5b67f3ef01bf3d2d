test_that("the files read back with their names, and no cell is a formula", {
  modules <- awkward_modules()
  prefix <- file.path(withr::local_tempdir(), "run")
  ccm_write(modules, prefix)
  file <- function(name) paste0(prefix, ".", name)
  read <- function(name) utils::read.csv(file(name), encoding = "UTF-8")
  genes <- read("genes.csv")
  expect_setequal(genes[[1L]][1:4], replace(awkward_names, 2L, "'=1+1"))
  expect_equal(read("pairs.csv")$q, tidy(modules, "pairs")$q)
  for (name in module_tables) {
    text <- unlist(Filter(is.character, read(paste0(name, ".csv"))))
    expect_false(any(grepl("^[=+@-]", text)))
  }

  network <- igraph::read_graph(file("genes.graphml"), "graphml")
  expect_true(all(awkward_names[-3L] %in% as_utf8(igraph::V(network)$name)))
  expect_identical(igraph::V(network)$annotation[igraph::V(network)$name == "g08"], "<b>x</b>")
  expect_equal(igraph::E(network)$ccm_interaction, tidy(modules, "pairs")$interaction)
  expect_false("interaction" %in% igraph::edge_attr_names(network))
  network <- igraph::read_graph(file("modules.graphml"), "graphml")
  expect_identical(igraph::E(network)$type, "exclusion")

  tree <- read_tree(file("tree.nwk"))
  tree$tip.label <- plain_names(tree$tip.label)
  expect_true(all.equal(tree, attr(modules, "parts")$tree))
  rows <- function(name) {
    lines <- readLines(file(name), encoding = "UTF-8")
    do.call(rbind, strsplit(lines[-seq_len(match("DATA", lines))], "\t"))
  }
  heat <- rows("itol-modules.txt")
  expect_identical(heat[, 1L], tidy(modules, "profiles")$genome)
  expect_equal(as.double(heat[, 2L]), tidy(modules, "profiles")$module_1)
  node <- match(rows("itol-events.txt")[, 1L], c(tree$tip.label, tree$node.label))
  expect_identical(lengths(ape::prop.part(tree))[node[node > 80L] - 80L],
                   tidy(modules, "events")$genomes[node > 80L])

  expect_error(ccm_write(modules, prefix), "overwrite")
})
