#' Tables of results
#'
#' Every table that coevrs returns is a data frame, with the class `coevrs_table`.
#'
#' @section Working with them:
#' A table keeps its class and attributes through `[`, [subset()], [transform()], [merge()],
#' [cbind()] and dplyr's verbs, so you can filter a scan or add a column to it and still pass it on.
#' Printing shows what fits on the screen; `as.data.frame()` gives a plain data frame, which prints
#' in full.
#'
#' A column that holds several names in each row is a list. [write.csv()] joins each row's names
#' with `|`, and `knitr::kable()` with commas. For that, `as.character()` of such a column puts
#' quotes around a cell that needs them in a file; `format()` gives plain text. `kable()` shows
#' p-values and q-values to three significant digits, rather than rounding small ones to 0, and
#' in a document only the first three names of a cell, with the number of the rest.
#'
#' @param x A table.
#' @param n The most rows to print.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @name coevrs_table
#' @examples
#' pathways <- list(flagellum = paste0("fli", LETTERS[1:10]), other = paste0("gene", 1:90))
#' found <- enrich(c("fliA", "fliB", "fliC", "gene7"), pathways)
#' write.csv(subset(found, p < 0.01), row.names = FALSE)
#' @export
print.coevrs_table <- function(x, n = 20L, ...) {
  print_table(x, check_number(n, 0, whole = TRUE, infinite = TRUE))
  invisible(x)
}

# A result, from a data frame or a named list of columns. `...` are its attributes.
new_table <- function(columns, class = NULL, ...) {
  table <- if (is.data.frame(columns)) columns else do.call(new_frame, columns)
  class(table) <- NULL
  for (j in which(vapply(table, rlang::is_bare_list, NA))) {
    table[[j]] <- list_column(table[[j]])
  }
  rlang::inject(structure(
    table, !!!list(...), class = c(class, "coevrs_table", "data.frame"),
    row.names = .set_row_names(length(table[[1L]]))
  ))
}

frame_classes <- c("grouped_df", "rowwise_df", "tbl_df", "tbl", "data.frame")

# Gives `out`, which was made from the result `x`, what makes `x` more than a data frame.
restore_table <- function(out, x) {
  if (!is.data.frame(out)) {
    return(out)
  }
  # lapply() makes a plain list of a list column.
  for (name in intersect(names(Filter(is.list, unclass(x))), names(out))) {
    if (rlang::is_bare_list(.subset2(out, name))) {
      column <- list_column(.subset2(out, name), attr(.subset2(x, name), "universe"))
      out <- `class<-`(`[[<-`(unclass(out), name, column), class(out))
    }
  }
  for (name in setdiff(names(attributes(x)), c("names", "row.names", "class", "groups"))) {
    attr(out, name) <- attr(x, name)
  }
  class(out) <- c(setdiff(class(x), frame_classes), intersect(class(out), frame_classes))
  out
}

#' @export
`[.coevrs_table` <- function(x, ...) restore_table(NextMethod(), x)

#' @export
`[<-.coevrs_table` <- function(x, ..., value) restore_table(NextMethod(), x)

#' @export
`[[<-.coevrs_table` <- function(x, ..., value) restore_table(NextMethod(), x)

#' @export
`$<-.coevrs_table` <- function(x, name, value) restore_table(NextMethod(), x) # nolint: object_name.

#' @export
`names<-.coevrs_table` <- function(x, value) restore_table(NextMethod(), x)

#' @export
merge.coevrs_table <- function(x, y, ...) restore_table(NextMethod(), x)

#' @export
transform.coevrs_table <- function(`_data`, ...) { # nolint: object_name.
  restore_table(NextMethod(), `_data`)
}

#' @export
cbind.coevrs_table <- function(...) {
  restore_table(cbind.data.frame(...), Find(function(x) inherits(x, "coevrs_table"), list(...)))
}

# nolint start: object_name, object_length.
#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.coevrs_table <- function(data, template) restore_table(NextMethod(), template)

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.coevrs_table <- function(data, i, ...) restore_table(NextMethod(), data)

#' @exportS3Method dplyr::dplyr_col_modify
dplyr_col_modify.coevrs_table <- function(data, cols) restore_table(NextMethod(), data)

#' @exportS3Method dplyr::group_by
group_by.coevrs_table <- function(.data, ...) restore_table(NextMethod(), .data)

#' @exportS3Method dplyr::rowwise
rowwise.coevrs_table <- function(data, ...) restore_table(NextMethod(), data)

#' @exportS3Method dplyr::ungroup
ungroup.coevrs_table <- function(x, ...) restore_table(NextMethod(), x)
# nolint end

# Scans and modules that 0.3.0 stored have only their own class.
#' @export
`[.ccm_scan` <- `[.coevrs_table`

#' @export
`[.coevrs_modules` <- `[.coevrs_table`

# Their list columns are plain, and write.csv() takes the columns from here.
#' @export
as.list.coevrs_modules <- function(x, ...) as.list.data.frame(restore_table(x, x))

# kable() rounds every number to seven decimals, and this is the only method that it calls first.
#' @export
as.data.frame.coevrs_table <- function(x, ...) {
  plain <- NextMethod()
  if (environmentName(topenv(parent.frame())) == "knitr") {
    chances <- is_chance_column(plain)
    plain[chances] <- lapply(plain[chances], format_chances)
    lists <- is_knitting() & vapply(plain, inherits, NA, "coevrs_list")
    plain[lists] <- lapply(plain[lists], function(cells) {
      more <- ifelse(lengths(cells) > 3L, paste0(" +", lengths(cells) - 3L), "")
      paste0(joined(lapply(cells, utils::head, 3L), ", "), more)
    })
  }
  plain
}
