#' Read the results of CAFE5
#'
#' Reads CAFE's own reconstruction from its `*_count.tab`, and the tree, with the numbers of its
#' nodes, from its `*_asr.tre`. The null families that the labels carry are simulated as in
#' [labels_from_counts()], and reconstructed under CAFE's assumptions. So what only its
#' reconstruction makes families share is no module.
#'
#' The labels are not quite those of [labels_from_counts()] for the same table. CAFE leaves out the
#' families that it finds absent at the root, and gives all others one rate, or a few, so it puts
#' fewer changes on the deep branches. A message says how many labels differ.
#'
#' @param dir The folder that CAFE5 wrote. Its files may be compressed.
#' @param model The start of the files' names, `"Base"` or `"Gamma"`. It is needed only if the
#'   folder holds both.
#' @inheritParams labels_from_counts
#' @return A [labels][as_labels] matrix. Its attribute `tree` is the tree that CAFE used.
#' @examples
#' dir <- tempfile()
#' dir.create(dir)
#' writeLines(
#'   "TREE 1 = ((cat<0>_2:1,dog<1>*_5:1)<3>_2:1,rat<2>_1:2)<4>_2;",
#'   file.path(dir, "Base_asr.tre")
#' )
#' writeLines(
#'   c("FamilyID\tcat<0>\tdog<1>\trat<2>\t<3>\t<4>", "OG1\t2\t5\t1\t2\t2"),
#'   file.path(dir, "Base_count.tab")
#' )
#' read_cafe(dir)
#' @export
read_cafe <- function(dir, on = c("branches", "nodes"), model = NULL, simulations = 10L,
                      threads = getOption("coevrs.threads", 2L)) {
  on <- check_choice(on, c("branches", "nodes"))
  if (!rlang::is_string(dir)) {
    stop_argument(dir, "the path of one folder", "dir", environment())
  }
  if (!is.null(model)) {
    check_choice(model, c("Base", "Gamma"))
  }
  tree <- cafe_tree(cafe_file(dir, model, "asr.tre"))
  file <- cafe_file(dir, model, "count.tab")
  table <- read_table(file)
  columns <- match(tree$numbers, cafe_number(table$header))
  if (anyNA(columns)) {
    stop_coevrs("file", "{examples(file)} has no column for these nodes of CAFE's tree:
                         {examples(tree$numbers[is.na(columns)])}.")
  }
  tree <- tree$tree
  ids <- c(which(is.na(cafe_number(table$header))), 1L)[[1L]]
  families <- check_unique_names(table_column(table, ids), "family names")
  codes <- t(table$codes[, columns, drop = FALSE])
  dimnames(codes) <- list(node_names(tree), families)
  counts <- decode_counts(codes, table$texts)
  at_tips <- counts[seq_along(tree$tip.label), , drop = FALSE]
  model <- if (startsWith(basename(file), "Gamma")) "Gamma" else "Base"
  fit <- fit_copy_numbers(at_tips, tree, simulations, threads, model)
  counts <- counts[, names(fit$rates), drop = FALSE] + 0
  own <- fit_copy_numbers(at_tips[, names(fit$rates), drop = FALSE], tree, 0L, threads)$counts
  differ <- mean(changes_along(counts, tree) != changes_along(own, tree), na.rm = TRUE)
  if (isTRUE(differ > 0)) {
    inform_coevrs("cafe", "{signif(100 * differ, 2L)}% of CAFE's changes differ from those of
                           {.fn labels_from_counts}, which gives each family its own rate.")
  }
  count_labels(counts, fit, tree, on)
}

cafe_file <- function(dir, model, ending, call = caller_env()) {
  pattern <- paste0("^", model %||% ".*", "_", ending, "(\\.(gz|bz2|xz))?$")
  files <- list.files(dir, pattern, full.names = TRUE)
  if (length(files) != 1L) {
    stop_coevrs("file", c(
      "The folder {examples(dir)} must hold one file {.file {model %||% '*'}_{ending}}, as CAFE5
       writes it; it holds {length(files)}.",
      i = if (length(files) > 1L) "Choose with {.arg model}."
    ), call)
  }
  files
}

cafe_number <- function(labels) {
  ifelse(grepl("<[0-9]+>", labels), sub(".*<([0-9]+)>.*", "\\1", labels), NA)
}

# The first family's `tree`, and CAFE's `numbers` for its nodes.
cafe_tree <- function(file, call = caller_env()) {
  line <- grep("^\\s*TREE\\s.*=", read_lines(file, call = call), value = TRUE, perl = TRUE)[1L]
  tree <- if (!is.na(line)) parse_newick(sub(".*=\\s*\\(", "(", line))
  numbers <- cafe_number(c(tree$tip.label, tree$node.label))
  if (is.null(tree) || length(numbers) != nrow(tree$edge) + 1L || anyNA(numbers)) {
    stop_coevrs("file", "{examples(file)} holds no tree with CAFE5's numbered nodes.", call)
  }
  tree$tip.label <- sub("<[0-9]+>[^<]*$", "", tree$tip.label)
  tree$node.label <- NULL
  list(tree = check_tree(tree, arg = "dir", call = call), numbers = numbers)
}
