is_knitting <- function() {
  isTRUE(getOption("knitr.in.progress"))
}

hide_progress_in_documents <- function(env = caller_env()) {
  if (is_knitting()) {
    withr::local_options(cli.progress_show_after = Inf, .local_envir = env)
  }
}

# A line that stays until the caller ends, for slow work that has no steps to count. Logs and
# documents, where it could not be erased, get none.
show_status <- function(text, env = caller_env()) {
  if (cli::is_dynamic_tty() && !is_knitting()) {
    cli::cli_progress_message(text, .envir = env)
  }
}

# knitr puts "## " before each line.
print_width <- function() {
  getOption("width", 80L) - 3L * is_knitting()
}

# Pastes its arguments, and prints each element as a wrapped paragraph.
print_text <- function(...) {
  writeLines(strwrap(paste0(...), print_width(), exdent = 2L))
}

# Says what to call next, to someone at the console. A document's reader has no use for it.
print_hint <- function(...) {
  if (!is_knitting()) {
    print_text("Next: ", ...)
  }
}

# Prints the first `n` rows in three digits, each on one line. To fit the width it shortens text,
# and then leaves out the last columns and names them.
print_table <- function(table, n = Inf) {
  shown <- as.list(as.data.frame(table)[seq_len(min(n, nrow(table))), , drop = FALSE])
  cells <- Map(format_column, shown, is_chance_column(shown))
  widest <- function(text) max(0L, nchar(text, "width"))
  headers <- nchar(names(cells), "width")
  widths <- pmax(headers, vapply(cells, widest, 0L))
  least <- ifelse(vapply(shown, is.numeric, NA), widths, pmin(widths, pmax(headers, 12L)))
  fits <- cumsum(least + 1L) <= print_width() | seq_along(least) == 1L
  widths <- narrowed(widths[fits], least[fits], print_width() - sum(fits))
  columns <- Map(function(header, text, width) {
    text <- c(header, text)
    long <- nchar(text, "width") > width
    text[long] <- cli::ansi_strtrim(text[long], width)
    paste0(strrep(" ", 1L + width - nchar(text, "width")), text)
  }, names(cells)[fits], cells[fits], widths)
  writeLines(do.call(paste0, unname(columns)))
  left_out <- c(
    if (nrow(table) > n) paste(big_number(nrow(table) - n), "more"),
    if (!all(fits)) paste("the columns", toString(names(cells)[!fits]))
  )
  if (length(left_out) > 0L) {
    print_text("... and ", paste(left_out, collapse = ", with "))
  } else if (nrow(table) == 0L) {
    print_text("(no rows)")
  }
}

# Cuts the widest of `widths` first, to no less than `least`, until their sum is within `room`.
narrowed <- function(widths, least, room) {
  capped <- function(cap) pmax(least, pmin(widths, cap))
  capped(Find(function(cap) sum(capped(cap)) <= room, room:0, nomatch = 0L))
}

format_column <- function(column, is_chance) {
  if (is_chance) {
    format_chances(column)
  } else if (rlang::is_bare_double(column) && is.null(dim(column))) {
    whole <- all(column == round(column) & abs(column) < 1e9, na.rm = TRUE)
    sprintf(if (whole) "%.0f" else "%.3g", column)
  } else if (is.character(column)) {
    encodeString(replace(column, is.na(column), ""))
  } else {
    encodeString(apply(as.matrix(format(column, trim = TRUE)), 1L, paste, collapse = " "))
  }
}

# The columns of p-values and q-values.
is_chance_column <- function(table) {
  grepl("^[pq]($|[._])", names(table)) & vapply(table, is.double, NA)
}

# A p-value is 0 only because a double holds nothing smaller.
format_chances <- function(p) {
  replace(sprintf("%.3g", p), p %in% 0, "<1e-300")
}
