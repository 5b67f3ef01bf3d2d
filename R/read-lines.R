# The text of a UTF-8 file, compressed or not, as bytes. Every reader starts here.
read_text <- function(file, arg = caller_arg(file), call = caller_env()) {
  if (!rlang::is_string(file)) {
    stop_argument(file, "the path of one file", arg, call)
  }
  path <- native_path(file)
  if (!utils::file_test("-f", path)) {
    stop_coevrs("file", "There is no file {examples(file)}.", call)
  }
  size <- file.size(path)
  check_memory(3 * size, "Reading {examples(file)}", "Read a part of it.", call)
  bytes <- rlang::try_fetch(readBin(normalizePath(path), "raw", size), warning = function(cause) {
    stop_coevrs("file", "{examples(file)} cannot be read.", call, parent = cause)
  })
  # Only unpacking tells how long a compressed text is, and asking for the limit takes a while.
  read <- rs_read_text(bytes, size + negligible_bytes)
  if (identical(read$fault, "TooLong")) {
    read <- rs_read_text(bytes, memory_limit(call, 30 * size + 3 * negligible_bytes) / 3)
  }
  switch(read$fault %||% "None",
    None = read$text,
    Empty = stop_coevrs("file", "{examples(file)} is empty.", call),
    TooLong = stop_coevrs("limit", "{examples(file)} unpacks to more than the memory holds.", call),
    Damaged = stop_coevrs("file", c(
      "The compressed file {examples(file)} is cut short or damaged.",
      i = "Copy or download it again."
    ), call),
    NotText = stop_coevrs("file", c(
      "Line {big_number(read$line)} of {examples(file)} is not UTF-8 text.",
      i = "Save the file as UTF-8 text (in Excel, \"CSV UTF-8\"), plain or compressed with gzip,
           bzip2 or xz."
    ), call)
  )
}

read_lines <- function(file, arg = caller_arg(file), call = caller_env()) {
  rs_lines(read_text(file, arg, call), Inf)
}
