# Elements of these `sizes` and some lone genes, each with its own history. A share `miscalls` of
# the cells is flipped. `element` gives each gene's.
planted_elements <- function(sizes = c(6L, 4L, 2L), lone = 20L, n_tips = 150L, miscalls = 0.01,
                             seed = 1L) {
  withr::local_seed(seed)
  tree <- ape::rtree(n_tips)
  element <- rep(seq_len(length(sizes) + lone), c(sizes, rep(1L, lone)))
  truth <- ccm_simulate(tree, rep(-1, max(element)), double(max(element)))
  profiles <- xor(truth[, element], stats::runif(n_tips * length(element)) < miscalls) + 0L
  colnames(profiles) <- names(element) <- sprintf("g%02d", seq_along(element))
  list(profiles = profiles, tree = tree, element = element, truth = truth)
}

modules_of <- function(data, ...) {
  quietly(ccm_modules(ccm_scan(data$profiles, data$tree), data$profiles, data$tree, ...))
}

awkward_names <- c("<script>alert(1)</script>", "=1+1", "a,\"b\" & 'c'", "caf\u00e9~~~b~~~c")

# Two modules that exclude each other and a third, with awkward names and annotations.
awkward_modules <- function() {
  data <- planted_elements(c(4L, 3L, 2L), 6L, 80L)
  data$profiles[, 5:7] <- 1L - data$profiles[, 1:3]
  colnames(data$profiles)[1:4] <- awkward_names
  rownames(data$profiles)[1:4] <- data$tree$tip.label[1:4] <- rev(awkward_names)
  gene_annotations(data$profiles) <- stats::setNames(c("=SUM(A1)", "<b>x</b>"), c("g05", "g08"))
  modules_of(data)
}

# The fitted labels of a plot as they are drawn, with their edges in points from the page's corner.
drawn_labels <- function(plot, width = 7, height = 5) {
  withr::local_pdf(NULL, width = width, height = height)
  print(plot)
  grid::grid.force()
  paths <- grid::grid.grep("coevrs_fitted", grep = TRUE, global = TRUE, viewports = TRUE)
  do.call(rbind, lapply(paths, function(path) {
    text <- grid::grid.get(path)$children[[1L]]
    depth <- grid::downViewport(attr(path, "vpPath"))
    on.exit(grid::upViewport(depth))
    edges <- vapply(seq_along(text$label), function(i) {
      one <- grid::editGrob(text, label = text$label[[i]], x = text$x[i], y = text$y[i])
      one$hjust <- rep_len(text$hjust, i)[[i]]
      corners <- grid::deviceLoc(
        grid::grobX(one, c(180, 0)), grid::grobY(one, c(270, 90)), valueOnly = TRUE
      )
      72 * unlist(corners)
    }, c(left = 0, right = 0, bottom = 0, top = 0))
    data.frame(label = text$label, size = text$gp$fontsize, t(edges))
  }))
}

expect_legible <- function(plot, n_labels, width = 7, height = 5) {
  labels <- drawn_labels(plot, width, height)
  testthat::expect_identical(nrow(labels), as.integer(n_labels))
  meet <- function(low, high) outer(low, high, "<") & outer(high, low, ">")
  overlaps <- meet(labels$left, labels$right) & meet(labels$bottom, labels$top)
  testthat::expect_identical(sum(overlaps), nrow(labels))
  testthat::expect_true(all(
    labels$left >= 0 & labels$right <= 72 * width & labels$bottom >= 0 & labels$top <= 72 * height
  ))
}
