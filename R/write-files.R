# Calls `write(path)` so that `path` is replaced only by a whole file.
write_through <- function(path, call, write) {
  partial <- paste0(path, ".partial")
  on.exit(file.remove(partial[file.exists(partial)]))
  refuse <- function(cause) {
    stop_coevrs("file", "{examples(path)} cannot be written.", call, parent = cause)
  }
  rlang::try_fetch(
    {
      write(partial)
      file.rename(partial, path)
    },
    error = refuse,
    warning = refuse
  )
}

write_lines <- function(lines, path, call) {
  write_through(path, call, function(path) writeLines(enc2utf8(lines), path, useBytes = TRUE))
}
