# A file with these lines, which lasts as long as the test.
text_file <- function(..., sep = "\n", env = parent.frame()) {
  file <- withr::local_tempfile(.local_envir = env)
  writeBin(charToRaw(enc2utf8(paste0(c(...), sep, collapse = ""))), file)
  file
}

# The table that most tests of the readers spell in their own way.
small_table <- matrix(
  c(1L, 0L, 2L, 0L, 1L, 1L), 3L,
  dimnames = list(c("a", "b", "c"), c("x", "y"))
)
small_tree <- ape::read.tree(text = "((a:1,b:1):1,c:1);")

read_counts <- function(...) {
  structure(with_annotations(suppressMessages(read_profiles(...)), NULL), dropped = NULL)
}

# The message of an error that is not one of ours.
foreign_error <- function(fun, args) {
  # By name, as users pass them: rlang's backtrace would look into a value within the call.
  call <- rlang::call2(fun, !!!rlang::syms(rlang::set_names(names(args))))
  tryCatch(
    {
      utils::capture.output(invisible(suppressWarnings(quietly(eval(call, args)))))
      NULL
    },
    coevrs_error = function(error) NULL,
    error = conditionMessage
  )
}

case_file <- function(...) {
  test_path("cases", ...)
}
