#' Test every pair of genes for co-evolution
#'
#' Fits the Community Coevolution Model exactly to each pair of genes, and ranks the pairs by the
#' strength of their interaction.
#'
#' @section Reading the result:
#' In real genomes small p-values are common, because whole lineages gain or lose many genes at
#' once. Rank by `score`, which is large only when an interaction is both strong and certain, and
#' see [summary()][summary.ccm_scan] for how far the p-values are inflated.
#'
#' @section Big jobs:
#' With `dir`, each block of pairs is saved as it ends, and the same call again carries on from
#' there. The call then returns at most the 10 million most significant rows, and the folder holds
#' the rest. Under a [future::plan()] with workers, the blocks go to them, and each worker uses
#' `threads` threads. Neither changes the result. See `vignette("big-jobs")`.
#'
#' @inheritSection ccm_fit The model
#' @inheritParams ccm_fit
#' @param query Names of genes. If given, only the pairs that involve one of them are tested.
#' @param prevalence Genes are left out unless the share of genomes that have them is within this
#'   range. Genes that differ in one genome or none are always left out.
#' @param max_p Pairs with a larger p-value get no row. They still count towards every q-value.
#' @param ... Must be empty.
#' @param adjust How `q` controls the false discovery rate: `"BH"` (Benjamini and Hochberg) or
#'   `"BY"` (Benjamini and Yekutieli, under any dependence).
#' @param partners Names of genes. If given, the other gene of each pair is one of them.
#' @param restarts When to try the further starts that [ccm_fit()] tries: where they could matter
#'   (`"auto"`), `"always"` or `"never"`.
#' @param screen `TRUE`, or the share of the pairs to fit (`TRUE` is 0.2). A quick, approximate
#'   statistic then chooses the pairs that get an exact fit. The others get no row, and count as
#'   p = 1 towards the q-values.
#' @param dir A folder in which to save the scan as it goes. [ccm_read_scan()] reads it back.
#' @param block_size The number of pairs in a block. The default takes a few seconds.
#' @return A data frame of class `ccm_scan`, sorted by the size of `score` and then by `p`:
#' * `gene1`, `gene2`: the genes; a `query` gene comes first, and otherwise the earlier name.
#' * `interaction`, `se`, `z`, `p`, `q`: the estimate, its standard error, and its test.
#' * `score`: the end of the interaction's 95% interval that is nearer zero, or 0 if it covers zero.
#' * `events`: the parsimony changes of the gene that has fewer.
#' * `status`: `"ok"`; `"single_origin"` when `events` is 1, so that the evidence is one event
#'   however small `p` is; or `"not_converged"`.
#' * `rate1`, `rate2`, `bias1`, `bias2`: each gene's own parameters in the pair's fit.
#'
#' Its attribute `dropped` lists the genes and genomes that were left out, with the reason.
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
                     threads = getOption("coevrs.threads", 2L), ..., adjust = c("BH", "BY"),
                     penalty = 0.5, centre = c("data", "zero"), root = NULL, partners = NULL,
                     restarts = c("auto", "always", "never"), screen = FALSE, dir = NULL,
                     block_size = NULL) {
  call <- environment()
  check_no_dots(...)
  adjust <- check_choice(adjust, c("BH", "BY"))
  settings <- list(
    max_p = check_number(max_p, 0, 1),
    restarts = check_choice(restarts, c("auto", "always", "never")),
    screen = if (rlang::is_bool(screen)) c(1, 0.2)[[1L + screen]] else check_number(screen, 0, 1)
  )
  data <- ccm_data(profiles, tree, root, penalty, centre)
  chosen <- choose_genes(data, query, partners, prevalence, threads)
  plan <- c(chosen$plan, settings)
  layout <- list(
    block_size = check_count(block_size %||% max(2^26 %/% length(data$rust$tree$child), 2048)),
    count = rs_scan_count(plan), dropped = chosen$dropped
  )
  if (is.null(dir)) {
    check_scan_memory(count_pairs(plan) * min(plan$max_p, plan$screen))
  }
  folder <- if (!is.null(dir)) open_run_folder(dir, "ccm_scan", scan_format, plan, layout)
  with_run(function(run) {
    if (is.null(folder)) {
      table <- new_scan_table(plan, plan$max_p, call = call)
      fit_blocks(plan, layout, NULL, function(i, block) table$add(block), run, call)
      table$finish(adjust, layout$dropped, run)
    } else {
      save <- function(i, block) write_part(folder, block_file(i), c(block, index = i), call)
      fit_blocks(plan, folder$extra, folder, save, run, call)
      table <- new_scan_table(plan, plan$max_p, in_part = TRUE, call = call)
      read_blocks(folder, table, adjust, run, call)
    }
  }, threads, "Scanning pairs")
}

# The genes of the scan, in the order of their names, and all that was `dropped`.
choose_genes <- function(data, query, partners, prevalence, threads, call = caller_env()) {
  if (!is.numeric(prevalence) || length(prevalence) != 2L ||
        !isTRUE(all(diff(c(0, prevalence, 1)) >= 0))) {
    stop_argument(prevalence, "a lower and an upper share, between 0 and 1", "prevalence", call)
  }
  genes <- colnames(data$profiles)
  from <- genes %in% known_genes(query %||% genes, genes, "query", call)
  to <- genes %in% known_genes(partners %||% genes, genes, "partners", call)
  found <- with_run(function(run) rs_ccm_describe(data$rust, run), threads, "Reading", call)
  described <- found$genes
  share <- described$present / (described$present + described$absent)
  reason <- gene_status(described)
  reason[reason %in% c("ok", "single_origin")] <- NA
  reason[is.na(reason) & (share < prevalence[[1L]] | share > prevalence[[2L]])] <- "prevalence"
  left_out <- which((from | to) & !is.na(reason))
  kept <- which((from | to) & is.na(reason))
  kept <- kept[order_names(genes[kept])]
  plan <- list(
    data = with_columns(data$rust, kept), genes = genes[kept], from = from[kept], to = to[kept],
    profile = match(described$profile[kept], sort(unique(described$profile[kept]))),
    changes = described$changes[kept]
  )
  # Outsize branches change the fits, so a folder that does not record them must not be carried on.
  plan$outsize_branches <- if (found$gaps > 0L) TRUE
  reasons <- reason_bullets(genes[left_out], reason[left_out])
  if (count_pairs(plan) == 0) {
    stop_coevrs("data", c("There is no pair of genes to test.", reasons), call)
  }
  if (length(left_out) > 0L) {
    heading <- "Scanning {big_number(length(kept))} genes, and leaving out:"
    inform_coevrs("dropped", c(heading, reasons))
  }
  dropped <- rbind(data$dropped, new_frame(name = genes[left_out], reason = reason[left_out]))
  list(plan = plan, dropped = dropped)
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
