#' Find the genes that go with a trait
#'
#' Tests each gene against each trait of the genomes, allowing for their descent and for any
#' covariates. `vignette("traits")` shows how to read the result, and when not to trust it.
#'
#' @section The test:
#' A trait is taken to drift along the tree and to have noise of its own in each genome, in the
#' proportion that fits it best. It is regressed on each gene in turn by independent contrasts, so a
#' whole clade that shares both counts as one event. The effect is that of generalised least
#' squares. Its standard error allows for clones that share their value, and for a trait that moves
#' by a few jumps, so that a few coincidences are never significant.
#'
#' @inheritParams ccm_scan
#' @param profiles A table of genomes by genes, as for [ccm_scan()]; or a result of [ccm_modules()],
#'   whose modules then stand in for genes.
#' @param traits A data frame, a named vector, or the path of a file such as Scoary's or pyseer's,
#'   with a row for each genome. The genomes are named by the row names or by a column. Each other
#'   column is a trait, and `NA` is unknown:
#'   * *two states*: logical, or any two values. The later one (`TRUE`, 1, a factor's second level)
#'     counts as having the trait.
#'   * *categories*: a factor or text. Each category is tested against the rest.
#'   * *a number*: anything else. Use [factor()] for categories that are coded as numbers.
#' @param covariates Properties of the genomes to allow for, such as size or completeness, in the
#'   same forms as `traits`. A genome that lacks one is left out.
#' @return A data frame of class `ccm_traits`, sorted by trait and then by `p`:
#' * `trait`, `level`: the trait, and the state or category that is tested (`NA` for a number).
#' * `gene`, and its `annotation` if the table has them.
#' * `effect`, `se`: how much higher the trait is with the gene than without, between related
#'   genomes, and the standard error of that. It is in the units of a number, and otherwise a
#'   difference in the chance of having the `level`: 1 if the gene decides it.
#' * `p`, `q`: the test, and its false discovery rate within the trait.
#' * `events`: the most independent events that can lie behind it. These are the parsimony changes
#'   of the gene where the trait is known, or of the `level` if that has fewer.
#' * `both`, `only_gene`, `only_trait`, `neither`: the numbers of genomes. With `odds_ratio` (from
#'   counts plus a half), `sensitivity` and `specificity` they describe the sample, and take no
#'   account of descent. All are `NA` for a number.
#' * `status`: `"ok"`; `"few_changes"` if the `level` changes too seldom on the tree for any gene to
#'   be significant; `"single_origin"` if `events` is 1; or `"untestable"` if the gene does not vary
#'   where the trait is known, or the covariates leave nothing of it.
#' @seealso [plot.ccm_traits()] and [write_report()].
#' @examples
#' files <- system.file(
#'   "extdata", paste0("pangenome-", c("genes.csv.gz", "tree.nwk", "hosts.csv")),
#'   package = "coevrs"
#' )
#' tree <- ape::read.tree(files[2])
#' profiles <- read_profiles(files[1], tree)
#' found <- ccm_traits(profiles, tree, files[3], covariates = rowSums(profiles > 0))
#' found
#' plot(found)
#' @export
ccm_traits <- function(profiles, tree, traits, covariates = NULL,
                       threads = getOption("coevrs.threads", 2L)) {
  call <- environment()
  unit <- if (inherits(profiles, "ccm_modules")) "module" else "gene"
  if (unit == "module") {
    profiles <- modules_as_genes(check_ccm_modules(profiles))
  }
  data <- table_data(profiles, tree, NULL, threads)
  variables <- genome_variables(traits, data$genomes, "traits", call)
  covariates <- covariate_matrix(covariates, data$genomes, call)
  coded <- code_traits(variables, covariates, call)
  genes <- testable_genes(data, unit, call)
  rows <- length(genes$columns) * as.double(ncol(coded$values))
  check_memory(300 * rows, "A table of {big_number(rows)} tests", "Test fewer traits at once.")

  # Each level is also a gene, which shows the best that any gene could do.
  table <- with_columns(data$rust, genes$columns)
  levels <- as_states(replace(coded$values, is.na(coded$about$level)[col(coded$values)], NA))
  table$states <- cbind(table$states, levels)
  table$root_states <- as_states(rep(NA, ncol(table$states)))
  table$covariates <- as.double(covariates)
  compute <- function(run) rs_ccm_traits(table, coded$scaled, run)
  found <- with_run(compute, threads, "Testing traits")
  if (any(found$freedom == 0)) {
    stop_coevrs("data", "The {.arg covariates} are collinear with
                         {examples(unique(coded$about$trait[found$freedom == 0]))}.")
  }
  tests <- trait_tests(found, coded, length(genes$columns))
  inform_of_traits(tests$about, unit)
  annotations <- gene_annotations(data$profiles[0L, genes$columns, drop = FALSE])
  info <- list(
    version = 1L, unit = unit, traits = tests$about, genes = annotations$gene,
    annotations = annotations, covariates = colnames(covariates), tree = data$tree,
    values = structure(variables, row.names = data$genomes, class = "data.frame"),
    states = table$states[, seq_along(genes$columns), drop = FALSE],
    call = rlang::call2("ccm_traits", !!!rlang::syms(c(
      if (unit == "gene") "profiles" else "modules", "tree", "traits",
      if (ncol(covariates) > 0L) "covariates"
    )))
  )
  columns <- trait_frame(tests, table, annotations)
  new_table(columns, "ccm_traits", info = info, dropped = genes$dropped)
}

modules_as_genes <- function(modules) {
  present <- majority(attr(modules, "parts")$shares[, modules$module, drop = FALSE]) + 0L
  colnames(present) <- sprintf("module%d", modules$module)
  with_annotations(present, new_frame(gene = colnames(present), annotation = modules$label))
}

# The `columns` that differ in two genomes or more, in the order of their names.
testable_genes <- function(data, unit, call) {
  names <- colnames(data$profiles)
  status <- gene_status(data$described)
  is_kept <- status %in% c("ok", "single_origin")
  reasons <- reason_bullets(names[!is_kept], status[!is_kept])
  if (!any(is_kept)) {
    stop_coevrs("data", c("There is no {unit} to test.", reasons), call)
  }
  if (!all(is_kept)) {
    inform_coevrs("dropped", c("Testing {counted(sum(is_kept), unit)}, and leaving out:", reasons))
  }
  list(
    columns = which(is_kept)[order_names(names[is_kept])],
    dropped = rbind(data$dropped, new_frame(name = names[!is_kept], reason = status[!is_kept]))
  )
}

# A column of `values` for each number, two-state trait and category, and a row `about` each.
code_traits <- function(variables, covariates, call) {
  parts <- Map(function(values, trait) {
    values[rowSums(is.na(covariates)) > 0L] <- NA
    distinct <- as.vector(sort(unique(values[!is.na(values)])))
    known <- sum(!is.na(values))
    if (length(distinct) < 2L || known < ncol(covariates) + 4L) {
      stop_coevrs("data", c(
        "Too few genomes are left to test {examples(trait)}.",
        x = "It has {length(distinct)} value{?s} in the {known} where all is known."
      ), call)
    }
    type <- if (length(distinct) == 2L) "two states" else if (is.factor(values)) "categories"
    level <- if (!is.null(type)) distinct[if (type == "two states") 2L else TRUE]
    indicator <- function(level) as.double(values == level)
    list(
      values = if (is.null(type)) values else vapply(level, indicator, double(length(values))),
      about = data.frame(
        trait, level = as.character(level %||% NA), type = type %||% "number", genomes = known,
        values = length(distinct)
      )
    )
  }, variables, names(variables))
  values <- do.call(cbind, unname(lapply(parts, `[[`, "values")))
  scaled <- scale(values)
  list(
    values = values, scaled = as.double(scaled), scale = attr(scaled, "scaled:scale"),
    about = do.call(rbind, unname(lapply(parts, `[[`, "about")))
  )
}

# Matrices of `effect`, `se`, `p` and `changes`, of genes by coded traits; and more `about` those.
trait_tests <- function(found, coded, n_genes) {
  about <- coded$about
  by_trait <- function(x) rep(x, each = n_genes + nrow(about))
  changes <- matrix(as.integer(found$changes), ncol = nrow(about))
  is_untestable <- is.na(found$effect + found$se) | changes == 0L
  tests <- lapply(found[c("effect", "se")], function(x) {
    matrix(replace(x, is_untestable, NA) * by_trait(coded$scale), nrow(changes))
  })
  tests$p <- 2 * stats::pt(-abs(tests$effect / tests$se), by_trait(found$freedom))
  tests$changes <- changes
  own <- n_genes + seq_len(nrow(about))
  about$changes <- ifelse(is.na(about$level), NA_integer_, changes[cbind(own, seq_along(own))])
  about$best_p <- ifelse(is.na(about$level), NA_real_, tests$p[cbind(own, seq_along(own))])
  n_tests <- n_genes * tabulate(match(about$trait, about$trait))[match(about$trait, about$trait)]
  about$is_hopeless <- (about$best_p * n_tests > 0.05) %in% TRUE
  c(lapply(tests, function(x) x[-own, , drop = FALSE]), list(about = about))
}

trait_frame <- function(tests, table, annotations) {
  about <- tests$about
  group <- match(about$trait, about$trait)[col(tests$p)]
  rows <- order(group, tests$p, -abs(tests$effect))
  gene <- row(tests$p)[rows]
  column <- col(tests$p)[rows]
  p <- tests$p[rows]
  q <- unlist(lapply(split(p, group[rows]), stats::p.adjust, "BH"), use.names = FALSE)
  events <- pmin(tests$changes[rows], about$changes[column], na.rm = TRUE)
  status <- rep("ok", length(p))
  status[events == 1L] <- "single_origin"
  status[about$is_hopeless[column] & q > 0.05] <- "few_changes"
  status[is.na(p)] <- "untestable"
  counts <- rs_ccm_counts(table, gene, nrow(tests$p) + column)
  counts <- lapply(counts, replace, is.na(about$level)[column], NA)
  annotation <- annotation_of(annotations$gene, annotations)
  Filter(Negate(is.null), list(
    trait = about$trait[column], level = about$level[column], gene = annotations$gene[gene],
    effect = tests$effect[rows], se = tests$se[rows], p = p, q = q, events = events,
    both = counts$both, only_gene = counts$only1, only_trait = counts$only2,
    neither = counts$neither,
    odds_ratio = (counts$both + 0.5) * (counts$neither + 0.5) /
      ((counts$only1 + 0.5) * (counts$only2 + 0.5)),
    sensitivity = counts$both / (counts$both + counts$only2),
    specificity = counts$neither / (counts$neither + counts$only1), status = status,
    annotation = if (!all(is.na(annotation))) annotation[gene]
  ))
}

inform_of_traits <- function(about, unit) {
  first <- about[!duplicated(about$trait), ]
  is_code <- first$type == "number" & first$values <= 5L
  groups <- split(first$trait, first$type)
  kinds <- c(
    `two states` = "With two states", categories = "As categories, each against the rest",
    number = "As numbers"
  )
  lines <- sprintf("%s: {examples(groups[[%d]], 10L)}.", kinds[names(groups)], seq_along(groups))
  inform_coevrs("traits", c(
    "Testing {counted(nrow(first), 'trait')}.", rlang::set_names(lines, rep("*", length(lines))),
    i = if (any(is_code)) {
      "If the few values of {examples(first$trait[is_code])} are categories, use {.fn factor}."
    },
    `!` = if (any(about$is_hopeless)) "{few_changes_note(about, unit)}"
  ))
}

few_changes_note <- function(about, unit) {
  hopeless <- about[about$is_hopeless, ]
  changes <- paste0(trait_names(hopeless), " (", hopeless$changes, ")")
  paste0(
    "Too few changes on the tree to show anything: ", examples(changes), ". Even a ", unit,
    " that matched exactly would not be significant on its own."
  )
}

trait_names <- function(about) {
  ifelse(about$type == "categories", paste0(about$trait, " = ", about$level), about$trait)
}
