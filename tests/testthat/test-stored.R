# tools/store-fixtures.R made these with the released version.
stored <- function(name) readRDS(test_path("stored", "0.3.0", paste0(name, ".rds")))

stored_folder <- function(name, env = parent.frame()) {
  dir <- withr::local_tempdir(.local_envir = env)
  file.copy(list.files(test_path("stored", "0.3.0", name), full.names = TRUE), dir)
  dir
}

expect_shows <- function(...) {
  withr::local_pdf(NULL)
  for (x in list(...)) {
    if (inherits(x, "ggplot")) expect_no_error(print(x)) else expect_output(print(x))
  }
}

# The columns that `old` has, in one order of pairs.
expect_same_pairs <- function(new, old) {
  sorted <- function(x) c(as.data.frame(x)[order(x$gene1, x$gene2), names(old)])
  expect_equal(sorted(new), sorted(old), tolerance = 1e-6)
}

test_that("the scans that 0.3.0 saved are read whole, and carried on", {
  old <- stored("ccm")
  settings <- list(scan = list(), screened = list(screen = 0.5, max_p = 0.5))
  for (name in names(settings)) {
    expect_same_pairs(ccm_read_scan(stored_folder(name)), old[[name]])
    dir <- stored_folder(paste0(name, "-unfinished"))
    before <- tools::md5sum(list.files(dir, full.names = TRUE))
    resumed <- suppressMessages(rlang::inject(ccm_scan(
      old$profiles, old$tree, !!!settings[[name]], dir = dir, block_size = 20, background = FALSE
    )))
    expect_same_pairs(resumed, old[[name]])
    expect_identical(tools::md5sum(names(before)), before)
    expect_same_pairs(ccm_read_scan(dir), old[[name]])
  }
})

test_that("the CCM's results from 0.3.0 answer every method", {
  old <- stored("ccm")
  expect_shows(
    old$scan, summary(old$scan), plot(old$scan), subset(old$scan, p < 0.1), old$fit,
    summary(old$fit), plot(old$fit), old$history, plot(old$history),
    ccm_plot_network(old$clustered), ccm_plot_matrix(old$scan)
  )
  expect_equal(c(tidy(old$fit)), c(old$terms))
  expect_equal(coef(ccm_fit(old$profiles[, 1:3], old$tree)), coef(old$fit), tolerance = 1e-6)
  expect_equal(ccm_history(old$fit, joint = TRUE)$gains, old$history$gains)
  links <- function(network) sort(igraph::as_ids(igraph::E(network)))
  expect_identical(links(ccm_network(old$scan)), links(old$network))
  pruned <- ccm_prune(old$network, old$profiles, old$tree)
  expect_identical(links(ccm_cluster(pruned)), links(old$clustered))
})

test_that("CoevRJ's fits from 0.3.0 answer every method, and its folders carry on", {
  old <- stored("coevrj")
  for (name in c("coev", "rna", "none", "warming")) {
    more <- function(from) suppressWarnings(coevrj_resume(from, coevrj_until(iterations = 130)))
    resumed <- more(stored_folder(paste0("coevrj-", name)))
    expect_identical(coevrj_trees(resumed), coevrj_trees(more(old[[name]])))
  }
  expect_shows(old$coev, summary(old$rna), plot(old$coev), coevrj_pairs(old$coev), tidy(old$none))
  expect_s3_class(coevrj_consensus(old$none), "phylo")
})

test_that("labels and modules from 0.3.0 answer every method", {
  old <- stored("local")
  expect_shows(old$modules, old$counts, old$nodes, old$profiles, old$rates)
  expect_identical(dim(labels_rank(old$rates)), dim(old$rates))
  expect_s3_class(suppressMessages(local_search(old$counts)), "coevrs_modules")
  old <- stored("modules")
  expect_shows(old$modules, plot(old$modules), plot(subset(old$modules, module == 1L)))
  path <- withr::local_tempfile()
  utils::write.csv(old$modules, path)
  expect_identical(strsplit(utils::read.csv(path)$genes, "|", fixed = TRUE), old$modules$genes)
  again <- local_search(old$planted$labels, old$planted$tree)
  expect_gt(mean(old$modules$genes[[1L]] %in% unlist(again$genes)), 0.8)
})
