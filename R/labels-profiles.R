#' Labels from presence and absence
#'
#' Gives each gene's expected gains minus its expected losses on each branch, a number between -1
#' and 1. Each gene is fitted alone under the Community Coevolution Model, as in [ccm_history()].
#' As with [labels_from_counts()], the result carries simulated genes for the null: they have the
#' real genes' rates of gain and loss, and pass through the same reconstruction. Genomes that do not
#' fit the tree are named in a warning; [ccm_genomes()] says more about them.
#'
#' @param profiles A table of genomes by genes, as [read_profiles()] returns. Any count above 0 is
#'   presence, and `NA` is unknown.
#' @inheritParams labels_from_counts
#' @return A [labels][as_labels] matrix. `labels_direction(labels, tolerance = 0.5)` turns it into
#'   likely gains and losses.
#' @examples
#' tree <- ape::read.tree(text = "(((a:1,b:1):1,(c:1,d:1):1):1,((e:1,f:1):1,g:2):1);")
#' profiles <- cbind(toxin = c(a = 1, b = 1, c = 0, d = 0, e = 0, f = 0, g = 0))
#' labels_from_profiles(profiles, tree)
#' @export
labels_from_profiles <- function(profiles, tree, simulations = 10L,
                                 threads = getOption("coevrs.threads", 2L)) {
  call <- environment()
  tree <- check_tree(tree)
  matched <- counts_on_tips(check_profiles(profiles), tree)
  profiles <- matched$counts
  copies <- affordable_simulations(simulations, profiles, tree)
  history_of <- function(profiles) {
    trace_history(ccm_data(profiles, tree, call = call), threads = threads, call = call)
  }
  history <- history_of(profiles)
  values <- history$gains - history$losses
  values[!nodes_seen(profiles, tree)[tree$edge[, 2L], ]] <- NA
  simulate <- function(stretched) {
    own <- history_of(replace(simulate_alike(history, stretched, threads), is.na(profiles), NA))
    replace(unname(own$gains - own$losses), is.na(values), NA)
  }
  stretched <- if (copies > 0L) {
    stretch_branches(tree, profiles > 0L, function(x) list(values, simulate(x)))
  }
  hide_progress_in_documents()
  copies <- cli::cli_progress_along(seq_len(copies), "Simulating genes")
  simulated <- lapply(copies, function(copy) simulate(stretched$tree))
  new_labels(
    check_some_known(values), tree, colnames(profiles), simulated,
    unrooted = TRUE, dropped = matched$dropped, misfits = stretched$misfits
  )
}

# Independent genes, each with the rates and the root that its history implies, on `stretched`.
simulate_alike <- function(history, stretched, threads) {
  tree <- history$tree
  present <- (history$states[tree$edge[, 1L], , drop = FALSE] +
                history$states[tree$edge[, 2L], , drop = FALSE]) / 2
  log_rate <- function(events, share) {
    time <- colSums(share * tree$edge.length) + mean(tree$edge.length)
    log((colSums(events) + 0.01) / time)
  }
  gain <- log_rate(history$gains, 1 - present)
  loss <- log_rate(history$losses, present)
  root <- stats::runif(length(gain)) < history$states[length(tree$tip.label) + 1L, ]
  ccm_simulate(stretched, (gain + loss) / 2, (gain - loss) / 2, unname(root), threads)
}
