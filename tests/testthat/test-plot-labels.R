test_that("shortened names keep both ends, and stay distinct", {
  long <- paste0(strrep("a", 20L), c("x", "y", "x"), strrep("b", 20L), "end")
  short <- short_names(long)
  expect_match(short[[1L]], "^a+\\.\\.\\.b+end$")
  expect_identical(match(short, short), c(1L, 2L, 1L))
})

test_that("no label of any plot overlaps another or leaves the page, at any size", {
  data <- planted_elements(rep(3L, 8L), 6L, 40L)
  data$tree <- ape::compute.brlen(data$tree, 0.3)
  long <- function(names) paste0(names, strrep("~~~WWWW_group", 4L), names)
  data$tree$tip.label <- rownames(data$profiles) <- long(data$tree$tip.label)
  colnames(data$profiles) <- long(colnames(data$profiles))
  metadata <- data.frame(host = rep(long(1:2), 20L), size = 1:40, row.names = data$tree$tip.label)
  genes <- colnames(data$profiles)
  network <- network_of(cbind(genes[seq(1L, 22L, 3L)], genes[seq(2L, 23L, 3L)]))
  modules <- ccm_modules(network, data$profiles, data$tree)
  scan <- function(...) quietly(ccm_scan(data$profiles, data$tree, ...))
  n <- nrow(modules)
  for (size in list(c(7, 5), c(4, 3))) {
    legible <- function(plot, n_labels) expect_legible(plot, n_labels, size[[1L]], size[[2L]])
    legible(plot(modules, metadata = metadata), 40L + n + 2L)
    legible(plot(modules, 1L), 40L + modules$n_genes[[1L]])
    legible(plot(ccm_history(modules, 1:3)), 43L)
    legible(ccm_plot_network(modules), n)
    legible(ccm_plot_network(network), 16L)
    legible(plot(scan(), genes = genes[1:20]), 40L)
    query <- scan(query = genes[[1L]], partners = genes[c(4L, 7L, 10L, 25:30)])
    legible(plot(query), nrow(query))
  }
})

test_that("names that are too many to read are left out with a word", {
  data <- simulated_genes(2L, 900L)
  plot <- ccm_plot_profiles(data$profiles, data$tree)
  expect_legible(plot, 2L)
  expect_match(plot$labels$caption, "900 genomes are too many")
})
