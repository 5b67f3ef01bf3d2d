#' Compare two tables of modules
#'
#' `local_accuracy()` scores the modules that were found against those that were planted. They are
#' matched one to one, the most alike first. A planted module without a partner misses all its genes
#' and branches, and all those of a found module without a partner are false.
#'
#' `local_overlap()` asks how many modules of one analysis another one also found, as in Figure 10
#' of Tuller and others (2010).
#'
#' @param found,truth,x Tables with the list columns `genes` and `edges`, as [local_search()] and
#'   [local_simulate()] return.
#' @param y Another such table, or a list of gene sets, such as clusters from k-means.
#' @param jaccard Two modules are the same when the Jaccard index of their genes, and that of their
#'   branches if both have any, are at least this.
#' @return From `local_accuracy()`, four mean error rates: `genes_missed`, `genes_false`,
#'   `edges_missed` and `edges_false` (the paper's OFN, OFP, BFN and BFP). From `local_overlap()`,
#'   the share of the modules of `x` that are also in `y`.
#' @examples
#' set.seed(1)
#' sim <- local_simulate(n_tips = 10, n_genes = 1000)
#' modules <- local_search(sim$labels, sim$tree)
#' local_accuracy(modules, sim$truth)
#' local_overlap(modules, split(colnames(sim$labels), kmeans(t(sim$labels), 10)$cluster))
#' @export
local_accuracy <- function(found, truth) {
  check_modules(found)
  check_modules(truth)
  likeness <- jaccards(found$genes, truth$genes) * jaccards(found$edges, truth$edges)
  pairs <- matrix(integer(), 0L, 2L)
  while (any(likeness > 0)) {
    best <- arrayInd(which.max(likeness), dim(likeness))
    pairs <- rbind(pairs, best)
    likeness[best[[1L]], ] <- 0
    likeness[, best[[2L]]] <- 0
  }
  error <- function(of, within, part) {
    tables <- list(found[[part]], truth[[part]])
    right <- Map(`%in%`, tables[[of]][pairs[, of]], tables[[within]][pairs[, within]])
    if (length(tables[[of]]) == 0L) 0 else 1 - sum(vapply(right, mean, 1)) / length(tables[[of]])
  }
  c(
    genes_missed = error(2L, 1L, "genes"), genes_false = error(1L, 2L, "genes"),
    edges_missed = error(2L, 1L, "edges"), edges_false = error(1L, 2L, "edges")
  )
}

#' @rdname local_accuracy
#' @export
local_overlap <- function(x, y, jaccard = 0.7) {
  check_modules(x)
  jaccard <- check_number(jaccard, min = 0, max = 1)
  same <- jaccards(x$genes, check_gene_sets(y)) >= jaccard
  if (is.data.frame(y)) {
    same <- same & jaccards(x$edges, check_modules(y)$edges) >= jaccard
  }
  mean(rowSums(same) > 0L)
}

# The Jaccard index of each set in `a` (rows) with each in `b` (columns).
jaccards <- function(a, b) {
  items <- unlist(a, use.names = FALSE)
  owner <- rep(seq_along(a), lengths(a))
  shared <- lapply(b, function(set) tabulate(owner[items %in% set], length(a)))
  shared <- matrix(as.double(unlist(shared)), length(a), length(b))
  shared / pmax(outer(lengths(a), lengths(b), `+`) - shared, 1)
}
