# The parts that a report is made of. Whatever text they are given stays text.

# A table of more rows would make a page that is slow to send and to open.
max_report_rows <- 20000L

# Each of `...` is a block from this file, a list of them, a paragraph as a string, or NULL.
report_section <- function(title, ...) {
  as_block <- function(x) if (is.character(x)) lapply(x, htmltools::tags$p) else x
  list(title = title, blocks = lapply(list(...), as_block))
}

# A list of named facts, such as `Genomes = 207`. NULL is skipped.
report_facts <- function(...) {
  facts <- Filter(length, list(...))
  htmltools::tags$dl(unname(Map(function(name, value) {
    value <- if (is.numeric(value)) big_number(signif_unless_whole(value)) else value
    list(htmltools::tags$dt(name), htmltools::tags$dd(toString(value)))
  }, names(facts), facts)))
}

# A data frame that can be searched and sorted. A list column is shown with commas.
report_table <- function(table, caption = NULL, empty = "None.") {
  tags <- htmltools::tags
  if (NROW(table) == 0L) {
    return(tags$p(paste(c(caption, empty), collapse = " ")))
  }
  if (nrow(table) > max_report_rows) {
    caption <- c(caption, paste0(
      "These are the first ", big_number(max_report_rows), " of ", big_number(nrow(table)), " rows."
    ))
  }
  columns <- lapply(unclass(table), function(column) {
    column <- utils::head(column, max_report_rows)
    if (is.list(column)) vapply(column, toString, "", USE.NAMES = FALSE) else
      if (is.numeric(column)) signif_unless_whole(as.vector(column)) else as.character(column)
  })
  widget <- DT::datatable(
    list2DF(columns),
    rownames = FALSE, selection = "none", class = "compact stripe", width = "100%", height = "auto",
    style = "default", options = list(
      order = list(), deferRender = TRUE, autoWidth = FALSE, search = list(smart = FALSE),
      dom = if (nrow(table) > 10L) "lftip" else "ft",
      columnDefs = list(list(targets = "_all", render = DT::JS("showCell")))
    )
  )
  # By default the id is drawn from the user's random numbers.
  widget$elementId <- basename(tempfile("table"))
  tags$div(class = "table", tags$p(paste(caption, collapse = " ")), widget)
}

signif_unless_whole <- function(x) {
  ifelse(abs(x) < 1000, signif(x, 3L), round(x))
}

# A ggplot, or a function that draws. Its size is in inches, and 9 fill the page's width.
report_figure <- function(plot, caption, width = 9, height = 5) {
  file <- withr::local_tempfile(fileext = ".png")
  withr::with_png(
    file, if (is.function(plot)) plot() else print(plot),
    width = width, height = height, units = "in", res = 160L
  )
  htmltools::tags$figure(
    htmltools::tags$img(src = knitr::image_uri(file), alt = caption, width = round(110 * width)),
    htmltools::tags$figcaption(caption)
  )
}

# A result's `dropped`: counts by reason, and then every name.
report_dropped <- function(dropped) {
  if (NROW(dropped) == 0L) {
    return("Nothing was left out.")
  }
  counts <- table(dropped$reason)
  reasons <- toString(paste0(big_number(c(counts)), " (", names(counts), ")"))
  report_table(dropped, paste0("Left out: ", reasons, "."))
}
