# A data frame of columns that already have one length, at a hundredth of data.frame()'s cost.
new_frame <- function(...) {
  columns <- list(...)
  structure(columns, row.names = .set_row_names(length(columns[[1L]])), class = "data.frame")
}

# The order of names by their bytes, which is the same in every locale.
order_names <- function(names) {
  order(enc2utf8(names), method = "radix")
}
