# The paper's simulation (its Figure 2): 50 taxa and 1,000 sites, of which 0 to 50% coevolve,
# analysed with and without pairs. Then slower pairs, and the RNA model where there are no pairs.
# Argument: the number of replicates of the first part.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

n_replicates <- c(as.integer(commandArgs(TRUE)), 10L)[[1L]]

simulate_case <- function(share, replicate, nu = NULL) {
  set.seed(1000 * replicate + 100 * share)
  tree <- help$paper_tree()
  shape <- rgamma(1L, 4, 2)
  alignment <- coevrj_simulate(tree, 1000L, round(500 * share),
    nu = nu, shape = shape, rates = c(1, 3, 0.8, 1.2, 4, 1)
  )
  list(tree = tree, shape = shape, alignment = alignment)
}

tree_splits <- function(tree) {
  keys <- vapply(ape::prop.part(tree)[-1L], function(tips) {
    help$split_key(tree$tip.label[tips], tree$tip.label)
  }, "")
  unique(keys)
}

# The paper counts a split as misidentified if it is false above 0.95, or true below 0.5.
analyse <- function(case, pair_model) {
  until <- coevrj_until(iterations = 2000)
  run <- help$timed(
    coevrj(case$alignment, pair_model = pair_model, chains = 1, until = until, threads = 1)
  )
  fit <- run$value
  pairs <- coevrj_pairs(fit)
  splits <- help$fit_splits(fit)
  truth <- tree_splits(case$tree)
  majority <- names(splits)[splits > 0.5]
  list(
    wrong = c(setdiff(names(splits)[splits > 0.95], truth), setdiff(truth, majority)),
    row = data.frame(
      model = pair_model, planted = nrow(fit$structure), called = sum(pairs$probability > 0.95),
      true = sum(pairs$in_structure & pairs$probability > 0.95),
      above_half = sum(pairs$probability > 0.5),
      shape_error = coef(fit)[["shape"]] / case$shape - 1,
      length_error = coef(fit)[["tree_length"]] / sum(case$tree$edge.length) - 1,
      rf = length(c(setdiff(majority, truth), setdiff(truth, majority))) / (2 * length(truth)),
      converged = fit$converged, cpu = run$cpu
    )
  )
}

summarise <- function(rows, by) {
  print(digits = 3L, row.names = FALSE, do.call(rbind, lapply(split(rows, rows[by]), function(x) {
    data.frame(
      x[1L, by, drop = FALSE],
      sensitivity = sum(x$true) / sum(x$planted), precision = sum(x$true) / sum(x$called),
      most_false = max(x$called - x$true), most_above_half = max(x$above_half),
      shape_error = mean(abs(x$shape_error)), length_error = mean(abs(x$length_error)),
      rf = mean(x$rf), wrong = mean(x$wrong), only_wrong = mean(x$only_wrong),
      converged = mean(x$converged), cpu = median(x$cpu), most_cpu = max(x$cpu)
    )
  })))
}

each_replicate <- function(values, n, rows_of) {
  grid <- expand.grid(value = values, replicate = seq_len(n))
  do.call(rbind, Map(rows_of, grid$value, grid$replicate))
}

figure <- each_replicate(c(0, 0.05, 0.1, 0.2, 0.5), n_replicates, function(share, replicate) {
  both <- lapply(c("coev", "none"), analyse, case = simulate_case(share, replicate))
  wrong <- lapply(both, `[[`, "wrong")
  data.frame(
    share = share, rbind(both[[1L]]$row, both[[2L]]$row),
    wrong = lengths(wrong), only_wrong = lengths(Map(setdiff, wrong, rev(wrong)))
  )
})
summarise(figure, c("share", "model"))
print(colSums(figure[figure$model == "coev", c("planted", "called", "true")]))

slower <- each_replicate(c(2, 11.4), 3L, function(nu, replicate) {
  row <- analyse(simulate_case(0.2, replicate, nu), "coev")$row
  data.frame(nu = nu, row, wrong = NA, only_wrong = NA)
})
summarise(slower, "nu")

rna <- each_replicate(0, 10L, function(share, replicate) {
  data.frame(analyse(simulate_case(share, replicate), "rna")$row, wrong = NA, only_wrong = NA)
})
summarise(rna, "model")
