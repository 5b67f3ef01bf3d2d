#' Read dN/dS on each branch from codeml or HyPhy
#'
#' `read_codeml()` reads the main output file of PAML's codeml under a branch model, such as free
#' ratios (`model = 1`). `read_hyphy()` reads the JSON of HyPhy's aBSREL, or of FitMG94 with local
#' parameters. There is one file for each gene, and genes may lack species: branches are matched as
#' in [labels_from_trees()].
#'
#' For a branch without synonymous changes, both programs write an arbitrary ratio, often 999 or
#' 1e10. It becomes `NA`, and is named in a message and in the attribute `dropped`. Where two
#' branches of a gene's tree are one of `tree`, as at a root, their changes are pooled.
#'
#' @param files The paths of the files. Genes are named after the names of `files`, or else after
#'   the files.
#' @param tree The species tree, of class `phylo`. The default is the largest of the files' trees.
#' @return A [labels][as_labels] matrix of dN/dS. From aBSREL, it is the baseline model's single
#'   ratio for each branch.
#' @seealso [labels_from_codons()], [labels_discretise()]
#' @examples
#' mlc <- tempfile("insulin", fileext = ".mlc")
#' writeLines(c(
#'   "w ratios as labels for TreeView:", "((cat #0.2 , dog #1.4 ) #999 , rat #0.1 , mouse #0.3 );"
#' ), mlc)
#' read_codeml(c(insulin = mlc))
#' @export
read_codeml <- function(files, tree = NULL) {
  call <- environment()
  omega_labels(lapply(check_files(files), codeml_tree, call), tree, call)
}

#' @rdname read_codeml
#' @export
read_hyphy <- function(files, tree = NULL) {
  call <- environment()
  rlang::check_installed("jsonlite")
  omega_labels(lapply(check_files(files), hyphy_tree, call), tree, call)
}

undefined_omega <- 999
# A smaller dS is no substitution: codeml stops near 0.000005, and HyPhy at 1e-10.
least_ds <- 2e-5
# About this share of a gene's sites is synonymous.
synonymous_share <- 0.25

# `tree` with dN and with dS for lengths, from each branch's `omega`, its substitutions per site and
# its `ds`. The last two are NA where the file lacks them.
distance_trees <- function(tree, omega, length, ds) {
  length[is.na(length)] <- 1
  implied <- length / (synonymous_share + (1 - synonymous_share) * omega)
  undefined <- which(omega >= undefined_omega | pmin(ds, implied, na.rm = TRUE) < least_ds)
  lengths <- list(
    dN = replace(omega * implied, undefined, length[undefined] / (1 - synonymous_share)),
    dS = replace(implied, undefined, 0)
  )
  lapply(lengths, function(lengths) `[[<-`(tree, "edge.length", lengths))
}

# Each of `genes` is from distance_trees().
omega_labels <- function(genes, tree, call) {
  trees <- lapply(c(dN = "dN", dS = "dS"), function(name) {
    check <- function(gene, arg) check_tree(gene[[name]], lengths = FALSE, arg = arg, call = call)
    Map(check, genes, names(genes))
  })
  if (is.null(tree)) {
    tree <- trees$dS[[which.max(lengths(lapply(trees$dS, `[[`, "tip.label")))]]
    tree$edge.length <- NULL
  }
  tree <- check_tree(tree, lengths = FALSE, call = call)
  project <- function(genes) project_branches(genes, lapply(genes, `[[`, "edge.length"), tree, call)
  ds <- project(trees$dS)
  omega <- ratio_or_infinite(suppressMessages(project(trees$dN))$sums, ds$sums)
  finite_labels(omega, tree, names(genes), "dN/dS", ds$dropped)
}

ratio_or_infinite <- function(dn, ds) {
  replace(dn / ds, ds %in% c(0, Inf), Inf)
}

# Labels in which the infinite values are reported, and missing.
finite_labels <- function(values, tree, genes, what, dropped) {
  undefined <- which(is.infinite(values))
  labels <- new_labels(replace(values, !is.finite(values), NA), tree, genes, unrooted = TRUE)
  reason <- paste0("an undefined ", what, ", left as NA")
  undefined <- report_left_out(cell_names(labels, undefined), reason)
  structure(labels, dropped = rbind(dropped, undefined))
}

codeml_tree <- function(file, call) {
  lines <- read_lines(file, call = call)
  lines <- lines[grepl("\\S", lines, perl = TRUE)]
  at <- grep("^\\s*w ratios as (node )?labels", lines)
  if (length(at) > 1L) {
    stop_coevrs("file", "{examples(file)} holds {length(at)} analyses, not one.", call)
  }
  tree <- if (isTRUE(at < length(lines))) parse_newick(chartr("#", ":", lines[[at + 1L]]))
  if (is.null(tree$edge.length) || anyNA(tree$edge.length)) {
    stop_coevrs("file", c(
      "{examples(file)} has no tree of \"w ratios\" from codeml.",
      i = "Give the main output of a finished run with {.code model = 1} or 2, and
           {.code NSsites = 0}."
    ), call)
  }
  below <- c(grep("^\\s*dS tree:", lines), grep("^\\s*dN tree:", lines)) + 1L
  distances <- lapply(lines[below], function(text) parse_newick(text)$edge.length)
  if (!identical(unname(lengths(distances)), rep(nrow(tree$edge), 2L))) {
    distances <- rep(list(rep(NA_real_, nrow(tree$edge))), 2L)
  }
  length <- synonymous_share * distances[[1L]] + (1 - synonymous_share) * distances[[2L]]
  distance_trees(tree, tree$edge.length, length, distances[[1L]])
}

hyphy_tree <- function(file, call) {
  text <- paste(read_lines(file, call = call), collapse = "\n")
  # HyPhy writes numbers that JSON does not have.
  text <- gsub("([:,[]\\s*)-?(?i:nan|inf|infinity)(?=\\s*[],}])", "\\11e10", text, perl = TRUE)
  json <- rlang::try_fetch(jsonlite::parse_json(text), error = function(cause) {
    stop_coevrs("file", "{examples(file)} is not complete JSON.", call)
  })
  dig <- function(x, ...) {
    for (name in c(...)) x <- if (is.list(x)) x[[name]]
    x
  }
  newicks <- dig(json, "input", "trees")
  tree <- if (length(newicks) == 1L && rlang::is_string(newicks[[1L]])) parse_newick(newicks[[1L]])
  branches <- dig(json, "branch attributes", "0")
  edges <- lapply(c(tree$tip.label, tree$node.label)[tree$edge[, 2L]], dig, x = branches)
  # For each branch, the number at the first of the paths `...` that has one.
  numbers <- function(...) {
    vapply(edges, FUN.VALUE = 1, function(edge) {
      for (path in list(...)) {
        value <- dig(edge, path)
        if (is.numeric(value) && length(value) == 1L) return(value)
      }
      NA_real_
    })
  }
  if (!all(is.na(numbers("Lineage dN/dS")))) {
    stop_coevrs("file", c(
      "{examples(file)} holds ratios for whole lineages, from root to tip, and not for branches.",
      i = "Run FitMG94 with {.code --type local}."
    ), call)
  }
  ratios <- numbers("Baseline MG94xREV omega ratio", c("Confidence Intervals", "MLE"))
  if (all(is.na(ratios))) {
    stop_coevrs("file", "{examples(file)} is not a result of aBSREL or FitMG94 with one tree, and a
                         dN/dS for each branch.", call)
  }
  length <- numbers("Baseline MG94xREV", "Standard MG94")
  ds <- numbers("dS")
  original <- function(name) c(as.character(dig(branches, name, "original name")), name)[[1L]]
  tree$tip.label <- vapply(tree$tip.label, original, "", USE.NAMES = FALSE)
  tree$node.label <- NULL
  distance_trees(tree, ratios, length, ds)
}
