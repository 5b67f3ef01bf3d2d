test_that("a miscalled clone is named, and does not turn the real branches into outsize ones", {
  data <- simulated_genes(8L, 40L)
  clones <- "(\\1:1e-6,(\\1_a:1e-6,\\1_b:1e-6):1e-6)"
  tree <- ape::read.tree(text = gsub("(t[0-9]+)", clones, ape::write.tree(data$tree)))
  profiles <- data$profiles[sub("_.*", "", tree$tip.label), ]
  rownames(profiles) <- tree$tip.label
  profiles[c(1L, 50L, 90L), ] <- 1L - profiles[c(1L, 50L, 90L), ]
  expect_false(table_data(profiles, tree, NULL, 1L)$has_outsize_branches)
  expect_warning(scan <- ccm_scan(profiles, tree), class = "coevrs_warning_genomes")
  expect_identical(c(scan$gene1[[1L]], scan$gene2[[1L]]), c("a", "b"))
})
