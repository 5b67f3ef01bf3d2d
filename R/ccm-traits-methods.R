#' @export
print.ccm_traits <- function(x, n = 10L, ...) {
  if (!is_whole_traits(x)) {
    return(NextMethod())
  }
  n <- check_number(n, 0, whole = TRUE, infinite = TRUE)
  info <- attr(x, "info")
  traits <- summary(x)
  print_text(
    counted(length(info$genes), info$unit), " against ", counted(nrow(traits), "trait"), " in ",
    big_number(nrow(info$values)), " genomes",
    if (length(info$covariates) > 0L) paste(", allowing for", toString(info$covariates))
  )
  cat("\n")
  print_table(traits[c("trait", "type", "genomes", "changes", "significant")], 10L)
  cat("\n")
  top <- as.data.frame(x)[utils::head(order(x$q, x$p), n), ]
  shown <- c("trait", "level", "gene", "effect", "se", "q", "events", "annotation")
  is_used <- function(column) nrow(top) == 0L || !all(is.na(column))
  shown <- Filter(is_used, top[intersect(shown, names(top))])
  print_table(if (nrow(traits) == 1L) shown[-1L] else shown)
  print_text(c(
    if (nrow(x) > n) paste("... and", big_number(nrow(x) - n), "more"),
    if (any(info$traits$is_hopeless)) few_changes_note(info$traits, info$unit)
  ))
  print_hint("plot(), summary(), write_report(); as.data.frame() shows every row and column.")
  invisible(x)
}

#' Summarise the tests of traits
#'
#' @param object A result of [ccm_traits()].
#' @param ... Not used.
#' @return A data frame with a row for each `trait`: its `type`; the `genomes` in which it is known;
#'   its parsimony `changes` on the tree (of categories, the one that has most); how many genes are
#'   `significant` at q up to 0.05; and the `best` gene, with its `q`.
#' @inherit ccm_traits examples
#' @export
summary.ccm_traits <- function(object, ...) {
  if (!is_whole_traits(object)) {
    return(NextMethod())
  }
  about <- attr(object, "info")$traits
  about <- about[order(match(about$trait, about$trait), -about$changes), ]
  about <- about[!duplicated(about$trait) & about$trait %in% object$trait, ]
  by_p <- order(object$p)
  best <- by_p[match(about$trait, object$trait[by_p])]
  found <- which(object$q <= 0.05)
  genes <- split(object$gene[found], factor(object$trait[found], about$trait))
  new_table(c(about[c("trait", "type", "genomes", "changes")], list(
    significant = lengths(lapply(unname(genes), unique)), best = object$gene[best],
    q = object$q[best]
  )))
}

#' Plot the genes that go with a trait
#'
#' @param x A result of [ccm_traits()], or some of its rows.
#' @param trait The name of one trait. The default is the one with the smallest q-value.
#' @param type `"tree"` draws the best genes beside the tree and the trait, `"ranked"` their
#'   effects, and `"volcano"` every gene's effect against its p-value.
#' @param n The number of best genes, up to 60.
#' @param ... Must be empty.
#' @return A ggplot.
#' @inherit ccm_traits examples
#' @export
plot.ccm_traits <- function(x, trait = NULL, type = c("tree", "ranked", "volcano"), n = 20L, ...) {
  check_no_dots(...)
  info <- attr(check_ccm_traits(x), "info")
  type <- check_choice(type, c("tree", "ranked", "volcano"))
  n <- check_count(n, max = max_named)
  x <- x[!is.na(x$p), ]
  if (nrow(x) == 0L) {
    stop_coevrs("data", "There is no test to draw.")
  }
  trait <- check_choice(trait %||% x$trait[[order(x$q, x$p)[[1L]]]], unique(x$trait), "trait")
  rows <- x[x$trait == trait, ]
  rows <- rows[order(rows$p), ]
  about <- info$traits[info$traits$trait == trait, ]
  axis <- paste("Effect on", switch(about$type[[1L]],
    number = short_names(trait), categories = "the chance of the category",
    paste("the chance that", short_names(trait), "is", short_names(about$level, 16L))
  ))
  if (type == "volcano") {
    return(plot_volcano(rows, axis))
  }
  top <- utils::head(if (type == "tree") rows[!duplicated(rows$gene), ] else rows, n)
  labels <- gene_labels(top$gene, info$annotations, 36L)
  if (nrow(about) > 1L) {
    labels <- paste0(labels, " [", short_names(top$level, 12L), "]")
  }
  best <- counted(length(unique(top$gene)), info$unit)
  note <- paste0("The best ", best, " for ", short_names(trait), ".")
  if (type == "ranked") {
    return(plot_ranked(labels, top$effect, top$q, axis, note, c("Higher with it", "Lower with it")))
  }
  states <- info$states[, match(top$gene, info$genes), drop = FALSE]
  present <- as_presence(states, list(row.names(info$values), NULL))
  is_found <- top$q <= 0.05
  plot_beside_tree(
    present, info$tree, paste0(labels, ifelse(is_found, " *", "")), metadata = info$values[trait],
    notes = c(note, if (any(is_found)) "* marks q <= 0.05." else "None is significant.")
  )
}

plot_volcano <- function(rows, axis) {
  points <- unique(new_frame(
    effect = rows$effect, height = -log10(pmax(rows$p, 1e-300)),
    test = ifelse(rows$q <= 0.05, "q <= 0.05", "q > 0.05")
  ))
  ggplot2::ggplot(points, ggplot2::aes(.data$effect, .data$height, colour = .data$test)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey80") +
    ggplot2::geom_point(size = 1.2, alpha = 0.7) +
    ggplot2::scale_colour_manual(NULL, values = c("q <= 0.05" = "#0B4F8A", "q > 0.05" = "grey65")) +
    ggplot2::labs(x = axis, y = "-log10(p)") +
    plain_theme()
}

is_whole_traits <- function(x) {
  needed <- c("trait", "level", "gene", "effect", "se", "p", "q", "events")
  is.data.frame(x) && is.list(attr(x, "info")) && all(needed %in% names(x))
}

check_ccm_traits <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "ccm_traits") || !is_whole_traits(x)) {
    stop_argument(x, "a result of ccm_traits(), with its columns", arg, call)
  }
  if (!identical(attr(x, "info")$version, 1L)) {
    stop_coevrs("data", "{.arg {arg}} was made by a later version of coevrs.", call)
  }
  x
}
