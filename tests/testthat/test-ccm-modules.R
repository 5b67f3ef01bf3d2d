test_that("planted elements come back whole, and lone genes stay out", {
  data <- planted_elements()
  modules <- modules_of(data)
  expect_identical(as.list(modules$genes), unname(split(names(data$element), data$element)[1:3]))
  expect_identical(modules$status, rep("linked", 3L))
  expect_equal(modules$prevalence, unname(colMeans(data$truth[, 1:3])), tolerance = 0.03)
  found <- enrich(modules, split(names(data$element), data$element))
  expect_equal(found$p[found$set == "1" & found$term == "1"], 1 / choose(32, 6))
})

test_that("identical genes stay together whatever their links", {
  data <- planted_elements(c(2L, 2L), 4L, miscalls = 0)
  network <- network_of(c("g01", "g05"), c("g02", "g06"), c("g03", "g07"))
  network <- igraph::add_vertices(network, 1L, name = "g04")
  genes <- tidy(ccm_modules(network, data$profiles, data$tree, tolerance = 0), "genes")
  module <- stats::setNames(genes$module, genes$gene)
  expect_identical(module[["g01"]], module[["g02"]])
  expect_identical(module[["g03"]], module[["g04"]])
  expect_false(module[["g01"]] == module[["g03"]])
})

test_that("a module's gains and losses are on the branches where they happened", {
  tree <- ape::compute.brlen(ape::stree(64L, "balanced"), 0.1)
  present <- 1:64 %in% c(1:6, 8L, 33:36)
  profiles <- cbind(a = present, b = present, c = 1:64 > 48L, d = 1:64 > 48L)
  rownames(profiles) <- tree$tip.label
  network <- igraph::add_vertices(network_of(c("a", "b")), 2L, name = c("c", "d"))
  modules <- ccm_modules(network, profiles, tree)
  expect_identical(modules$status, c("linked", "single_origin"))
  expect_identical(c(modules$gains[[1L]], modules$losses[[1L]]), 2:1)
  events <- tidy(modules[1L, ], "events")
  expect_identical(events$branch, c("ancestor of t1 and t8", "ancestor of t33 and t36", "t7"))
  expect_identical(events$node[[1L]], ape::getMRCA(tree, c("t1", "t8")))
  expect_identical(summary(ccm_history(modules, 1L))$branch, events$branch)
})

test_that("the order of genes and genomes changes nothing", {
  data <- planted_elements()
  turned <- replace(data, "profiles", list(data$profiles[150:1, 32:1]))
  expect_equal(tidy(modules_of(turned)), tidy(modules_of(data)))
})

test_that("exclusion links modules, and any rows keep their tables", {
  modules <- awkward_modules()
  links <- tidy(modules, "links")
  expect_identical(as.list(links[1:3]), list(module1 = 1L, module2 = 2L, type = "exclusion"))
  second <- subset(modules, module == 2L)
  expect_setequal(tidy(second, "genes")$gene, c("g05", "g06", "g07"))
  expect_named(tidy(second, "profiles"), c("genome", "module_2"))
  expect_identical(nrow(tidy(second, "links")), 0L)
  expect_output(print(second), "1 module with 3 of 15 genes")
  expect_error(tidy(modules[1:2]), class = "coevrs_error_argument")
})

test_that("the label is the annotation that the genes share, and neighbours are counted", {
  data <- planted_elements()
  gene_annotations(data$profiles) <- data.frame(
    gene = sprintf("g%02d", 1:7), fragment = 1L, position = c(4L, 3L, 2L, 1L, 40L, 80L, 120L),
    annotation = c(
      "hypothetical protein", "kinase", "urease subunit alpha", "urease subunit beta",
      "urease accessory", "hypothetical protein", "hypothetical protein"
    )
  )
  modules <- modules_of(data)
  expect_identical(modules$label[[1L]], "urease subunit beta")
  expect_match(modules$label[-1L], "^g\\d\\d, g\\d\\d")
  few <- list(gene = letters[1:3], annotation = c("putative protein", "ligase", NA))
  expect_identical(label_modules(list(1:3), few), "unknown + ligase")
  expect_identical(modules$genes[[1L]], sprintf("g%02d", c(4:1, 5:6)))
  expect_equal(modules$neighbours[[1L]], 4 / 6)
})

test_that("independent genes give an empty table that still works", {
  data <- planted_elements(integer(), 8L)
  scan <- ccm_scan(data$profiles, data$tree)
  expect_message(modules <- ccm_modules(scan, data$profiles, data$tree), "no module")
  expect_output(print(modules), "0 modules")
  expect_length(ccm_write(modules, file.path(withr::local_tempdir(), "x")), 11L)
  expect_error(plot(modules), "no module")
})

test_that("another table than the scanned one is refused", {
  data <- planted_elements()
  scan <- ccm_scan(data$profiles, data$tree)
  expect_error(ccm_modules(scan, data$profiles[, -1L], data$tree), class = "coevrs_error_names")
  other <- withr::with_seed(2L, ape::rtree(150L))
  expect_error(ccm_modules(scan, data$profiles, other), class = "coevrs_error_tree")
  renamed <- `colnames<-`(data$profiles, rev(colnames(data$profiles)))
  expect_error(ccm_modules(scan, renamed, data$tree), "not the scanned table")
  expect_error(ccm_modules(scan, data$profiles[-1L, ], data$tree), "the scan had 150")
})

test_that("support is the share of trees on which a link holds", {
  data <- planted_elements(c(3L, 2L), 25L, miscalls = 0)
  # On this tree the first element arose once, which is no evidence of a link.
  sorted <- ape::compute.brlen(ape::stree(150L, "left"), 0.1)
  sorted$tip.label <- rownames(data$profiles)[order(data$truth[, 1L])]
  modules <- modules_of(data, c(data$tree, sorted, data$tree, data$tree))
  expect_identical(modules$support, c(0.75, 1))
  pairs <- tidy(modules, "pairs")
  expect_identical(pairs$support[pairs$module1 %in% 1L], rep(0.75, 3L))
  scan <- ccm_scan(data$profiles, data$tree)
  sample <- ape::.compressTipLabel(c(data$tree, sorted))
  expect_identical(ccm_modules(scan, data$profiles, sample)$support, c(0.5, 1))
})

test_that("a tree without branch lengths gets those that the scan estimated", {
  data <- planted_elements(n_tips = 60L)
  data$tree$edge.length <- NULL
  scan <- quietly(ccm_scan(data$profiles, data$tree))
  expect_silent(modules <- ccm_modules(scan, data$profiles, data$tree))
  expect_equal(ccm_history(modules)$tree, attr(scan, "info")$tree)
})

test_that("a pair that passes only thanks to a large module's pairs is a weak module", {
  data <- planted_elements(c(6L, 1L, 1L), 20L)
  scan <- ccm_scan(data$profiles, data$tree)
  lucky <- which(scan$gene1 == "g07" & scan$gene2 == "g08")
  scan[lucky, c("p", "q", "strength")] <- list(1e-3, 1e-3 * nrow(scan) / 16, 3)
  modules <- ccm_modules(scan, data$profiles, data$tree)
  expect_identical(modules$status, c("linked", "weak"))
  expect_equal(modules$q, c(min(scan$p), 1e-3 / 2) * nrow(scan))
})

test_that("a genome has a module of two only with both genes", {
  data <- simulated_genes(2L, strength = 0.5)
  modules <- ccm_modules(network_of(c("a", "b")), data$profiles, data$tree)
  both <- data$profiles[, "a", drop = FALSE] * data$profiles[, "b"]
  events <- summary(ccm_history(ccm_fit(both, data$tree)))
  expect_equal(modules$prevalence, mean(both))
  expect_identical(modules$gains + modules$losses, nrow(events))
  expect_equal(modules$agreement, mean(stats::cor(data$profiles, both)))
})
