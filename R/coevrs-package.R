#' @section Options:
#' * `coevrs.threads`: the default number of threads (2).
#' * `coevrs.simd`: the vector instructions to use: `"avx512"`, `"avx2"`, `"neon"` or `"scalar"`.
#'   The default is the widest that the processor has.
#' * `coevrs.memory`: the bytes that one call may use. The default is 90% of the machine's memory
#'   or, on Linux, of what `ulimit`, a scheduler or a container leaves to the process.
#'
#' @section Conditions:
#' Every error has the class `coevrs_error`, and a subclass that says what was wrong:
#' `coevrs_error_argument`, `_file`, `_data`, `_tree`, `_names`, `_limit`, `_folder` or `_workers`.
#' Warnings have the class `coevrs_warning`, and messages `coevrs_message`.
#'
#' @keywords internal
#' @useDynLib coevrs, .registration = TRUE
#' @importFrom rlang %||% .data caller_arg caller_env
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance
