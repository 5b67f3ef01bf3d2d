# A run folder holds the input of a long job and its finished parts, each written whole or not at
# all. docs/formats.md describes it.
folder_manifest <- "coevrs-run.rds"
folder_lock <- "coevrs-run.lock"

# Locks `dir` until `frame` ends, and makes it a run folder for `input` unless it is one already.
# `extra` is kept with a new folder, and is not compared. `advice` goes with the refusal of another
# input. Returns the manifest, with the `path`.
open_run_folder <- function(dir, kind, version, input, extra = list(), advice = NULL,
                            frame = caller_env(), call = frame) {
  manifest <- list(kind = kind, version = version, input = input, extra = extra)
  path <- check_folder_path(dir, call)
  # Looking before locking leaves a refused folder untouched.
  matching_manifest(path, manifest, advice, call)
  dir.create(path, showWarnings = FALSE, recursive = TRUE)
  lock_folder(path, frame, call)
  stored <- matching_manifest(path, manifest, advice, call)
  if (is.null(stored)) {
    write_part(list(path = path), folder_manifest, manifest, call)
  }
  c(stored %||% manifest, path = path)
}

# The manifest of an existing folder, with its `path`. Reading needs no lock. The caller migrates
# what has an earlier version.
read_run_folder <- function(dir, kind, version, call = caller_env()) {
  path <- check_folder_path(dir, call)
  if (!has_part(list(path = path), folder_manifest)) {
    stop_coevrs("folder", "{examples(path)} is not a folder that {.fn {kind}} wrote.", call)
  }
  manifest <- read_part(list(path = path), folder_manifest, call)
  if (!is.list(manifest) || !identical(manifest$kind, kind)) {
    stop_coevrs("folder", "{examples(path)} holds another kind of run than {.fn {kind}}.", call)
  }
  if (!isTRUE(manifest$version %in% seq_len(version))) {
    stop_coevrs("folder", c(
      "{examples(path)} has format {manifest$version}; this coevrs reads up to {version}.",
      i = "Update coevrs."
    ), call)
  }
  c(manifest, path = path)
}

check_folder_path <- function(dir, call) {
  if (!rlang::is_string(dir) || !nzchar(dir) || utils::file_test("-f", dir)) {
    stop_argument(dir, "the path of a folder", "dir", call)
  }
  path.expand(dir)
}

# The stored manifest if it is for the same input, and NULL if the folder is free.
matching_manifest <- function(path, manifest, advice, call) {
  if (!has_part(list(path = path), folder_manifest)) {
    files <- setdiff(list.files(path), c(folder_lock, paste0(folder_manifest, c("", ".partial"))))
    if (length(files) > 0L) {
      stop_coevrs("folder", c(
        "{examples(path)} holds other files: {examples(files, 3L)}.",
        i = "Give {.arg dir} a new or empty folder."
      ), call)
    }
    return(NULL)
  }
  stored <- read_run_folder(path, manifest$kind, manifest$version, call)
  same <- function(name) identical(stored$input[[name]], manifest$input[[name]])
  differing <- Filter(Negate(same), union(names(stored$input), names(manifest$input)))
  if (length(differing) > 0L) {
    stop_coevrs("folder", c(
      "{examples(path)} holds a run with other data or settings: {.field {differing}}.",
      i = "Give {.arg dir} a new folder. This one has not been changed.",
      i = advice
    ), call)
  }
  stored[names(manifest)]
}

# The system releases the lock when its process ends, however that happens.
lock_folder <- function(path, frame, call) {
  lock <- rlang::try_fetch(
    filelock::lock(file.path(path, folder_lock), timeout = 0L),
    error = function(cause) {
      stop_coevrs("folder", "{examples(path)} cannot be written.", call, parent = cause)
    }
  )
  if (is.null(lock)) {
    stop_coevrs("folder", "Another process is writing to {examples(path)}.", call)
  }
  release <- as.call(list(filelock::unlock, lock))
  do.call(on.exit, list(release, add = TRUE), envir = frame)
}

has_part <- function(folder, name) {
  file.exists(file.path(folder$path, name))
}

write_part <- function(folder, name, value, call = caller_env()) {
  path <- enc2utf8(file.path(folder$path, name))
  partial <- paste0(path, ".partial")
  failure <- rs_write_whole(serialize(value, NULL, xdr = FALSE, version = 3L), partial, path)
  if (!is.null(failure)) {
    file.remove(partial[file.exists(partial)])
    stop_coevrs("folder", c(
      "{examples(path)} cannot be written: {failure}.",
      i = "What was written before is safe. Mend the cause, and repeat the call to carry on."
    ), call)
  }
}

read_part <- function(folder, name, call = caller_env()) {
  damaged <- function(cause) stop_damaged(folder, name, call, parent = cause)
  rlang::try_fetch(readRDS(file.path(folder$path, name)), error = damaged, warning = damaged)
}

stop_damaged <- function(folder, name, call, ...) {
  stop_coevrs("folder", c(
    "{examples(file.path(folder$path, name))} is damaged.",
    i = if (name != folder_manifest) "Delete it, and repeat the call to compute it again."
  ), call, ...)
}
