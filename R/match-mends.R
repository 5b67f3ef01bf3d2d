# Why two sets of names fail to match, and the code that mends them. Nothing here changes a name.

mismatch_cause <- function(a, b) {
  mend <- best_mend(a, b, character())
  if (!is.null(mend)) paste0("They seem to differ in ", mend$cause, ".")
}

# `holders` are the code that holds the names of `a` and of `b`.
mismatch_bullets <- function(a, b, both, holders) {
  # The unmatched names are usually few, and show quickly that nothing mends them.
  mend <- if (length(both) == 0L || !is.null(best_mend(a, b, character()))) best_mend(a, b, both)
  if (is.null(mend)) {
    return(NULL)
  }
  lines <- unlist(Map(function(edit, holder) {
    edit <- do.call(substitute, list(edit, list(x = str2lang(holder))))
    if (deparse1(edit) != holder) paste(holder, "<-", deparse1(edit))
  }, mend$edits, holders))
  c(
    i = paste0("They seem to differ in ", mend$cause, ". This makes ", mend$matches, " match:"),
    rlang::set_names(gsub("([{}])", "\\1\\1", lines), rep(" ", length(lines)))
  )
}

# The edits of `a` and of `b` that match the most names, and keep each side's names distinct.
best_mend <- function(a, b, both) {
  sides <- lapply(list(a, b), function(only) as_utf8(only[!is.na(only) & validUTF8(only)]))
  if (min(lengths(sides)) == 0L) {
    return(NULL)
  }
  edits <- lapply(sides, name_edits)
  edited <- Map(function(edits, only) {
    results <- lapply(edits, eval, list(x = c(only, both)))
    results[!duplicated(results) & !vapply(results, anyDuplicated, 1L)]
  }, edits, sides)
  if (min(lengths(edited)) == 0L) {
    return(NULL)
  }
  # A row for each edit of `a`, and a column for each of `b`. The mildest come first.
  all_of_a <- unlist(edited[[1L]], use.names = FALSE)
  matches <- matrix(ncol = length(edited[[2L]]), vapply(edited[[2L]], function(names) {
    colSums(matrix(all_of_a %in% names, ncol = length(edited[[1L]])))
  }, double(length(edited[[1L]]))))
  if (max(matches) <= length(both)) {
    return(NULL)
  }
  at <- which(matches == max(matches), arr.ind = TRUE)
  chosen <- Map(function(all, used, i) all[names(used)[[i]]], edits, edited, at[1L, ])
  causes <- setdiff(sub("#.*", "", vapply(chosen, names, "")), "nothing")
  list(
    edits = lapply(chosen, `[[`, 1L), cause = paste(causes, collapse = " and "),
    matches = big_number(max(matches))
  )
}

# Calls that edit `x`, named by what they take away.
name_edits <- function(names) {
  cuts <- function(patterns, cause, keep = "") {
    calls <- lapply(patterns, function(pattern) call("sub", pattern, keep, quote(x)))
    rlang::set_names(calls, rep(cause, length(calls)))
  }
  around <- function(template) {
    vapply(c(".", "_", "|", "-", " ", "/", ":"), gsub, "", pattern = "S", x = template)
  }
  literal <- function(text) gsub(".", "[.]", text[grepl("^[[:alnum:]_.-]+$", text)], fixed = TRUE)
  edits <- c(
    nothing = quote(x),
    "spaces around the names" = quote(trimws(x)),
    "spaces against underscores" = quote(chartr(" ", "_", x)),
    "upper against lower case" = quote(tolower(x)),
    "the Unicode form of their accents" = quote(utf8::utf8_normalize(x)),
    "quotes around the names" = quote(gsub("^['\"]|['\"]$", "", x)),
    cuts(sprintf("%s$", literal(shared_end(names, endsWith))), "a suffix"),
    cuts(c(around("[S][^S]*$"), around("[S].*")), "a suffix"),
    cuts(around("^([^S]*[S][^S]*)[S].*"), "a suffix", "\\1"),
    cuts(c(around("^[^S]*[S]"), around(".*[S]")), "a prefix"),
    cuts(sprintf("^%s", literal(shared_end(names, startsWith))), "a prefix"),
    "leading zeros" = quote(sub("^0+", "", x)),
    punctuation = quote(gsub("[^[:alnum:]]", "", x)),
    "case and punctuation" = quote(gsub("[^[:alnum:]]", "", tolower(x)))
  )
  rlang::set_names(edits, make.unique(names(edits), "#"))
}

# The longest text that all `names` start with, or end with. One name has none of its own.
shared_end <- function(names, has) {
  first <- names[[1L]]
  sizes <- seq_len(min(nchar(first), 100L))
  ends <- c(substring(first, 1L, sizes), substring(first, nchar(first) + 1L - sizes))
  ends <- Filter(function(end) length(names) > 1L && all(has(names, end)), ends)
  ends[which.max(nchar(ends))]
}

# Warns of `names` that a reader would take for one. `what` is a plural, such as "gene names".
report_lookalikes <- function(names, what) {
  names <- unique(as_utf8(names[!is.na(names) & validUTF8(names)]))
  folded <- utf8::utf8_normalize(names, map_case = TRUE, map_compat = TRUE, remove_ignorable = TRUE)
  folded <- gsub("\\s|[.]$", "", folded, perl = TRUE)
  alike <- which(folded %in% folded[duplicated(folded)])
  if (length(alike) > 0L) {
    alike <- names[alike[order(match(folded[alike], folded))]]
    warn_coevrs("lookalikes", c(
      "Some {what} differ only in case, spaces or Unicode form: {examples(alike, 6L)}.",
      i = "They are kept apart. If they mean the same, spell them alike."
    ))
  }
}
