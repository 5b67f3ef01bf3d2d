# Panaroo's table of genes in the order of the chromosome. Each genome is numbered from elsewhere,
# and perhaps backwards, and "b" lacks the two genes of an island.
panaroo_file <- function(env = parent.frame()) {
  text_file(
    "Gene,Non-unique Gene name,Annotation,a,b,c",
    "g3,,integrase,A_00015,,C_0008", "g1,dnaA,initiator,A_00005,B_101,C_0010",
    "plasmid,,,A_09000,B_900,", "g4,,toxin,A_00020,,C_0007", "g2,,clamp,A_00010,B_102,C_0009",
    "g5,,gyrase,A_00025,B_103,C_0006", "refound,,,,1_refound_104,",
    env = env
  )
}

test_that("annotations and the order of genes come from the file", {
  genes <- gene_annotations(read_profiles(panaroo_file()))
  expect_identical(genes$annotation[1:3], c("integrase", "initiator", NA))
  expect_identical(genes$name[1:2], c(NA, "dnaA"))
  others <- c(paste0("g", 2:5), "plasmid", "refound", "none")
  expect_identical(genes_apart(genes, rep("g1", 7L), others), c(1, 2, 3, 4, Inf, NA, NA))
  pirate <- quietly(read_profiles(case_file("tables", "PIRATE.gene_families.tsv")))
  expect_identical(gene_annotations(pirate)$position, 1:3)
  roary <- text_file(
    "Gene,Non-unique Gene name,Genome Fragment,Order within Fragment,Accessory Fragment,a",
    "x,,1,7,1,a_1", "y,,1,4,1,a_2"
  )
  expect_identical(genes_apart(gene_annotations(read_profiles(roary)), "x", "y"), 3)
})

test_that("they stay with their genes through what users do to a table", {
  profiles <- read_profiles(panaroo_file())
  genes <- gene_annotations(profiles)
  changed <- list(
    profiles[-1L, c(4L, 1L)], profiles > 0L, t(t(profiles)), pmin(profiles, 1L), head(profiles, 2L),
    cbind(profiles[, 4:5], profiles[, 1:2]), subset(profiles, select = c(g1, g4)),
    check_profiles(profiles + 0), `rownames<-`(profiles, 1:3)
  )
  for (table in changed) {
    expected <- genes[match(colnames(table), genes$gene), ]
    expect_identical(as.list(gene_annotations(table)), as.list(expected))
  }
  colnames(profiles) <- rev(colnames(profiles))
  expect_identical(gene_annotations(profiles)[-1L], genes[-1L])
  expect_identical(profiles[, 1L], c(a = 1L, b = 0L, c = 1L))
  expect_identical(dim(as.data.frame(profiles)), dim(profiles))
  expect_identical(sum(Matrix::Matrix(profiles, sparse = TRUE)), sum(profiles) + 0)
})

test_that("annotations can be given, and taken away", {
  profiles <- small_table
  gene_annotations(profiles) <- data.frame(V1 = c("y", "z"), V2 = c("kinase", "other"))
  gene_annotations(profiles) <- data.frame(gene = c("x", "y"), fragment = "chr", position = 3:4)
  expect_identical(gene_annotations(profiles)$annotation, c(NA, "kinase"))
  expect_identical(genes_apart(gene_annotations(profiles), "x", "y"), 1)
  expect_error(gene_annotations(profiles) <- c(X = "a"), "case", class = "coevrs_error_names")
  gene_annotations(profiles) <- NULL
  expect_identical(profiles, small_table)
})
