# Messages are cli templates. Users' text enters only through `{}`, which keeps it as text.

# `kind` is one of the subclasses listed in ?coevrs.
stop_coevrs <- function(kind, message, call = caller_env(), env = caller_env(), ...) {
  class <- c(paste0("coevrs_error_", kind), "coevrs_error")
  cli::cli_abort(message, class = class, call = call, .envir = env, ...)
}

warn_coevrs <- function(kind, message, env = caller_env()) {
  cli::cli_warn(message, class = c(paste0("coevrs_warning_", kind), "coevrs_warning"), .envir = env)
}

inform_coevrs <- function(kind, message, env = caller_env(), ...) {
  class <- c(paste0("coevrs_message_", kind), "coevrs_message")
  cli::cli_inform(message, class = class, .envir = env, ...)
}

# The first few of `x`, quoted, and how many more there are.
examples <- function(x, n = 5L) {
  shown <- as.character(utils::head(x, n))
  long <- !is.na(shown) & nchar(shown, "bytes") > 200L
  shown[long] <- paste0(substr(shown[long], 1L, 100L), "...")
  shown <- toString(encodeString(shown, quote = "\""))
  if (length(x) > n) paste(shown, "and", big_number(length(x) - n), "more") else shown
}

big_number <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
}

# The value that a Rust function returned, or its failure as a condition.
rust_value <- function(value, call = caller_env()) {
  if (!inherits(value, "rust_failure")) {
    return(value)
  }
  switch(value$kind,
    Cancelled = {
      resume_jump()
      rlang::interrupt()
    },
    Threads = stop_coevrs("limit", "The system refused to start that many {.arg threads}.", call),
    Memory = stop_coevrs("limit", c(
      "This needs more memory than there is.",
      i = "Give it less data, or more memory. {.code options(coevrs.memory)} sets the limit."
    ), call),
    NotATree = stop_coevrs("tree", "The edges of {.arg tree} do not form a tree.", call),
    RatesTooHigh = stop_coevrs("limit", c(
      "The rates are too high to compute with on this tree.",
      i = "Rates are on the log scale, per unit of branch length."
    ), call),
    UnreadableState = stop_coevrs("folder", "The saved run is damaged or of another version.", call)
  )
}

# If Rust was cancelled because R wanted to leave the call, R now does. See src/entrypoint.c.
resume_jump <- function() {
  .External(coevrs_resume)
}
