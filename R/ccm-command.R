command_usage <- "Usage: coevrs-scan --intree FILE --intable FILE [options]

Tests pairs of genes for co-evolution, and writes ParallelEvolCCM's files in the current folder.

  --intree FILE          a Newick tree with branch lengths
  --intable FILE         a table of genes in genomes
  --compare_from A,B     with --compare_to: test only the pairs with one name that begins with
  --compare_to C,D       A or B, and the other with C or D
  --min_abundance X      leave out genes that a smaller share of the genomes has (default 0)
  --max_abundance X      leave out genes that a larger share has (default 1)
  --cores N              threads; -1 for all (default 1)
  --show_nans            write NaN for a failed fit, in place of a score of 0 and a p of 1
  --centre data|zero     'zero' gives evolCCM's estimates (default data)
  --paper                the paper's p-values, which ignore the background of the table
  --screen               fit and write only the pairs that could matter, which is far quicker
  --dir FOLDER           save the scan there as it goes; the same command carries on
  -h, --help             show this"

command_defaults <- list(
  intree = NULL, intable = NULL, compare_from = NULL, compare_to = NULL, min_abundance = "0",
  max_abundance = "1", cores = "1", centre = "data", dir = NULL
)

#' The scan as a shell command
#'
#' The body of `coevrs-scan`, a script that takes ParallelEvolCCM's flags and writes its files. Find
#' the script with `system.file("exec", "coevrs-scan", package = "coevrs")`, and run it with
#' `--help`. It exits with a status other than 0 on any error.
#'
#' @section Files:
#' They go in the current folder, and replace files of the same name.
#' * `EvolCCM_<tree>`: a copy of the tree, which coevrs needs no changes to.
#' * `EvolCCM_<table>`: gzipped and tab-separated, with the columns `feature1`, `feature2`,
#'   `intrisic1`, `intrisic2` (the rates), `gainloss1`, `gainloss2` (the biases), `interaction`,
#'   `interact_score` (z) and `interact_pval`. That is the `p` of [ccm_scan()]: against the
#'   background, or Wald's with `--paper`.
#' * `EvolCCM_<table>.X2`, `EvolCCM_<table>.pvals`: square matrices of z and p, with `NA` for pairs
#'   that were not compared, or that `--screen` left out.
#'
#' A name that a spreadsheet would run as a formula, because it begins with `=`, `+`, `-` or `@`, is
#' written after an apostrophe.
#'
#' @param args The command's arguments.
#' @return The paths of the files, invisibly.
#' @examples
#' ccm_command("--help")
#' @export
ccm_command <- function(args = commandArgs(trailingOnly = TRUE)) {
  if (!is.character(args) || anyNA(args)) {
    stop_argument(args, "a character vector", "args", environment())
  }
  if (any(args %in% c("-h", "--help"))) {
    writeLines(command_usage)
    return(invisible(character()))
  }
  flags <- parse_flags(args)
  cores <- flag_number(flags, "cores", -1, max_threads, whole = TRUE)
  prevalence <- c(
    flag_number(flags, "min_abundance", 0, 1), flag_number(flags, "max_abundance", 0, 1)
  )
  newick <- read_lines(flags$intree, "--intree")
  tree <- read_tree(flags$intree, "--intree")
  profiles <- read_profiles(flags$intable, tree)
  if (file.access(".", 2L) != 0L) {
    stop_coevrs("file", "The current folder, where the results go, cannot be written.")
  }
  # The range of abundance holds for these genes too, as it does in ParallelEvolCCM.
  query <- with_prefixes(colnames(profiles), flags, "compare_from")
  in_tree <- rownames(profiles) %in% plain_names(tree$tip.label)
  share <- colMeans(profiles[in_tree, query, drop = FALSE] > 0L, na.rm = TRUE)
  scan <- ccm_scan(
    profiles, tree,
    query = query[which(share >= prevalence[[1L]] & share <= prevalence[[2L]])],
    background = !flags$paper, screen = flags$screen,
    partners = with_prefixes(colnames(profiles), flags, "compare_to"),
    prevalence = prevalence, centre = flags$centre, dir = flags$dir,
    threads = if (cores == -1) rs_cores() else check_count(cores, arg = "--cores")
  )
  print(summary(scan))
  genes <- intersect(colnames(profiles), attr(scan, "info")$genes)
  paths <- paste0("EvolCCM_", basename(c(flags$intree, flags$intable)))
  invisible(write_evolccm(scan, genes, newick, paths, flags$show_nans))
}

# By hand, since a parser's package would be a dependency for twenty lines, with errors of its own.
parse_flags <- function(args, call = caller_env()) {
  refuse <- function(problem) {
    stop_coevrs("argument", c(problem, i = "{.code --help} lists the flags."), call, caller_env())
  }
  switches <- c(show_nans = "--show_nans", paper = "--paper", screen = "--screen")
  flags <- c(command_defaults, lapply(switches, `%in%`, args))
  args <- args[!args %in% switches]
  joined <- grepl("^--\\w+=", args)
  args <- c(args[!joined], rbind(sub("=.*", "", args[joined]), sub("^[^=]*=", "", args[joined])))
  while (length(args) > 0L) {
    if (!args[[1L]] %in% paste0("--", names(command_defaults))) {
      refuse("{examples(args[[1L]])} is not a flag of this command.")
    }
    if (length(args) < 2L || startsWith(args[[2L]], "--")) {
      refuse("{args[[1L]]} needs a value.")
    }
    flags[[substring(args[[1L]], 3L)]] <- args[[2L]]
    args <- args[-(1:2)]
  }
  if (is.null(flags$intree) || is.null(flags$intable)) {
    refuse("Both --intree and --intable are required.")
  }
  flags
}

flag_number <- function(flags, name, ..., call = caller_env()) {
  value <- utils::type.convert(flags[[name]], as.is = TRUE)
  check_number(value, ..., arg = paste0("--", name), call = call)
}

with_prefixes <- function(genes, flags, name, call = caller_env()) {
  if (is.null(flags[[name]])) {
    return(NULL)
  }
  prefixes <- setdiff(trimws(strsplit(flags[[name]], ",", fixed = TRUE)[[1L]]), "")
  matches <- lapply(prefixes, function(prefix) genes[startsWith(genes, prefix)])
  if (any(lengths(matches) == 0L)) {
    stop_coevrs(
      "names", "No gene begins with {examples(prefixes[lengths(matches) == 0L])} (--{name}).", call
    )
  }
  unlist(matches)
}
