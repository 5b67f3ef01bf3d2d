# A run folder holds the input of a long job and its finished parts, each written whole or not at
# all. docs/stored.md describes it.
folder_manifest <- "coevrs-run.rds"
folder_lock <- "coevrs-run.lock"

# Locks `dir` until `frame` ends, and makes it a run folder for `input` unless it is one already.
# `extra` is kept with a new folder, and is not compared. `advice` goes with the refusal of another
# input. Returns the manifest, with the `path` and the run's `identity`.
open_run_folder <- function(dir, kind, version, input, extra = list(), advice = NULL,
                            frame = caller_env(), call = frame) {
  manifest <- list(kind = kind, version = version, input = input, extra = extra, sealed = TRUE)
  path <- check_folder_path(dir, call)
  # Looking before locking leaves a refused folder untouched.
  matching_manifest(path, manifest, advice, call)
  dir.create(path, showWarnings = FALSE, recursive = TRUE)
  lock_folder(path, frame, call)
  stored <- matching_manifest(path, manifest, advice, call)
  # A process that was killed may have left one.
  unlink(list.files(path, "^[.]coevrs-.*[.]partial$", TRUE, TRUE), expand = FALSE)
  stored %||% c(manifest, list(
    path = path, identity = write_part(list(path = path), folder_manifest, manifest, call)
  ))
}

# The manifest of an existing folder, with its `path`. Reading needs no lock. The caller migrates
# what has an earlier version.
read_run_folder <- function(dir, kind, version, call = caller_env()) {
  path <- check_folder_path(dir, call)
  if (!has_part(list(path = path), folder_manifest)) {
    stop_coevrs("folder", "{examples(path)} is not a folder that {.fn {kind}} wrote.", call)
  }
  part <- open_part(list(path = path), folder_manifest, call)
  manifest <- part$value
  fields <- c("kind", "version", "input", "extra", if (part$sealed) "sealed")
  if (!is.list(manifest) || !identical(names(manifest), fields)) {
    stop_damaged(list(path = path), folder_manifest, call)
  }
  if (!identical(manifest$kind, kind)) {
    stop_coevrs("folder", "{examples(path)} holds another kind of run than {.fn {kind}}.", call)
  }
  if (!isTRUE(manifest$version %in% seq_len(version))) {
    stop_coevrs("folder", c(
      "{examples(path)} has format {manifest$version}; this coevrs reads up to {version}.",
      i = "Update coevrs."
    ), call)
  }
  c(manifest, list(path = path, identity = part$checksum))
}

check_folder_path <- function(dir, call) {
  if (!rlang::is_string(dir) || !nzchar(dir) || utils::file_test("-f", native_path(dir))) {
    stop_argument(dir, "the path of a folder", "dir", call)
  }
  native_path(dir)
}

# The stored manifest if it is for the same input, and NULL if the folder is free.
matching_manifest <- function(path, manifest, advice, call) {
  if (!has_part(list(path = path), folder_manifest)) {
    files <- setdiff(list.files(path), c(folder_lock, folder_manifest))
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
  stored
}

# The system releases the lock when its process ends, however that happens.
lock_folder <- function(path, frame, call) {
  lock <- rs_lock(path_bytes(file.path(path, folder_lock)))
  if (is.character(lock)) {
    stop_coevrs("folder", "{examples(path)} cannot be written and locked: {lock}.", call)
  }
  if (is.null(lock)) {
    stop_coevrs("folder", "Another process is writing to {examples(path)}.", call)
  }
  withr::defer(rs_unlock(lock), frame)
}
