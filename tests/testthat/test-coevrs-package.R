junk <- list(
  NULL, NA, -1, Inf, "50% {x}", character(), c(a = 1, a = 2), list(), list(list(1)), mean,
  matrix(0, 0L, 0L), matrix(list(), 2L, 2L), data.frame(), factor("a"), Sys.Date(), 1i,
  structure(list(), class = "phylo"), structure(1, class = "phylo")
)

# The message of an error that is not one of ours.
foreign_error <- function(fun, args) {
  tryCatch(
    {
      utils::capture.output(invisible(suppressWarnings(quietly(do.call(fun, args)))))
      NULL
    },
    coevrs_error = function(error) NULL,
    error = conditionMessage
  )
}

test_that("a malformed first argument gets a result or a classed error from every export", {
  for (name in setdiff(getNamespaceExports("coevrs"), c("tidy", "glance", "local_simulate"))) {
    args <- formals(name)
    required <- sum(!nzchar(as.character(args)) & names(args) != "...")
    errors <- lapply(junk, function(value) foreign_error(name, rep(list(value), max(required, 1L))))
    expect_null(unlist(errors), label = name)
  }
})

test_that("so does any one malformed argument of the CCM's functions", {
  withr::local_dir(withr::local_tempdir())
  data <- simulated_genes(3L, 30L, strength = 2)
  table <- data[c("profiles", "tree")]
  fit <- do.call(ccm_fit, table)
  scan <- ccm_scan(data$profiles, data$tree, dir = "scan")
  network <- ccm_network(scan, 0, 1)
  valid <- list(
    ccm_loglik = data, ccm_simulate = data[c("tree", "alpha", "beta")], ccm_fit = table,
    ccm_scan = table, ccm_branch_lengths = table, ccm_plot_profiles = table,
    ccm_read_scan = list(dir = "scan"), ccm_bootstrap = list(fit = fit, n = 2L),
    ccm_network = list(scan = scan), ccm_prune = c(list(network = network), table),
    ccm_cluster = list(network = network), ccm_plot_network = list(network = network),
    ccm_suggest = list(network = network, annotation = list(term = "a")),
    ccm_plot_matrix = list(x = scan), read_profiles = list(file = text_file("gene,a,b", "x,1,0"))
  )
  for (name in names(valid)) {
    for (arg in setdiff(names(formals(name)), "...")) {
      errors <- lapply(junk, function(value) {
        foreign_error(name, replace(valid[[name]], arg, list(value)))
      })
      expect_null(unlist(errors), label = paste(name, arg))
    }
  }
})
