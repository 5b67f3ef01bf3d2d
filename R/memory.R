# Refuses work that would need more than the memory there is. `what` and `remedy` are cli templates.
check_memory <- function(bytes, what, remedy, call = caller_env(), env = caller_env(),
                         limit = memory_limit(call, bytes)) {
  if (bytes > limit) {
    need <- paste0(" would need about ", gigabytes(bytes), " of memory, and the limit is ")
    stop_coevrs("limit", c(paste0(what, need, gigabytes(limit), "."), i = remedy), call, env)
  }
}

# Asking the system takes longer than a job of this size.
negligible_bytes <- 1e7

# The bytes that a call may take, if it would like `wanted`.
memory_limit <- function(call, wanted = Inf) {
  option <- getOption("coevrs.memory")
  if (!is.null(option)) {
    return(check_number(option, 1, infinite = TRUE, arg = "options(coevrs.memory)", call = call))
  }
  if (wanted <= negligible_bytes) {
    return(negligible_bytes)
  }
  room <- process_room()
  if (room < wanted) {
    gc()
    room <- process_room()
  }
  0.9 * min(ps::ps_system_memory()$total, mem.maxVSize() * 2^20, room)
}

# Each thread of a call has a stack of 16 MB, and glibc sets 64 MB of addresses aside for it.
thread_addresses <- 80 * 2^20

# What is left under Linux's limits on this process, which ps does not report: `ulimit -v`,
# `ulimit -d`, and the control group in which a scheduler or a container runs it.
process_room <- function(root = "") {
  limits <- system_lines(root, "proc/self/limits")
  status <- system_lines(root, "proc/self/status")
  used <- function(field) 1024 * number_after(field, status, 0)
  threads <- check_count(getOption("coevrs.threads", 2L), arg = "threads", call = NULL)
  max(0, min(
    number_after("Max address space", limits) - used("VmSize:") - threads * thread_addresses,
    number_after("Max data size", limits) - used("VmData:"),
    control_group_limit(root) - used("RssAnon:")
  ))
}

# The least limit of the process's group and the groups above it, in either version of cgroups.
control_group_limit <- function(root) {
  groups <- system_lines(root, "proc/self/cgroup")
  limits <- function(controller, mount, file) {
    pattern <- paste0("^[0-9]+:", controller, ":")
    folders <- unlist(strsplit(sub(pattern, "", grep(pattern, groups, value = TRUE)), "/"))
    paths <- unlist(Reduce(file.path, folders, mount, accumulate = TRUE))
    vapply(file.path(paths, file), function(path) number_after("", system_lines(root, path)), 0)
  }
  min(
    limits("", "sys/fs/cgroup", "memory.max"),
    limits("([^:]*,)?memory(,[^:]*)?", "sys/fs/cgroup/memory", "memory.limit_in_bytes")
  )
}

system_lines <- function(root, path) {
  path <- file.path(root, path)
  if (file.access(path, 4L) == 0L) readLines(path, warn = FALSE) else character()
}

number_after <- function(label, lines, otherwise = Inf) {
  pattern <- paste0("^", label, "\\s*([0-9]+).*")
  c(as.double(sub(pattern, "\\1", grep(pattern, lines, value = TRUE))), otherwise)[[1L]]
}

gigabytes <- function(bytes) {
  paste(big_number(signif(bytes / 1e9, 2L)), "GB")
}
