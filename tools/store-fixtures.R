# Stores small results and run folders of the installed version in tests/testthat/stored/<version>.
# Run it once for each release, with that release installed: tools/rscript tools/store-fixtures.R
library(coevrs)
folder <- file.path("tests", "testthat", "stored", as.character(packageVersion("coevrs")))
stopifnot(dir.create(folder, recursive = TRUE))
at <- function(name) file.path(folder, name)
store <- function(name, ...) saveRDS(list(...), at(paste0(name, ".rds")), compress = "xz")

set.seed(1)
tree <- ape::rtree(120)
beta <- matrix(0, 10, 10)
beta[cbind(c(1, 2, 4), c(2, 3, 5))] <- 1.5
profiles <- ccm_simulate(tree, rep(-0.5, 10), beta + t(beta))
profiles <- cbind(profiles, twin = profiles[, 1L], core = 1L)
scan <- ccm_scan(profiles, tree, dir = at("scan"), block_size = 20)
screened <- ccm_scan(
  profiles, tree, screen = 0.5, max_p = 0.5, dir = at("screened"), block_size = 20
)
for (name in c("scan", "screened")) {
  unfinished <- at(paste0(name, "-unfinished"))
  dir.create(unfinished)
  files <- list.files(at(name), full.names = TRUE)
  file.copy(files[basename(files) != "block-000002.rds"], unfinished)
}
fit <- ccm_fit(profiles[, 1:3], tree)
network <- ccm_network(scan)
store(
  "ccm", tree = tree, profiles = profiles, scan = scan, screened = screened, fit = fit,
  terms = tidy(fit), history = ccm_history(fit), network = network,
  clustered = ccm_cluster(ccm_prune(network, profiles, tree))
)

set.seed(2)
planted <- local_simulate(n_tips = 10, n_genes = 200, n_modules = 1)
small <- ape::rtree(10)
counts <- matrix(stats::rpois(300, 2), 10, dimnames = list(small$tip.label, paste0("f", 1:30)))
gene_trees <- lapply(1:20, function(i) ape::compute.brlen(ape::unroot(small), stats::rexp))
store(
  "local", planted = planted, modules = local_search(planted$labels, planted$tree), tree = small,
  counts = labels_from_counts(counts, small), nodes = labels_from_counts(counts, small, "nodes"),
  profiles = labels_from_profiles(counts > 1, small),
  rates = labels_from_trees(structure(gene_trees, class = "multiPhylo"), small)
)

set.seed(4)
planted <- local_simulate(n_tips = 30, n_genes = 100, n_modules = 2)
store("modules", planted = planted, modules = local_search(planted$labels, planted$tree))

set.seed(3)
srp <- read_alignment(system.file("extdata", "srp-euk.sto.gz", package = "coevrs"))
alignment <- srp[1:7, 101:140]
run <- function(name, model, iterations, ...) {
  until <- coevrj_until(iterations = iterations)
  suppressWarnings(coevrj(alignment, pair_model = model, until = until, dir = at(name), ...))
}
store(
  "coevrj", alignment = alignment,
  coev = run("coevrj-coev", "coev", 60, warm_up = 30),
  rna = run("coevrj-rna", "rna", 60, warm_up = 30),
  none = run("coevrj-none", "none", 60, warm_up = 30),
  warming = run("coevrj-warming", "coev", 20, warm_up = 100)
)
invisible(file.remove(list.files(folder, "\\.lock$", full.names = TRUE, recursive = TRUE)))
