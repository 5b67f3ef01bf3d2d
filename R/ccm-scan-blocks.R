# The version of a scan's folder and of its result.
scan_format <- 2L

# The scan that this process is working on. Preparing one fits every gene alone, and a worker gets
# many blocks of the same scan.
prepared <- new.env(parent = emptyenv())

block_file <- function(i) {
  sprintf("block-%06d.rds", i)
}

# The blocks divide a `count` of pairs of distinct profiles.
scan_layout <- function(plan, block_size = NULL, call = caller_env()) {
  block_size <- block_size %||% max(2^26 %/% length(plan$data$tree$child), 2048)
  list(block_size = check_count(block_size, call = call), count = rs_scan_count(plan))
}

# After the tests against the background, the blocks divide only the pairs that those chose.
with_tests <- function(layout, tests) {
  if (is.null(tests)) layout else replace(layout, c("tests", "count"), list(tests, length(tests$p)))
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
  tests <- layout$tests
  plan$background <- NULL
  # One bit for each pair: whether the paper's analysis fits it.
  chosen <- if (is.null(tests) && plan$screen < 1 && length(blocks) > 0L) {
    saved_part(folder, "screen.rds", call, function() {
      rs_scan_bits(plan, test_pairs(plan, run, call)$genes)
    })
  }
  task <- function(i) {
    first <- (i - 1) * layout$block_size
    end <- min(first + layout$block_size, layout$count)
    if (is.null(tests)) {
      bits <- if (is.null(chosen)) raw() else chosen[seq(first %/% 8 + 1, ceiling(end / 8))]
      list(plan = plan, first = first, end = end, chosen = bits)
    } else {
      c(
        list(plan = plan, genes = tests$genes[seq(2 * first + 1, 2 * end)]),
        lapply(tests[c("p", "strength")], `[`, seq(first + 1, end))
      )
    }
  }
  map_tasks(blocks, task, fit_block, collect, run, call)
}

fit_block <- function(task, run) {
  scan <- prepare_scan(task$plan, run)
  if (is.null(task$genes)) {
    return(rs_scan_block(scan, task$first, task$end, task$chosen, run))
  }
  kept <- rs_scan_fit(scan, task$genes, run)
  if (inherits(kept, "rust_failure")) kept else c(list(kept = kept), task[c("p", "strength")])
}

prepare_scan <- function(plan, run) {
  key <- list(plan, run$simd)
  if (!identical(prepared$key, key)) {
    prepared$scan <- rust_value(rs_scan_new(plan, run))
    prepared$key <- key
  }
  prepared$scan
}

# A part of `folder`, which `compute()` makes if it is not there. The folder may be NULL.
saved_part <- function(folder, name, call, compute) {
  if (!is.null(folder) && has_part(folder, name)) {
    return(read_part(folder, name, call))
  }
  value <- compute()
  if (!is.null(folder)) {
    write_part(folder, name, value, call)
  }
  value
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
  stop_unfinished <- function(problem) {
    hint <- "Repeat the call of {.fn ccm_scan} to finish it."
    stop_coevrs("folder", c(paste("The scan in {examples(dir)}", problem), i = hint), call, call)
  }
  layout <- with_tests(folder$extra, if (!is.null(folder$input$background)) {
    saved_part(folder, "tests.rds", call, function() stop_unfinished("has not finished its tests."))
  })
  saved <- has_part(folder, block_file(block_indices(layout)))
  if (!all(saved)) {
    stop_unfinished("has finished {sum(saved)} of its {length(saved)} blocks.")
  }
  table <- new_scan_table(folder$input, max_p, query)
  read_blocks(folder, layout, table, call)
  with_run(function(run) table$finish(adjust, layout, run), threads, "Reading")
}

read_blocks <- function(folder, layout, table, call) {
  for (i in block_indices(layout)) {
    block <- read_part(folder, block_file(i), call)
    if (!is.list(block) || !identical(block$index, i)) {
      stop_damaged(folder, block_file(i), call)
    }
    table$add(block)
  }
}
