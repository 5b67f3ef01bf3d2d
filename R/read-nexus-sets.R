# The `charsets`, the `partition` in force and MrBayes's `pairs` of a NEXUS file.
nexus_sites <- function(commands, n_sites) {
  given <- function(...) commands[names(commands) %in% c(...)]
  charsets <- list()
  lists <- nexus_definitions(given("charset"))
  for (name in names(lists)) {
    # IQ-TREE may name a file before the columns.
    charsets[[name]] <- nexus_columns(sub("^[^:']*:", "", lists[[name]]), charsets, n_sites)
  }
  partitions <- given("partition", "charpartition")
  chosen <- nexus_setting(paste(rev(given("set")), collapse = " "), "partition", "[^\\s'\"]+")
  lists <- nexus_definitions(partitions)
  # MrBayes numbers them from 2, after its own default.
  in_force <- if (is.null(chosen)) {
    startsWith(partitions, "*") | length(partitions) == 1L
  } else {
    tolower(names(lists)) == tolower(chosen) | seq_along(lists) + 1L == chosen
  }
  partition <- if (any(in_force)) nexus_partition(lists[in_force][[1L]], charsets, n_sites)
  pairs <- unlist(regmatches(given("pairs"), gregexpr("[0-9]+", given("pairs"))))
  pairs <- match(pairs, seq_len(n_sites))
  if (anyNA(unlist(c(charsets, partition, pairs), use.names = FALSE)) || length(pairs) %% 2L > 0L) {
    warn_coevrs("sets", "The file's sets of columns are left out: some of them are not lists of
                         columns from 1 to {n_sites}.")
    return(NULL)
  }
  list(
    charsets = charsets, partition = partition,
    pairs = if (length(pairs) > 0L) sorted_pairs(matrix(pairs, ncol = 2L, byrow = TRUE))
  )
}

# Of commands that go "* name (options) = value", the values by name.
nexus_definitions <- function(commands) {
  pattern <- paste0("(?s)^[*\\s]*(", nexus_quoted, "|[^\\s=(]*)[^=]*=?(.*)")
  names <- plain_names(sub(pattern, "\\1", commands, perl = TRUE))
  rlang::set_names(sub(pattern, "\\2", commands, perl = TRUE), sub("^$", "set", names))
}

# MrBayes writes "2: one, two", PAUP "a: 1-9, b: two", and IQ-TREE "GTR{1,2}+G: one, HKY: two".
nexus_partition <- function(text, charsets, n_sites) {
  parts <- trimws(strsplit(gsub("\\{[^}]*\\}", "", text), ",", fixed = TRUE)[[1L]])
  lists <- trimws(sub("^[^:]*:", "", parts))
  labels <- trimws(sub(":.*|^[^:]*$", "", parts))
  labels <- ifelse(grepl("^[0-9]*$", labels), paste0("part", seq_along(parts)), labels)
  labels <- ifelse(plain_names(lists) %in% names(charsets), lists, labels)
  columns <- lapply(lists, nexus_columns, charsets, n_sites)
  rlang::set_names(columns, make.unique(plain_names(as.character(labels))))
}

# The columns of a list such as "1-9 12 20-.\3 stems". NA is among them if it cannot be read.
nexus_columns <- function(text, charsets, n_sites) {
  columns <- lapply(nexus_words(gsub("\\s*([-\\\\])\\s*", "\\1", text)), function(word) {
    named <- match(tolower(word), tolower(names(charsets)))
    if (!is.na(named)) {
      return(charsets[[named]])
    }
    word <- sub(".", n_sites, sub("^all$", "1-.", tolower(word)), fixed = TRUE)
    if (!grepl("^[0-9]+(-[0-9]+(\\\\[0-9]+)?)?$", word)) {
      return(NA)
    }
    range <- as.double(strsplit(word, "[-\\\\]")[[1L]])
    range <- c(range, if (length(range) == 1L) range, 1)
    if (min(range) < 1 || is.unsorted(c(range[1:2], n_sites))) {
      return(NA)
    }
    seq(range[[1L]], range[[2L]], range[[3L]])
  })
  sort(unique(as.integer(unlist(columns))), na.last = TRUE)
}
