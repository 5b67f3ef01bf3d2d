#' Write a report that a colleague can open
#'
#' Writes one HTML file that works without R and without a network. It gives the data and what was
#' left out, tables that can be searched and sorted, the figures, a paragraph of methods with the
#' papers to cite, and the call. It needs the packages rmarkdown and DT, and pandoc, which comes
#' with RStudio.
#'
#' @param x A result of `ccm_modules()`, `ccm_traits()`, [coevrj()] or [local_search()].
#' @param file The path of the HTML file. An existing file is replaced.
#' @param ... For the result of `ccm_modules()`, `metadata`: a table of the genomes to draw beside
#'   the tree, as `plot()` takes it.
#' @param title The heading. The default names the kind of result.
#' @return `file`, invisibly.
#' @export
write_report <- function(x, file, ..., title = NULL) {
  call <- environment()
  check_output_path(file)
  if (!is.null(title) && !rlang::is_string(title)) {
    stop_argument(title, "one string", "title", call)
  }
  check_report_tools(call)
  show_status("Writing the report")
  content <- report_content(x, ..., call = call)
  page <- render_report(report_body(content, title %||% content$title), content$title, call)
  write_files(list(page), file, call)
  invisible(file)
}

# What the report of `x` holds, as new_report() makes it. Each kind of result has a method.
report_content <- function(x, ..., call) {
  UseMethod("report_content")
}

#' @export
report_content.default <- function(x, ..., call) {
  stop_argument(x, "a result of ccm_modules(), ccm_traits(), coevrj() or local_search()", "x", call)
}

# `title` names the kind of result, and is never users' text. `sections` come from report_section().
# `methods` are sentences, and `code` is calls or lines of R. `papers` are among the names of
# `method_papers`, and `references` are further ones, written out.
new_report <- function(title, sections, methods, code = NULL, papers = NULL, references = NULL) {
  list(
    title = title, sections = Filter(length, sections), methods = methods, code = code,
    references = c(cited_papers(papers), references)
  )
}

# The papers of inst/CITATION, by their DOI.
method_papers <- c(
  ccm = "10.1093/sysbio/syac052", coevrj = "10.1073/pnas.1813836116",
  local = "10.1186/1471-2105-11-43"
)

cited_papers <- function(papers) {
  # It warns of the package's own missing year when that was installed from a checkout.
  entries <- suppressWarnings(utils::citation("coevrs"))
  vapply(method_papers[papers], USE.NAMES = FALSE, FUN.VALUE = "", function(doi) {
    entry <- entries[[Position(function(i) identical(entries[[i]]$doi, doi), seq_along(entries))]]
    authors <- toString(format(entry$author, include = c("family", "given")))
    paste0(authors, " (", entry$year, "). ", entry$title, ". ", entry$journal, ". doi:", doi)
  })
}

check_output_path <- function(path, arg = caller_arg(path), call = caller_env()) {
  if (!rlang::is_string(path) || !nzchar(path)) {
    stop_argument(path, "one path", arg, call)
  }
  if (!dir.exists(dirname(path))) {
    stop_coevrs("file", "The folder {examples(dirname(path))} does not exist.", call)
  }
}

check_report_tools <- function(call) {
  needed <- c("rmarkdown", "DT", "htmltools")
  rlang::check_installed(needed, "to write a report.", call = call)
  if (!rmarkdown::pandoc_available()) {
    stop_coevrs("file", c(
      "A report needs the program pandoc, which was not found.",
      i = "It comes with RStudio; or see {.url https://pandoc.org/installing.html}."
    ), call)
  }
}

report_body <- function(content, title) {
  tags <- htmltools::tags
  code <- unlist(lapply(c(content$code), function(x) if (is.character(x)) x else call_lines(x)))
  sections <- c(content$sections, list(report_section(
    "Methods",
    paste(content$methods, collapse = " "),
    tags$ul(lapply(content$references, tags$li)),
    if (length(code) > 0L) tags$pre(paste(code, collapse = "\n"), .noWS = "inside"),
    paste0(
      "Made on ", Sys.Date(), " with coevrs ", utils::packageVersion("coevrs"), " in R ",
      getRversion(), "."
    )
  )))
  ids <- paste0("section-", seq_along(sections))
  htmltools::tagList(
    tags$h1(title),
    tags$nav(Map(function(x, id) tags$a(x$title, href = paste0("#", id)), sections, ids)),
    Map(function(x, id) tags$section(id = id, tags$h2(x$title), x$blocks), sections, ids)
  )
}

# A call made through do.call() holds its data, which must not fill the page.
call_lines <- function(call) {
  lines <- deparse(call, 80L, nlines = 11L)
  if (length(lines) > 10L) c(lines[1:10], "...") else lines
}

# The bytes of the whole page. The body goes to pandoc as a file to include, so that no name in it
# is ever read as Markdown or as R.
render_report <- function(body, title, call) {
  folder <- withr::local_tempdir()
  paths <- file.path(folder, c("report.md", "body.html", "report.html"))
  body <- htmltools::renderTags(body)
  header <- c("---", paste0("pagetitle: \"", title, "\""), "---")
  write_files(list(header, as.character(body$html)), paths[1:2], call)
  format <- rmarkdown::html_document(
    theme = NULL, highlight = NULL, mathjax = NULL, extra_dependencies = body$dependencies,
    template = system.file("report", "page.html", package = "coevrs"),
    includes = rmarkdown::includes(before_body = paths[[2L]])
  )
  rlang::try_fetch(
    rmarkdown::render(paths[[1L]], format, paths[[3L]], quiet = TRUE),
    error = function(cause) {
      problem <- "The report could not be made in {examples(tempdir())}. Is that disk full?"
      stop_coevrs("file", problem, call, parent = cause)
    }
  )
  readBin(paths[[3L]], "raw", file.size(paths[[3L]]))
}
