# One tree from Newick text, or NULL if the text is not one.
parse_newick <- function(text) {
  parsed <- rs_parse_newick(as_utf8(text))
  if (length(parsed) == 1L) nodes_as_phylo(parsed[[1L]])
}

# The trees of a Newick or NEXUS file, each named by the text before it, which may be "".
read_trees <- function(file, arg = caller_arg(file), call = caller_env()) {
  lines <- read_lines(file, arg, call)
  is_nexus <- grepl("^\\s*#nexus", Find(nzchar, lines), ignore.case = TRUE)
  commands <- if (is_nexus) nexus_commands(lines)
  text <- if (is_nexus) sprintf("%s;", commands[names(commands) %in% c("tree", "utree")]) else lines
  parsed <- rs_parse_newick(paste(text, collapse = "\n"))
  # A header or a title may stand on the lines above the first name.
  names <- sub("(?s).*\n", "", vapply(parsed, `[[`, "", "title"), perl = TRUE)
  names <- plain_names(trimws(gsub("\\[&[^]]*\\]", "", names), whitespace = "[\\s,\"=*]"))
  trees <- rlang::set_names(lapply(parsed, nodes_as_phylo), names)
  broken <- c(which(vapply(trees, is.null, NA)), if (length(trees) == 0L) 1L)
  if (length(broken) > 0L) {
    name <- setdiff(names[broken[[1L]]], c("", NA))
    stop_coevrs("file", c(
      "Tree {broken[[1L]]} of {examples(file)} is not a whole Newick tree, ended by a semicolon.",
      i = if (length(name) > 0L) "It comes after {examples(name)}."
    ), call)
  }
  words <- nexus_words(as.character(commands[names(commands) == "translate"]))
  if (length(words) > 0L) lapply(trees, translate_tips, words) else trees
}

read_tree <- function(file, arg = caller_arg(file), call = caller_env()) {
  trees <- read_trees(file, arg, call)
  if (length(trees) > 1L) {
    stop_coevrs("file", "{examples(file)} holds {length(trees)} trees, not one tree.", call)
  }
  trees[[1L]]
}

# The tree that ape::read.tree() makes of these nodes, or NULL if they have fewer than two tips.
nodes_as_phylo <- function(nodes) {
  is_tip <- nodes$is_tip
  if (sum(is_tip) < 2L) {
    return(NULL)
  }
  number <- order(order(!is_tip))
  tree <- list(
    edge = matrix(c(number[nodes$parent], number[-1L]), ncol = 2L),
    edge.length = if (!all(is.nan(nodes$length[-1L]))) nodes$length[-1L],
    Nnode = sum(!is_tip),
    node.label = if (any(nzchar(nodes$label[!is_tip]))) nodes$label[!is_tip],
    tip.label = nodes$label[is_tip]
  )
  structure(tree[lengths(tree) > 0L], class = "phylo", order = "cladewise")
}

# `words` are those of a TRANSLATE command: each key, and then its name.
translate_tips <- function(tree, words) {
  is_key <- seq_along(words) %% 2L == 1L
  names <- words[!is_key][match(tree$tip.label, words[is_key])]
  tree$tip.label <- ifelse(is.na(names), tree$tip.label, names)
  tree
}
