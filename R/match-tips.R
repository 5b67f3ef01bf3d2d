# Matches the names in the user's data to the tips of a checked tree, and prunes the tree to them.
# Returns `tree`, and `dropped`: a data frame of `name` and `reason`.
match_tips <- function(names, tree, unit = "genome", source = "table", call = caller_env()) {
  tree$tip.label <- plain_names(tree$tip.label)
  found <- compare_tips(plain_names(names), tree$tip.label, unit, source, call)
  only_data <- found$only_data
  only_tree <- found$only_tree
  if (length(only_data) + length(only_tree) > 0L) {
    inform_coevrs("dropped", c(
      "Using the {big_number(length(found$both))} {unit}{if (unit != 'species') 's' else ''} that
       are in both the {source} and the tree.",
      unmatched_bullets(only_data, only_tree, source, "*", found$both)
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

# The plain names that are in `both`, `only_data` and `only_tree`. A table may cover a small part of
# a large tree, or the reverse, but one of them must match.
compare_tips <- function(names, tips, unit, source, call) {
  only_data <- setdiff(names, tips)
  only_tree <- setdiff(tips, names)
  both <- intersect(tips, names)
  shared <- length(both)
  if (shared < max(2, (shared + min(length(only_data), length(only_tree))) / 2)) {
    stop_coevrs("names", c(
      "Only {shared} {unit} name{cli::qty(shared)}{?s} in the {source}
       {cli::qty(shared)}{?is/are} in the tree.",
      unmatched_bullets(only_data, only_tree, source, "x", both)
    ), call)
  }
  list(both = both, only_data = only_data, only_tree = only_tree)
}

# Names as they are compared. ape keeps the quotes that Newick puts around a label with spaces or
# punctuation, and users copy them from there into their tables. Every validator applies this.
plain_names <- function(names) {
  names <- as_utf8(names)
  quoted <- grep("^('([^']|'')+'|\"[^\"]+\")$", names, useBytes = TRUE)
  quoted <- quoted[validEnc(names[quoted])]
  names[quoted] <- gsub("''", "'", substring(names[quoted], 2L, nchar(names[quoted]) - 1L))
  names
}

# ape does not mark its labels as UTF-8, so in the C locale they equal no name that has an accent.
as_utf8 <- function(names) {
  unmarked <- Encoding(names) == "unknown" & validUTF8(names)
  names[unmarked] <- `Encoding<-`(names[unmarked], "UTF-8")
  names
}

# Templates that refer to the caller's `only_data` and `only_tree`. `both` are the names that match.
unmatched_bullets <- function(only_data, only_tree, source, bullet, both = character()) {
  lines <- c(
    "{big_number(length(only_data))} only in the {source}: {examples(only_data, 3L)}.",
    "{big_number(length(only_tree))} only in the tree: {examples(only_tree, 3L)}."
  )[c(length(only_data), length(only_tree)) > 0L]
  data <- switch(source, table = "rownames(profiles)", alignment = "rownames(alignment)", "names")
  c(
    rlang::set_names(lines, rep(bullet, length(lines))),
    mismatch_bullets(only_data, only_tree, both, c(data, "tree$tip.label"))
  )
}
