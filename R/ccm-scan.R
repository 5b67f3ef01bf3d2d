#' Test every pair of genes for co-evolution
#'
#' Tests whether each pair of genes is gained and lost together more than the rest of the table
#' explains, ranks the pairs, and fits the Community Coevolution Model to them.
#'
#' @section The background:
#' Real lineages gain or shed many genes at once, and real assemblies lack genes, so unrelated genes
#' look linked. The scan therefore first fits all genes together, with each branch's own gain and
#' loss, and tests each pair against that background. The test holds for genes of few changes too.
#'
#' **Give it the whole table**, and choose genes with `query` and `partners`. A few genes cannot
#' show what lineages do, so a small table gets little correction.
#'
#' Evidence comes from independent events. Two identical genes reach p = 0.03 with 2 changes on the
#' tree, 3e-4 with 4, and 1e-9 with 10, so a few genomes or clones give few significant pairs. The
#' order of the rows still ranks them.
#'
#' `background = FALSE` is the paper's analysis. `p` is then Wald's test of the interaction, which
#' is too small for slow genes and on most real tables, and `strength` is `score`.
#'
#' @section Big jobs:
#' Testing a pair takes a few thousandths of the time of fitting it. So a scan of more than a
#' million pairs tests them all, but fits and returns only those that could matter: those with `q`
#' up to 0.05 or `p` up to 0.001, and the 50,000 strongest of those with `p` up to 0.05. A pair's
#' `p`, `q` and `strength` do not depend on that choice.
#'
#' With `dir`, the tests and then each block of fits are saved as they end, and the same call again
#' carries on from there. The call then returns at most the 10 million most significant rows, and
#' the folder holds the rest. Under a [future::plan()] with workers, the blocks go to them, and each
#' worker uses `threads` threads. Neither changes the result. See `vignette("big-jobs")`.
#'
#' @inheritSection ccm_fit The model
#' @inheritParams ccm_fit
#' @param tree A `phylo` tree, rooted or not, with any number of children at a node. If it has no
#'   branch lengths, [ccm_branch_lengths()] estimates them.
#' @param query Names of genes. If given, only the pairs that involve one of them are tested.
#' @param prevalence Genes are left out unless the share of genomes that have them is within this
#'   range, or they are in `query`. Genes that differ in one genome or none are always left out.
#'   All that vary count towards the background, so `p` does not depend on it; `strength` does.
#' @param max_p Pairs with a larger p-value get no row. They still count towards every q-value.
#' @param ... Must be empty.
#' @param background Whether to test against the background of the whole table.
#' @param covariates Properties of the genomes, such as size or completeness, to which each gene may
#'   respond in its own way. A link that they explain is then not significant. They take the forms
#'   that [ccm_traits()] describes.
#' @param adjust How `q` controls the false discovery rate: `"BH"` (Benjamini and Hochberg) or
#'   `"BY"` (Benjamini and Yekutieli, under any dependence).
#' @param partners Names of genes. If given, the other gene of each pair is one of them.
#' @param restarts When to try the further starts that [ccm_fit()] tries: where they could matter
#'   (`"auto"`), `"always"` or `"never"`.
#' @param screen Which pairs get a fit and a row: all (`FALSE`), those that could matter (`TRUE`),
#'   or the strongest, as a share of all. By default it is `TRUE` above a million pairs. With
#'   `background = FALSE` the default is all, `TRUE` is 0.2, and the other pairs count as p = 1.
#' @param dir A folder in which to save the scan as it goes. [ccm_read_scan()] reads it back.
#' @param block_size The number of pairs in a block. The default takes a few seconds.
#' @return A data frame of class `ccm_scan`, sorted by the size of `strength`:
#' * `gene1`, `gene2`: the genes; a `query` gene comes first, and otherwise the earlier name.
#' * `strength`: how far the pair stands out among its genes' other pairs, in standard deviations,
#'   plus up to 6 if the two have the same best partners. It is negative if they replace each other.
#' * `p`, `q`: the test against the background, and its false discovery rate over all tested pairs.
#' * `interaction`, `se`, `z`: the model's estimate, its standard error, and their ratio.
#' * `score`: the end of the interaction's 95% interval that is nearer zero, or 0 if it covers zero.
#' * `events`: the parsimony changes of the gene that has fewer.
#' * `status`: `"ok"`; `"single_origin"` when `events` is 1, so that the evidence is one event
#'   however small `p` is; or `"not_converged"`, when the fit has no standard error.
#' * `rate1`, `rate2`, `bias1`, `bias2`: each gene's own parameters in the pair's fit.
#' * `both`, `only1`, `only2`, `neither`: the numbers of genomes that have these genes.
#' * `flag`: what else could explain a link, as in [tidy.ccm_modules()].
#'
#' Its attribute `dropped` lists the genes and genomes that were left out, with the reason.
#' @seealso [ccm_modules()] comes next. [ccm_genomes()] checks the genomes.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(200)
#' beta <- matrix(0, 20, 20)
#' beta[1, 2] <- beta[2, 1] <- 1
#' profiles <- ccm_simulate(tree, alpha = rep(-1, 20), beta)
#' scan <- ccm_scan(profiles, tree)
#' scan
#' summary(scan)
#' @export
ccm_scan <- function(profiles, tree, query = NULL, prevalence = c(0, 1), max_p = 1,
                     threads = getOption("coevrs.threads", 2L), ..., background = TRUE,
                     covariates = NULL, adjust = c("BH", "BY"), penalty = 0.5,
                     centre = c("data", "zero"), root = NULL, partners = NULL,
                     restarts = c("auto", "always", "never"), screen = NULL, dir = NULL,
                     block_size = NULL) {
  call <- environment()
  check_no_dots(...)
  adjust <- check_choice(adjust, c("BH", "BY"))
  if (!check_flag(background) && !is.null(covariates)) {
    stop_coevrs("argument", "{.arg covariates} need {.code background = TRUE}.")
  }
  settings <- list(
    max_p = check_number(max_p, 0, 1),
    restarts = check_choice(restarts, c("auto", "always", "never"))
  )
  data <- table_data(profiles, tree, root, threads, penalty, centre)
  chosen <- choose_genes(data, query, partners, prevalence)
  plan <- c(chosen$plan, settings, screen = screened_share(screen, background, chosen$plan))
  covariates <- covariate_matrix(covariates, data$genomes, call)
  plan$background <- if (background) background_table(data, covariates, chosen$pool)
  layout <- c(scan_layout(plan, block_size), list(dropped = chosen$dropped, about = list(
    call = scan_call(c(settings, data$rust[c("penalty", "centre")], list(
      query = query, partners = partners, prevalence = prevalence, background = background,
      covariates = if (ncol(covariates) > 0L) quote(covariates), root = root, screen = screen
    ))),
    query = if (!is.null(query)) plan$genes[plan$from],
    annotations = gene_annotations(data$profiles[0L, plan$genes, drop = FALSE]),
    tree = data$estimated_tree, settings = list(
      root = root, partners = partners, prevalence = prevalence,
      covariates = if (ncol(covariates) > 0L) covariates
    )
  )))
  if (is.null(dir) && !is.na(plan$screen)) {
    check_scan_memory(count_pairs(plan) * min(plan$max_p, plan$screen))
  }
  advice <- if (background) "To carry on a scan that had no background, give background = FALSE."
  folder <- if (!is.null(dir)) open_run_folder(dir, "ccm_scan", scan_format, plan, layout, advice)
  if (!is.null(folder)) {
    layout$block_size <- folder$extra$block_size
  }
  tests <- if (background) saved_part(folder, "tests.rds", call, function() {
    tests <- with_run(function(run) test_pairs(plan, run, call), threads, "Testing pairs", call)
    replace(tests, "genomes", list(judge_genomes(data, tests$genomes)))
  })
  scan <- with_run(threads = threads, label = "Fitting pairs", function(run) {
    table <- new_scan_table(plan, plan$max_p, in_part = !is.null(folder), call = call)
    layout <- with_tests(layout, tests)
    if (is.null(folder)) {
      fit_blocks(plan, layout, NULL, function(i, block) table$add(block), run, call)
    } else {
      save <- function(i, block) write_part(folder, block_file(i), c(block, index = i), call)
      fit_blocks(plan, layout, folder, save, run, call)
      read_blocks(folder, layout, table, call)
    }
    table$finish(adjust, layout, run)
  })
  if (is.null(screen) && is.na(plan$screen)) {
    inform_coevrs("screen", c(
      "Of {big_number(count_pairs(plan))} tested pairs, the {big_number(nrow(scan))} that could
       matter have a row.",
      i = "{.code screen = FALSE} fits and returns them all, which takes far longer."
    ))
  }
  if (background) {
    warn_of_genomes(tests$genomes)
  }
  scan
}

# A call that makes the same result, from those `settings` that differ from the defaults. Unlike the
# user's own, it is the same whatever the threads, blocks and folder.
scan_call <- function(settings) {
  defaults <- lapply(formals(ccm_scan)[names(settings)], eval)
  is_default <- mapply(function(value, default) {
    identical(value, default) || (is.character(default) && identical(value, default[[1L]]))
  }, settings, defaults)
  rlang::call2("ccm_scan", quote(profiles), quote(tree), !!!settings[!is_default])
}

# The share of the pairs that get a fit, or NA for those that could matter.
screened_share <- function(screen, background, plan, call = caller_env()) {
  screen <- screen %||% (background && count_pairs(plan) > max_unscreened_pairs)
  if (!rlang::is_bool(screen)) {
    check_number(screen, 0, 1, call = call)
  } else if (!screen) {
    1
  } else {
    if (background) NA_real_ else 0.2
  }
}

# The `plan` of the scan's genes, in the order of their names; all that was `dropped`; and the
# `pool` of genes that a scan without `query` and `partners` would have too.
choose_genes <- function(data, query, partners, prevalence, call = caller_env()) {
  if (!is.numeric(prevalence) || length(prevalence) != 2L ||
        !isTRUE(all(diff(c(0, prevalence, 1)) >= 0))) {
    stop_argument(prevalence, "a lower and an upper share, between 0 and 1", "prevalence", call)
  }
  genes <- colnames(data$profiles)
  from <- genes %in% known_genes(query %||% genes, genes, "query", call)
  to <- genes %in% known_genes(partners %||% genes, genes, "partners", call)
  described <- data$described
  share <- described$present / (described$present + described$absent)
  reason <- gene_status(described)
  reason[reason %in% c("ok", "single_origin")] <- NA
  is_outside <- (share < prevalence[[1L]] | share > prevalence[[2L]]) & !genes %in% query
  reason[is.na(reason) & is_outside] <- "prevalence"
  left_out <- which((from | to) & !is.na(reason))
  kept <- which((from | to) & is.na(reason))
  kept <- kept[order_names(genes[kept])]
  plan <- list(
    data = with_columns(data$rust, kept), genes = genes[kept], from = from[kept], to = to[kept],
    profile = match(described$profile[kept], sort(unique(described$profile[kept]))),
    changes = described$changes[kept]
  )
  # These change the fits, and are part of what identifies a folder's run.
  plan$outsize_branches <- if (data$has_outsize_branches) TRUE
  reasons <- reason_bullets(genes[left_out], reason[left_out])
  if (count_pairs(plan) == 0) {
    stop_coevrs("data", c("There is no pair of genes to test.", reasons), call)
  }
  if (length(left_out) > 0L) {
    heading <- "Scanning {big_number(length(kept))} genes, and leaving out:"
    inform_coevrs("dropped", c(heading, reasons))
  }
  dropped <- rbind(data$dropped, new_frame(name = genes[left_out], reason = reason[left_out]))
  list(plan = plan, dropped = dropped, pool = is.na(reason))
}

known_genes <- function(x, genes, arg, call) {
  if (!is.character(x) && !is.factor(x)) {
    stop_argument(x, "names of genes", arg, call)
  }
  genes[match_genes(as.character(x), genes, "the columns of profiles", call)]
}

reason_bullets <- function(genes, reasons) {
  wording <- c(
    constant = "constant (the same in every genome)",
    singleton = "singleton (different in only one genome)",
    prevalence = "outside the range of prevalence"
  )
  groups <- split(genes, reasons)
  lines <- vapply(names(groups), function(reason) {
    paste0(
      big_number(length(groups[[reason]])), " ", wording[[reason]], ": ",
      examples(groups[[reason]], 3L)
    )
  }, "")
  rlang::set_names(gsub("([{}])", "\\1\\1", lines), rep("*", length(lines)))
}

count_pairs <- function(plan) {
  both <- sum(plan$from & plan$to)
  as.double(sum(plan$from)) * sum(plan$to) - both * (both + 1) / 2
}
