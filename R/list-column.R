# A column with a vector in each row. write.csv() stops halfway at a plain list, but turns a classed
# one into text. A column of gene sets carries the `universe` that they were drawn from, which so
# stays with it whatever becomes of its table.
list_column <- function(x, universe = NULL) {
  structure(as.list(x), universe = universe, class = c("coevrs_list", "list"))
}

joined <- function(x, separator) {
  vapply(as.list(x), paste, "", collapse = separator, USE.NAMES = FALSE)
}

#' @export
as.list.coevrs_list <- function(x, ...) {
  attributes(x) <- list(names = names(x))
  x
}

#' @export
`[.coevrs_list` <- function(x, ...) list_column(NextMethod(), attr(x, "universe"))

#' @export
`[<-.coevrs_list` <- function(x, ..., value) list_column(NextMethod(), universe_of(x, value))

#' @export
c.coevrs_list <- function(...) list_column(NextMethod(), universe_of(...))

universe_of <- function(...) {
  unique(unlist(lapply(list(...), attr, "universe"), use.names = FALSE))
}

#' @export
as.data.frame.coevrs_list <- as.data.frame.vector

# write.table() quotes only the columns that were text already, so a cell brings its own quotes.
#' @export
as.character.coevrs_list <- function(x, ...) {
  quote_cells(joined(x, "|"), "[,;#'\"[:space:]]")
}

#' @export
format.coevrs_list <- function(x, ...) joined(x, ", ")

#' @export
print.coevrs_list <- function(x, ...) {
  print(as.list(x), ...)
  invisible(x)
}

quote_cells <- function(cells, special) {
  quoted <- grepl(special, cells)
  cells[quoted] <- paste0("\"", gsub("\"", "\"\"", cells[quoted], fixed = TRUE), "\"")
  cells
}
