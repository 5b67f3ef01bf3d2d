# Each check returns its argument in the form that the rest of the code relies on.

check_number <- function(x, min = -Inf, max = Inf, whole = FALSE, infinite = FALSE,
                         arg = caller_arg(x), call = caller_env()) {
  ok <- is.numeric(x) && length(x) == 1L &&
    isTRUE(x >= min & x <= max & (infinite | is.finite(x)) & (!whole | x == round(x)))
  if (!ok) {
    what <- paste0(
      if (whole) "a whole number" else "a number",
      if (min > -Inf) paste0(", at least ", min), if (max < Inf) paste0(", at most ", max)
    )
    stop_argument(x, what, arg, call)
  }
  as.double(x)
}

check_count <- function(x, min = 1L, max = .Machine$integer.max,
                        arg = caller_arg(x), call = caller_env()) {
  as.integer(check_number(x, min, max, whole = TRUE, arg = arg, call = call))
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) {
    stop_argument(x, "TRUE or FALSE", arg, call)
  }
  x
}

# As with match.arg(), the whole of `choices` stands for the first.
check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (identical(x, choices)) {
    return(choices[[1L]])
  }
  if (!rlang::is_string(x, choices)) {
    stop_argument(x, paste("one of", examples(choices, 20L)), arg, call)
  }
  x
}

# For a classed list. `what` names the class, and where it comes from.
check_class <- function(x, class, what, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, class) || !is.list(x)) {
    stop_argument(x, what, arg, call)
  }
  x
}

# `what` is a plural, such as "genome names".
check_unique_names <- function(names, what, call = caller_env()) {
  blank <- which(is.na(names) | !nzchar(names))
  if (length(blank) > 0L) {
    stop_coevrs("names", "Some {what} are blank, at positions {examples(blank)}.", call)
  }
  if (anyDuplicated(names)) {
    stop_coevrs("names", c(
      "The {what} must be unique.",
      x = "Duplicated: {examples(unique(names[duplicated(names)]))}."
    ), call)
  }
  names
}

stop_argument <- function(x, what, arg, call) {
  stop_coevrs("argument", "{.arg {arg}} must be {what}; it is {describe_value(x)}.", call)
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && is.null(attributes(x)) && length(x) %in% 1:4) {
    if (is.character(x)) examples(x) else toString(x)
  } else {
    paste0("of class <", class(x)[[1L]], "> and length ", length(x))
  }
}

check_no_dots <- function(..., call = caller_env()) {
  if (...length() > 0L) {
    stop_coevrs("argument", "Unknown or unnamed arguments: {examples(...names())}.", call)
  }
}
