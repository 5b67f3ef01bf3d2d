# The version of a scan's folder and of its result.
scan_format <- 1L

# The scan that this process is working on. Preparing one fits every gene alone, and a worker gets
# many blocks of the same scan.
prepared <- new.env(parent = emptyenv())

block_file <- function(i) {
  sprintf("block-%06d.rds", i)
}

block_indices <- function(layout) {
  seq_len(ceiling(layout$count / layout$block_size))
}

# Fits the blocks that `folder` lacks, and gives each to `collect`.
fit_blocks <- function(plan, layout, folder, collect, run, call) {
  blocks <- block_indices(layout)
  if (!is.null(folder)) {
    blocks <- blocks[!has_part(folder, block_file(blocks))]
  }
  on.exit(rm(list = ls(prepared), envir = prepared))
  chosen <- if (plan$screen < 1 && length(blocks) > 0L) screen_pairs(plan, folder, run, call)
  task <- function(i) {
    first <- (i - 1) * layout$block_size
    end <- min(first + layout$block_size, layout$count)
    bits <- if (is.null(chosen)) raw() else chosen[seq(first %/% 8 + 1, ceiling(end / 8))]
    list(plan = plan, first = first, end = end, chosen = bits)
  }
  map_tasks(blocks, task, fit_block, collect, run, call)
}

fit_block <- function(task, run) {
  rs_scan_block(prepare_scan(task$plan, run), task$first, task$end, task$chosen, run)
}

prepare_scan <- function(plan, run) {
  key <- list(plan, run$simd)
  if (!identical(prepared$key, key)) {
    prepared$scan <- rust_value(rs_scan_new(plan, run))
    prepared$key <- key
  }
  prepared$scan
}

# One bit for each pair of distinct profiles: whether it gets an exact fit.
screen_pairs <- function(plan, folder, run, call) {
  if (!is.null(folder) && has_part(folder, "screen.rds")) {
    return(read_part(folder, "screen.rds", call))
  }
  bytes <- 20 * max(plan$profile) * length(plan$data$tree$child) + 4.25 * rs_scan_count(plan)
  check_memory(bytes, "The screen", "Narrow {.arg prevalence}, or scan without it.", call)
  chosen <- rust_value(rs_scan_screen(prepare_scan(plan, run), plan$screen, run), call)
  if (!is.null(folder)) {
    write_part(folder, "screen.rds", chosen, call)
  }
  chosen
}

#' Read a scan back from its folder
#'
#' Reads all or part of what [ccm_scan()] saved in `dir`, one block at a time, so the whole scan
#' need not fit in memory. The q-values are over all of the scan's tests.
#'
#' @param dir The folder of a finished scan.
#' @param query Names of genes. If given, only the pairs that involve one of them are read.
#' @param max_p Pairs with a larger p-value are not read. It cannot exceed the scan's own.
#' @inheritParams ccm_scan
#' @inherit ccm_scan return
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(100)
#' profiles <- ccm_simulate(tree, alpha = rep(-1, 20), beta = rep(0, 20))
#' dir <- tempfile()
#' scan <- ccm_scan(profiles, tree, dir = dir)
#' ccm_read_scan(dir, query = "gene1")
#' @export
ccm_read_scan <- function(dir, query = NULL, max_p = NULL, adjust = c("BH", "BY"),
                          threads = getOption("coevrs.threads", 2L)) {
  call <- environment()
  folder <- read_run_folder(dir, "ccm_scan", scan_format)
  max_p <- check_number(max_p %||% folder$input$max_p, 0, folder$input$max_p, arg = "max_p")
  adjust <- check_choice(adjust, c("BH", "BY"))
  if (!is.null(query)) {
    query <- known_genes(query, folder$input$genes, "query", call)
  }
  saved <- has_part(folder, block_file(block_indices(folder$extra)))
  if (!all(saved)) {
    stop_coevrs("folder", c(
      "The scan in {examples(dir)} has finished {sum(saved)} of its {length(saved)} blocks.",
      i = "Repeat the call of {.fn ccm_scan} to finish it."
    ))
  }
  table <- new_scan_table(folder$input, max_p, query)
  with_run(function(run) read_blocks(folder, table, adjust, run, call), threads, "Reading")
}

read_blocks <- function(folder, table, adjust, run, call) {
  for (i in block_indices(folder$extra)) {
    block <- read_part(folder, block_file(i), call)
    if (!is.list(block) || !identical(block$index, i)) {
      stop_damaged(folder, block_file(i), call)
    }
    table$add(block)
  }
  table$finish(adjust, folder$extra$dropped, run)
}
