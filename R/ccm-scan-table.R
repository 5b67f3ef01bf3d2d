# The most that a row of a scan takes while its table is being built.
bytes_per_row <- 260
# A scan that is saved in a folder returns no more rows than this.
max_returned_rows <- 1e7

check_scan_memory <- function(rows, limit = memory_limit(call, bytes), call = caller_env()) {
  remedy <- "Keep only the stronger pairs, with {.arg max_p} (such as {.code max_p = 1e-6}), or keep
             the scan on disk with {.arg dir} and read it in parts."
  bytes <- if (rows > .Machine$integer.max) Inf else rows * bytes_per_row
  check_memory(bytes, "A table of {big_number(round(rows))} pairs", remedy, call, limit = limit)
}

# Gathers blocks through `add(block)`, until `finish()` returns the scan. If `in_part`, it lowers
# `max_p` to stay within memory.
new_scan_table <- function(plan, max_p, query = NULL, in_part = FALSE, call = caller_env()) {
  # The room that is left shrinks as the table grows, so it is measured once.
  limit <- memory_limit(call, count_pairs(plan) * bytes_per_row)
  max_rows <- if (in_part) min(max_returned_rows, limit / bytes_per_row) else Inf
  pointer <- rs_table_new(plan, max_p, plan$profile[plan$genes %in% query])
  add <- function(block) {
    check_scan_memory(rs_table_add(pointer, block, max_rows), limit, call)
  }
  finish <- function(adjust, layout, run) {
    add(as.list(layout$tests[c("other_p", "other_n")]))
    found <- rust_value(rs_table_finish(pointer, adjust, run), call)
    if (found$max_p < max_p) {
      inform_coevrs("part", c(
        "Returning only the pairs with p up to {signif(found$max_p, 3L)}, to bound memory.",
        i = "The folder holds them all: see {.fn ccm_read_scan}."
      ))
    }
    scan <- scan_frame(found, plan, layout$about$annotations)
    if (!is.null(query)) {
      scan <- scan[scan$gene1 %in% query | scan$gene2 %in% query, ]
    }
    if (adjust != "BH" && !is.null(layout$about)) {
      layout$about$call$adjust <- adjust
    }
    info <- c(
      list(version = scan_format, genes = plan$genes, n_genomes = plan$data$tree$n_tips),
      list(max_p = found$max_p, adjust = adjust), plan$data[c("penalty", "centre", "root")],
      found[c("tested", "failed", "screened_out", "median_p")], plan["profile"], layout$about,
      list(
        background = !is.null(plan$background), genomes = layout$tests$genomes,
        only_notable = is.na(plan$screen)
      )
    )
    new_table(scan, c("ccm_scan", "coevrs_pairs"), info = info, dropped = layout$dropped)
  }
  list(add = add, finish = finish)
}

scan_frame <- function(found, plan, annotations) {
  numbers <- found$numbers
  events <- pmin(plan$changes[found$gene1], plan$changes[found$gene2])
  status <- rep("ok", length(events))
  status[is.na(numbers$se)] <- "not_converged"
  status[events == 1L & !is.na(numbers$p)] <- "single_origin"
  gene1 <- plan$genes[found$gene1]
  gene2 <- plan$genes[found$gene2]
  profiles <- as_presence(plan$data$states, list(NULL, plan$genes))
  rlang::inject(new_frame(
    gene1 = gene1, gene2 = gene2, interaction = numbers$interaction, se = numbers$se,
    z = numbers$interaction / numbers$se, p = numbers$p, q = numbers$q, score = numbers$score,
    events = events, status = status, !!!numbers[c("rate1", "rate2", "bias1", "bias2", "strength")],
    !!!rs_ccm_counts(plan$data, found$gene1, found$gene2),
    flag = pair_flags(profiles, gene1, gene2, annotations %||% gene_annotations(profiles))
  ))
}
