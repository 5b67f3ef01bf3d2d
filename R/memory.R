# Refuses work that would need more than the memory there is. `what` and `remedy` are cli templates.
check_memory <- function(bytes, what, remedy, call = caller_env(), env = caller_env()) {
  if (bytes > memory_limit(call)) {
    need <- paste0(" would need about ", gigabytes(bytes), " of memory, and the limit is ")
    message <- c(paste0(what, need, gigabytes(memory_limit(call)), "."), i = remedy)
    stop_coevrs("limit", message, call, env)
  }
}

memory_limit <- function(call) {
  option <- getOption("coevrs.memory")
  if (!is.null(option)) {
    return(check_number(option, 1, infinite = TRUE, arg = "options(coevrs.memory)", call = call))
  }
  min(ps::ps_system_memory()$total * 0.9, mem.maxVSize() * 2^20)
}

gigabytes <- function(bytes) {
  paste(big_number(signif(bytes / 1e9, 2L)), "GB")
}
