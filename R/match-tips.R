# Matches the names in the user's data to the tips of a checked tree, and prunes the tree to them.
# Returns `tree`, and `dropped`: a data frame of `name` and `reason`.
match_tips <- function(names, tree, unit = "genome", source = "table", call = caller_env()) {
  tree$tip.label <- tips <- spelled_as(tree$tip.label, names)
  only_data <- names[!names %in% tips]
  only_tree <- tips[!tips %in% names]
  shared <- length(tips) - length(only_tree)
  # A table may cover a small part of a large tree, or the reverse, but one of them must match.
  if (shared < max(2, min(length(names), length(tips)) / 2)) {
    stop_coevrs("names", c(
      "Only {shared} {unit} name{cli::qty(shared)}{?s} in the {source} {?is/are} in the tree.",
      unmatched_bullets(only_data, only_tree, source, "x")
    ), call)
  }
  if (length(only_data) + length(only_tree) > 0L) {
    inform_coevrs("dropped", c(
      "Using the {big_number(shared)} {unit}s that are in both the {source} and the tree.",
      unmatched_bullets(only_data, only_tree, source, "*")
    ))
  }
  list(
    tree = if (length(only_tree) > 0L) ape::drop.tip(cladewise(tree), only_tree) else tree,
    dropped = new_frame(
      name = c(only_data, only_tree),
      reason = rep(
        c("not in the tree", paste("not in the", source)), c(length(only_data), length(only_tree))
      )
    )
  )
}

# The `tips`, of which those that differ from one of `names` only as ape reads them take that name.
spelled_as <- function(tips, names) {
  open <- which(!tips %in% names)
  names <- if (length(open) > 0L) setdiff(names, tips) else character()
  found <- match(unquoted(tips[open]), as_utf8(names))
  found[duplicated(found)] <- NA
  replace(tips, open[!is.na(found)], names[found[!is.na(found)]])
}

# ape keeps the quotes that Newick puts around a label with spaces or punctuation.
unquoted <- function(labels) {
  labels <- as_utf8(labels)
  quoted <- grepl("^'.*'$", labels)
  labels[quoted] <- gsub("''", "'", substring(labels[quoted], 2L, nchar(labels[quoted]) - 1L))
  labels
}

# ape does not mark its labels as UTF-8, so in the C locale they equal no name that has an accent.
as_utf8 <- function(names) {
  unmarked <- Encoding(names) == "unknown" & validUTF8(names)
  names[unmarked] <- `Encoding<-`(names[unmarked], "UTF-8")
  names
}

# Templates that refer to the caller's `only_data` and `only_tree`.
unmatched_bullets <- function(only_data, only_tree, source, bullet) {
  lines <- c(
    "{big_number(length(only_data))} only in the {source}: {examples(only_data, 3L)}.",
    "{big_number(length(only_tree))} only in the tree: {examples(only_tree, 3L)}."
  )[c(length(only_data), length(only_tree)) > 0L]
  c(rlang::set_names(lines, rep(bullet, length(lines))), i = mismatch_cause(only_data, only_tree))
}

mismatch_cause <- function(a, b) {
  causes <- list(
    "spaces against underscores" = function(x) gsub(" ", "_", trimws(x), fixed = TRUE),
    "upper against lower case" = tolower,
    "quotes around the names" = function(x) gsub("^['\"]|['\"]$", "", x),
    "a file suffix or version number" = function(x) sub("(\\.[[:alnum:]]+)+$", "", x),
    "punctuation" = function(x) gsub("[^[:alnum:]]", "", tolower(x))
  )
  mended <- vapply(causes, function(clean) sum(clean(a) %in% clean(b)), integer(1L))
  if (max(mended) > 0L) {
    paste0("They seem to differ in ", names(which.max(mended)), ".")
  }
}
