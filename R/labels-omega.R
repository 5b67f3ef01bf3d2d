#' Read dN/dS on each branch from codeml or HyPhy
#'
#' `read_codeml()` reads the main output file of PAML's codeml under a branch model, such as free
#' ratios (`model = 1`). `read_hyphy()` reads the JSON of HyPhy's aBSREL, or of FitMG94 with local
#' parameters. There is one file for each gene, and genes may lack species: branches are matched as
#' in [labels_from_trees()].
#'
#' Both programs write a huge number, 999 or 1e10, for a branch without synonymous changes. Any
#' ratio of 999 or more becomes `NA`, and is named in a message and in the attribute `dropped`.
#' So does the arbitrary ratio that they write for a branch without any changes.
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
# A shorter branch has no substitutions: codeml stops near 0.000004, and HyPhy at 0.
shortest_changed <- 2e-5

# Each of `genes` is a tree whose branch lengths are dN/dS.
omega_labels <- function(genes, tree, call) {
  genes <- Map(check_tree, genes, arg = names(genes), MoreArgs = list(lengths = FALSE, call = call))
  if (is.null(tree)) {
    tree <- genes[[which.max(lengths(lapply(genes, `[[`, "tip.label")))]]
    tree$edge.length <- NULL
  }
  tree <- check_tree(tree, lengths = FALSE, call = call)
  ratios <- lapply(genes, function(gene) {
    replace(gene$edge.length, gene$edge.length >= undefined_omega, Inf)
  })
  projected <- project_branches(genes, ratios, tree, call)
  finite_labels(projected$sums / projected$counts, tree, names(genes), "dN/dS", projected$dropped)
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
  distances <- lapply(lines[grep("^\\s*d[NS] tree:", lines) + 1L], function(text) {
    parse_newick(text)$edge.length
  })
  if (identical(lengths(distances), rep(nrow(tree$edge), 2L))) {
    unchanged <- which(distances[[1L]] + distances[[2L]] < shortest_changed)
    tree$edge.length[unchanged] <- undefined_omega
  }
  tree
}

hyphy_tree <- function(file, call) {
  text <- paste(read_lines(file, call = call), collapse = "\n")
  # HyPhy writes numbers that JSON does not have.
  text <- gsub("([:,[]\\s*)-?(?i:nan|inf|infinity)(?=\\s*[],}])", "\\11e10", text, perl = TRUE)
  json <- rlang::try_fetch(jsonlite::parse_json(text), error = function(cause) {
    stop_coevrs("file", "{examples(file)} is not complete JSON.", call)
  })
  dig <- function(x, ...) Reduce(function(x, name) if (is.list(x)) x[[name]], c(...), x)
  newicks <- dig(json, "input", "trees")
  tree <- if (length(newicks) == 1L && rlang::is_string(newicks[[1L]])) parse_newick(newicks[[1L]])
  branches <- dig(json, "branch attributes", "0")
  ratio <- function(name) {
    value <- dig(branches, name, "Baseline MG94xREV omega ratio") %||%
      dig(branches, name, "Confidence Intervals", "MLE")
    distance <- dig(branches, name, "Baseline MG94xREV") %||% dig(branches, name, "Standard MG94")
    if (is.numeric(distance) && isTRUE(distance < shortest_changed)) {
      return(undefined_omega)
    }
    if (is.numeric(value) && length(value) == 1L) value else NA_real_
  }
  ratios <- vapply(c(tree$tip.label, tree$node.label)[tree$edge[, 2L]], ratio, 1, USE.NAMES = FALSE)
  if (all(is.na(ratios))) {
    stop_coevrs("file", "{examples(file)} is not a result of aBSREL or FitMG94 with one tree, and a
                         dN/dS for each branch.", call)
  }
  original <- function(name) c(as.character(dig(branches, name, "original name")), name)[[1L]]
  tree$tip.label <- vapply(tree$tip.label, original, "", USE.NAMES = FALSE)
  tree$edge.length <- ratios
  tree$node.label <- NULL
  tree
}
