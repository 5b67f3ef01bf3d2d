# A data frame of columns that already have one length, at a hundredth of data.frame()'s cost.
new_frame <- function(...) {
  columns <- list(...)
  structure(columns, row.names = .set_row_names(length(columns[[1L]])), class = "data.frame")
}

# The order of names by their bytes, which is the same in every locale.
order_names <- function(names) {
  order(enc2utf8(names), method = "radix")
}

# Prints the first `n` rows in three digits, with long names shortened.
print_table <- function(table, n = Inf) {
  shown <- lapply(utils::head(as.data.frame(table), n), function(column) {
    if (is.double(column)) {
      trimws(formatC(column, digits = 3L, format = "g"))
    } else if (is.character(column)) {
      as.character(cli::ansi_strtrim(replace(column, is.na(column), ""), 24L))
    } else {
      column
    }
  })
  print(list2DF(shown), row.names = FALSE)
  if (nrow(table) > n) {
    cat("... and", big_number(nrow(table) - n), "more\n")
  }
}
