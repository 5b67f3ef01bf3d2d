local_inputs <- function(frame = parent.frame()) {
  data <- simulated_genes(4L)
  colnames(data$profiles) <- c("vf_b", "=sum(\"a\")", "amr_a", "vf_a")
  withr::local_dir(withr::local_tempdir(.local_envir = frame), frame)
  ape::write.tree(data$tree, "tree.nwk", digits = 17L)
  utils::write.csv(data$profiles, "table.csv")
  data
}

command <- function(...) {
  utils::capture.output(ccm_command(c("--intree", "tree.nwk", "--intable", "table.csv", ...)))
  utils::read.delim("EvolCCM_table.csv")
}

test_that("the command writes ParallelEvolCCM's files", {
  data <- local_inputs()
  pairs <- command("--cores=-1")
  scan <- ccm_scan(data$profiles, data$tree)
  expect_named(pairs, c(
    "feature1", "feature2", "intrisic1", "intrisic2", "gainloss1", "gainloss2", "interaction",
    "interact_score", "interact_pval"
  ))
  expect_equal(unname(as.list(pairs[3:9])), unname(c(scan[c(11:14, 3L, 5:6)])))
  expect_identical(readBin("EvolCCM_table.csv", "raw", 2L), as.raw(c(0x1f, 0x8b)))
  expect_identical(readLines("EvolCCM_tree.nwk"), readLines("tree.nwk"))
  for (k in 1:2) {
    square <- as.matrix(
      utils::read.delim(paste0("EvolCCM_table.csv", c(".X2", ".pvals")[[k]]), check.names = FALSE)
    )
    expect_identical(colnames(square), c("vf_b", "'=sum(\"a\")", "amr_a", "vf_a"))
    expect_equal(square[as.matrix(pairs[2:1])], pairs[[7L + k]])
  }
})

test_that("flags give the paper's p-values, and only the pairs that could matter", {
  data <- local_inputs()
  expect_equal(
    command("--paper")$interact_pval, ccm_scan(data$profiles, data$tree, background = FALSE)$p
  )
  expect_equal(command("--screen"), subset(command(), interact_pval <= 0.05))
})

test_that("prefixes choose pairs whichever way round the columns are", {
  local_inputs()
  pairs <- command("--compare_from", "amr", "--compare_to", "vf_a,vf_b")
  expect_setequal(paste(pairs$feature1, pairs$feature2), c("amr_a vf_a", "amr_a vf_b"))
})

test_that("bad flags are errors, and the script then exits with a failure", {
  local_inputs()
  for (flags in list("--core", "--cores", c("--cores", "x"), c("--min_abundance", "2"))) {
    expect_error(command(flags), flags[[1L]], class = "coevrs_error_argument")
  }
  expect_error(command("--intree", "table.csv"), "Newick", class = "coevrs_error_file")
  script <- system.file("exec", "coevrs-scan", package = "coevrs")
  run <- function(...) system2(file.path(R.home("bin"), "Rscript"), c(script, ...), FALSE, FALSE)
  expect_identical(c(run("--intree tree.nwk --intable table.csv"), run("--unknown")), 0:1)
})
