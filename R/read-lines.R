# The lines of a UTF-8 text file, compressed or not. Every reader starts here.
read_lines <- function(file, arg = caller_arg(file), call = caller_env()) {
  if (!rlang::is_string(file)) {
    stop_argument(file, "the path of one file", arg, call)
  }
  if (!utils::file_test("-f", file)) {
    stop_coevrs("file", "There is no file {examples(file)}.", call)
  }
  lines <- rlang::try_fetch(
    readLines(normalizePath(file), warn = FALSE, encoding = "UTF-8", skipNul = TRUE),
    warning = function(cause) {
      stop_coevrs("file", "{examples(file)} cannot be read.", call, parent = cause)
    }
  )
  if (!all(validUTF8(lines))) {
    stop_coevrs("file", c(
      "Line {which.min(validUTF8(lines))} of {examples(file)} is not UTF-8 text.",
      i = "Save the file as UTF-8 text (in Excel, \"CSV UTF-8\")."
    ), call)
  }
  if (!any(grepl("\\S", lines, perl = TRUE))) {
    stop_coevrs("file", "{examples(file)} is empty.", call)
  }
  lines[[1L]] <- sub("^\ufeff", "", lines[[1L]])
  lines
}
