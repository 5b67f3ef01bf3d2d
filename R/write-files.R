# Every file that the package makes is written here: under another name, synced, and then renamed.

# Writes each of `contents` to its place in `paths`, and replaces no file until all are on the disk.
# A content is lines of text, bytes, a data frame (written with tabs), a list of these, or a
# function that returns one. `kind` and `advice` go into the error.
write_files <- function(contents, paths, call, overwrite = TRUE, gzip = FALSE, kind = "file",
                        advice = "No file has been changed.") {
  targets <- check_targets(paths, overwrite, call)
  partials <- tempfile(".coevrs-", dirname(targets), ".partial")
  on.exit(unlink(partials, expand = FALSE))
  check <- function(failure, path, advice = NULL) {
    if (!is.null(failure)) {
      stop_coevrs(kind, c("{examples(path)} cannot be written: {failure}.", i = advice), call)
    }
  }
  gzip <- rep_len(gzip, length(paths))
  for (i in seq_along(paths)) {
    pieces <- file_pieces(contents[[i]])
    check(rs_write_new(pieces, path_bytes(partials[[i]]), gzip[[i]]), paths[[i]], advice)
  }
  for (i in seq_along(paths)) {
    check(rs_replace(path_bytes(partials[[i]]), path_bytes(targets[[i]])), paths[[i]])
  }
  invisible(paths)
}

# The files that `paths` name. A link is followed, so that it stays a link.
check_targets <- function(paths, overwrite, call) {
  targets <- native_path(paths)
  there <- file.exists(targets)
  if (!overwrite && any(there)) {
    stop_coevrs("file", c(
      "Nothing was written, since this would replace {examples(paths[there], 3L)}.",
      i = "Choose another name, or set {.code overwrite = TRUE}."
    ), call)
  }
  for (i in which(there)) {
    if (!rs_is_file(path_bytes(targets[[i]])) || file.access(targets[[i]], 2L) != 0L) {
      stop_coevrs("file", "{examples(paths[[i]])} is not a file that can be replaced.", call)
    }
  }
  replace(targets, there, normalizePath(targets[there]))
}

check_prefix <- function(prefix, arg = caller_arg(prefix), call = caller_env()) {
  if (!rlang::is_string(prefix) || !nzchar(prefix) || grepl("[/\\\\]$", prefix, useBytes = TRUE)) {
    stop_argument(prefix, "the start of a path, such as \"results/run1\"", arg, call)
  }
  prefix
}

# Paths as the system knows them. The C locale has no letters beyond ASCII, and there a name is its
# bytes in UTF-8.
native_path <- function(paths) {
  if (!any(unlist(l10n_info()[c("UTF-8", "Latin-1", "MBCS")])) && .Platform$OS.type == "unix") {
    Encoding(paths) <- "unknown"
  }
  path.expand(paths)
}

path_bytes <- function(path) {
  if (.Platform$OS.type == "windows") {
    path <- enc2utf8(path)
  } else if (Encoding(path) != "unknown") {
    path <- enc2native(path)
  }
  charToRaw(path)
}

# A content as Rust takes it: a list of bytes, and of lists of columns.
file_pieces <- function(content) {
  if (is.function(content)) {
    file_pieces(content())
  } else if (is.raw(content)) {
    list(content)
  } else if (is.character(content)) {
    list(list(enc2utf8(paste(content))))
  } else if (is.data.frame(content)) {
    header <- if (!is.null(names(content))) list(lapply(names(content), column_cells))
    c(header, list(lapply(content, column_cells)))
  } else {
    do.call(c, lapply(unname(content), file_pieces))
  }
}

column_cells <- function(column) {
  if (is.numeric(column)) {
    return(as.double(column))
  }
  as_cells(enc2utf8(if (is.list(column)) joined(column, "|") else paste(column)))
}

# Text as cells of a tab-separated file that stay text in a spreadsheet.
as_cells <- function(text) {
  distinct <- unique(text)
  quote_cells(as_text(distinct), "[\t\r\n\"]")[match(text, distinct)]
}

as_text <- function(text) {
  sub("^(\\s*[=+@-])", "'\\1", text)
}
