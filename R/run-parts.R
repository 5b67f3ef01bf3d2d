# A part of a run folder is a serialised value and then a seal: a mark, the run's identity, and a
# checksum of the part's name and bytes. The run's identity is the checksum of its manifest.
seal_mark <- charToRaw("coevrs:1")
seal_size <- length(seal_mark) + 8L

has_part <- function(folder, name) {
  file.exists(file.path(folder$path, name))
}

# Returns the checksum.
write_part <- function(folder, name, value, call = caller_env()) {
  bytes <- serialize(value, NULL, xdr = FALSE, version = 3L)
  checksum <- rs_checksum(name, bytes, length(bytes))
  write_files(
    list(list(bytes, c(seal_mark, folder$identity %||% checksum, checksum))),
    file.path(folder$path, name), call, kind = "folder",
    advice = "What was written before is safe. Mend the cause, and repeat the call to carry on."
  )
  invisible(checksum)
}

read_part <- function(folder, name, call = caller_env()) {
  open_part(folder, name, call)$value
}

# The part's `value` and `checksum`, and whether it is `sealed`. The seal is checked first, because
# R can crash on a damaged serialisation. Only in a folder from 0.3.0 may a part have none.
open_part <- function(folder, name, call) {
  path <- file.path(folder$path, name)
  bytes <- tryCatch(readBin(path, "raw", file.size(path)), warning = identity)
  if (!is.raw(bytes)) {
    stop_coevrs("folder", "{examples(path)} cannot be read.", call, parent = bytes)
  }
  end <- max(0, length(bytes) - seal_size)
  seal <- split(bytes[end + seq_len(seal_size)], rep(1:3, c(length(seal_mark), 4L, 4L)))
  sealed <- identical(seal[[1L]], seal_mark)
  checksum <- rs_checksum(name, bytes, if (sealed) end else length(bytes))
  if (if (sealed) !identical(seal[[3L]], checksum) else isTRUE(folder$sealed)) {
    stop_damaged(folder, name, call)
  }
  if (sealed && !identical(seal[[2L]], folder$identity %||% checksum)) {
    stop_damaged(folder, name, call, "is damaged, or belongs to another run")
  }
  damaged <- function(cause) stop_damaged(folder, name, call, parent = cause)
  value <- if (sealed) unserialize(bytes) else rlang::try_fetch(unserialize(bytes), error = damaged)
  list(value = value, checksum = checksum, sealed = sealed)
}

stop_damaged <- function(folder, name, call, fault = "is damaged", ...) {
  stop_coevrs("folder", c(
    "{examples(file.path(folder$path, name))} {fault}.",
    i = if (name == folder_manifest) {
      "Restore it from a copy, or start again in a new folder."
    } else {
      "Delete it, and repeat the call that made the folder to compute it again."
    }
  ), call, ...)
}
