trait_data <- function(n = 60L) {
  withr::local_seed(1L)
  tree <- ape::rtree(150L)
  profiles <- ccm_simulate(tree, rep(-1.5, n), rep(0, n))
  gene <- profiles[, 1L]
  traits <- data.frame(
    mass = 10 + 3 * gene + stats::rnorm(150L) + ape::rTraitCont(tree, sigma = 0.7),
    resistant = xor(gene, stats::runif(150L) < 0.1),
    host = ifelse(gene == 1L, "pig", sample(c("cow", "hen"), 150L, TRUE))
  )
  list(tree = tree, profiles = profiles, traits = traits)
}

traits_of <- function(data, traits = data$traits, ...) {
  quietly(ccm_traits(data$profiles, data$tree, traits, ...))
}

test_that("each kind of trait is named, and finds the gene that it follows", {
  data <- trait_data()
  expect_message(
    found <- ccm_traits(data$profiles, data$tree, data$traits),
    "categories.*\"host\".*numbers.*\"mass\".*two states.*\"resistant\""
  )
  expect_identical(summary(found)$best, rep("gene1", 3L))
  expect_identical(unique(found$gene[found$q < 0.001]), "gene1")
  best <- found[!duplicated(found$trait), ]
  expect_identical(best$level, c(NA, "TRUE", "pig"))
  expect_true(all(abs(best$effect - c(3, 0.8, 1)) < 2.5 * best$se))
  for (rows in split(as.data.frame(found), found$trait)) {
    expect_equal(rows$q, stats::p.adjust(rows$p, "BH"))
  }
  counts <- table(data$profiles[, 1L], data$traits$resistant)
  expect_identical(
    unlist(best[2L, c("neither", "only_gene", "only_trait", "both")], use.names = FALSE), c(counts)
  )
  expect_equal(best$sensitivity[[2L]], counts[2L, 2L] / sum(counts[, 2L]))
  expect_equal(best$specificity[[2L]], counts[1L, 1L] / sum(counts[, 1L]))
})

test_that("effects are those of generalised least squares, with NA and a covariate", {
  data <- trait_data(4L)
  withr::local_seed(3L)
  shared <- ape::vcv(data$tree)
  # With uniform innovations the contrasts have no excess kurtosis.
  y <- drop(stats::runif(150L, -1, 1) %*% chol(shared + diag(4, 150L)))
  size <- stats::setNames(stats::rnorm(150L), names(y))
  found <- traits_of(data, replace(y + size, 1:10, NA), covariates = size)
  whitened <- function(noise, ...) {
    root <- chol(shared[-(1:10), -(1:10)] + diag(noise, 140L))
    columns <- backsolve(root, cbind(y + size, ..., 1, size)[-(1:10), ], transpose = TRUE)
    list(fit = stats::lm(columns[, 1L] ~ 0 + columns[, -1L]), log_det = sum(log(diag(root))))
  }
  lengths <- data$tree$edge.length
  noises <- 2^(0:15) * mean(pmin(lengths, sort(lengths)[[floor(0.95 * length(lengths))]]))
  restricted <- function(noise) with(whitened(noise), stats::logLik(fit, REML = TRUE) - log_det)
  noise <- noises[[which.max(vapply(noises, restricted, 0))]]
  for (i in 1:4) {
    expected <- coef(summary(whitened(noise, data$profiles[, found$gene[[i]]])$fit))[1L, -3L]
    expect_equal(found$effect[[i]], expected[[1L]], tolerance = 1e-3)
    expect_equal(found$se[[i]], expected[[2L]], tolerance = 0.15)
  }
})

test_that("traits of no gene are seldom significant, whatever their kind", {
  data <- trait_data(150L)
  withr::local_seed(2L)
  drift <- replicate(20L, ape::rTraitCont(data$tree, sigma = 1))
  rare <- ccm_simulate(data$tree, rep(-3.3, 30L), rep(0, 30L))
  for (traits in list(drift, drift + stats::rt(3000L, 2), rare[, colSums(rare) %in% 2:148])) {
    found <- traits_of(data, `colnames<-`(traits, seq_len(ncol(traits))))
    expect_lt(mean(found$p < 0.05), 0.065)
    expect_lte(sum(summary(found)$significant > 0L), 2L)
  }
})

test_that("sampling each lineage many times makes no trait significant", {
  data <- trait_data(150L)
  drift <- withr::with_seed(2L, replicate(10L, ape::rTraitCont(data$tree, sigma = 1)))
  traits <- cbind(drift, drift > rep(colMeans(drift), each = 150L))
  clones <- gsub("(t[0-9]+)", "(\\1:1e-4,\\1_a:1e-4,\\1_b:1e-4)", ape::write.tree(data$tree))
  tree <- ape::read.tree(text = clones)
  cloned <- function(x) {
    `dimnames<-`(x[sub("_.", "", tree$tip.label), ], list(tree$tip.label, seq_len(ncol(x))))
  }
  found <- quietly(ccm_traits(cloned(data$profiles), tree, cloned(traits)))
  expect_lt(mean(found$p < 0.05), 0.065)
  expect_lte(sum(summary(found)$significant > 0L), 2L)
})

test_that("events are counted where the trait is known", {
  data <- trait_data(8L)
  mass <- stats::setNames(data$traits$mass, row.names(data$traits))
  found <- traits_of(data, replace(mass, -seq(1L, 150L, 5L), NA))
  known <- ape::keep.tip(data$tree, seq(1L, 150L, 5L))
  changes <- vapply(found$gene, USE.NAMES = FALSE, FUN.VALUE = 0L, function(gene) {
    ccm_fit(data$profiles[known$tip.label, gene, drop = FALSE], known)$genes$changes
  })
  expect_identical(found$events, changes)
})

test_that("a covariate takes away what it explains, and leaves the rest", {
  data <- trait_data()
  size <- rowSums(data$profiles[, 2:5])
  trait <- size + 2 * data$profiles[, 1L] + withr::with_seed(1L, stats::rnorm(150L, 0, 0.3))
  genes <- function(...) with(traits_of(data, trait, ...), gene[q < 0.01])
  expect_gt(length(genes()), 3L)
  expect_identical(genes(covariates = size), "gene1")
  found <- traits_of(data, trait, covariates = data$profiles[, 2L, drop = FALSE])
  expect_identical(found$gene[found$status == "untestable"], "gene2")
})

test_that("a trait of one origin says that it can show nothing", {
  data <- trait_data()
  sizes <- ape::node.depth(data$tree)
  clade <- ape::extract.clade(data$tree, which.min(abs(sizes - 50L)))$tip.label
  trait <- stats::setNames(data$tree$tip.label %in% clade, data$tree$tip.label)
  data$profiles <- cbind(data$profiles, same = trait)
  expect_message(found <- ccm_traits(data$profiles, data$tree, trait), "Too few changes")
  expect_identical(unique(found$status), "few_changes")
  expect_identical(found$events[found$gene == "same"], 1L)
  expect_output(print(found), "Too few changes")
})

test_that("a miscall within a clone does not hide the gene of a clean trait", {
  data <- trait_data(20L)
  tree <- ape::read.tree(text = gsub("(t[0-9]+)", "(\\1:0,\\1_a:0)", ape::write.tree(data$tree)))
  profiles <- `rownames<-`(data$profiles[sub("_a", "", tree$tip.label), ], tree$tip.label)
  trait <- profiles[, 1L] + profiles[, 2L]
  profiles[1L, 1L] <- 1L - profiles[1L, 1L]
  expect_lt(with(quietly(ccm_traits(profiles, tree, trait)), p[gene == "gene1"]), 1e-6)
})

test_that("files of Scoary and pyseer, order, threads and units change nothing", {
  data <- trait_data(10L)
  traits <- data.frame(resistant = c(NA, NA, data$traits$resistant[-(1:2)] + 0))
  row.names(traits) <- row.names(data$traits)
  expected <- traits_of(data, traits)
  file <- withr::local_tempfile()
  cells <- c("-", ".", traits$resistant[-(1:2)])
  for (header in c(",resistant", "samples\tresistant")) {
    writeLines(c(header, paste(row.names(traits), cells, sep = gsub("\\w", "", header))), file)
    expect_identical(traits_of(data, file), expected)
  }
  data$profiles <- data$profiles[150:1, 10:1]
  data$tree$edge.length <- data$tree$edge.length * 1e-6
  expect_equal(c(traits_of(data, traits, threads = 1L)), c(expected), tolerance = 1e-5)
})

test_that("bad traits and covariates are refused with their cause", {
  data <- trait_data(5L)
  mass <- data$traits["mass"]
  refused <- function(pattern, ...) {
    expect_error(traits_of(data, ...), pattern, class = "coevrs_error")
  }
  refused("t[0-9]+_x", `row.names<-`(mass, paste0(row.names(mass), "_x")))
  refused("constant.*\"all\"", cbind(mass, all = 1))
  refused("text.*\">32\"", `[<-`(mass, 3L, 1L, ">32"))
  refused("text.*\"ND\"", `[<-`(mass, 1:100, 1L, "ND"))
  refused("text.*\"ND\"", data.frame(x = factor(c("ND", mass$mass[-1L])), id = row.names(mass)))
  refused("collinear with \"mass\"", mass, covariates = 2 * mass)
  refused("infinite", `[<-`(mass, 3L, 1L, Inf))
  refused("every genome.*\"note\"", cbind(mass, note = paste("isolate", 1:150)))
  refused("collinear.*\"mass\", \"twice\"", covariates = cbind(mass, twice = 2 * mass$mass + 1))
  expect_message(
    ccm_traits(data$profiles, data$tree, `[<-`(mass, , 1L, rep(0:2, 50L))), "categories, use"
  )
})

test_that("modules stand in for genes", {
  data <- trait_data(30L)
  profiles <- cbind(data$profiles, twin = data$profiles[, 1L], other = data$profiles[, 2L])
  modules <- ccm_modules(ccm_scan(profiles, data$tree), profiles, data$tree)
  found <- quietly(ccm_traits(modules, data$tree, data$traits["mass"]))
  holds <- vapply(modules$genes, function(genes) "twin" %in% genes, NA)
  expect_identical(found$gene[[1L]], paste0("module", modules$module[holds]))
  expect_equal(found$p[[1L]], traits_of(data, data$traits["mass"])$p[[1L]], tolerance = 1e-4)
})

test_that("a result is drawn legibly and reported, with its names as text", {
  data <- trait_data(25L)
  names(data$traits)[[1L]] <- "<b>{mass}"
  found <- traits_of(data)
  expect_legible(plot(found, "host"), 21L)
  expect_legible(plot(found, type = "ranked", n = 12L), 12L)
  volcano <- drawn(plot(found, "<b>{mass}", "volcano"), "GeomPoint")
  expect_equal(volcano$x, found$effect[1:25])
  expect_error(plot(found, "none"), "host", class = "coevrs_error_argument")
  skip_if_not(rlang::is_installed(c("rmarkdown", "DT")) && rmarkdown::pandoc_available())
  page <- readLines(write_report(found, withr::local_tempfile(fileext = ".html")), warn = FALSE)
  expect_true(any(grepl("&lt;b&gt;{mass}: every gene", page, fixed = TRUE)))
  expect_false(any(grepl("<b>{mass}", page, fixed = TRUE)))
})
