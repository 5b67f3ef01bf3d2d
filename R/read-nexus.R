# NEXUS (Maddison, Swofford and Maddison 1997). ape's readers drop the rest of a line after a
# comment, and ignore the data type and the match character.

nexus_quoted <- "'(?:[^'\\n]|'')*+'"

# What follows each command's keyword, without comments, and named by that keyword in lower case.
# Quotes protect brackets and semicolons.
nexus_commands <- function(lines) {
  text <- sub("^\\s*#nexus", "", paste(lines, collapse = "\n"), ignore.case = TRUE, perl = TRUE)
  outside_quotes <- paste0(nexus_quoted, "(*SKIP)(*FAIL)|")
  comment <- "(\\[(?:[^][]++|(?1))*+\\])"
  text <- gsub(paste0(outside_quotes, comment), "", text, perl = TRUE)
  text <- gsub(paste0(outside_quotes, ";"), "\r", text, perl = TRUE)
  commands <- sub("^\\s+", "", strsplit(text, "\r", fixed = TRUE)[[1L]], perl = TRUE)
  keywords <- sub("(?s)\\W.*", "", substr(commands, 1L, 40L), perl = TRUE)
  rlang::set_names(sub("^\\w*\\s*", "", commands, perl = TRUE), tolower(keywords))
}

# The words of all `texts`, without their quotes. Commas separate words, as spaces do.
nexus_words <- function(texts) {
  found <- gregexpr(paste0(nexus_quoted, "|[^\\s,]+"), texts, perl = TRUE)
  plain_names(as.character(unlist(regmatches(texts, found))))
}

nexus_setting <- function(settings, name, value = "\\S") {
  pattern <- paste0("\\b", name, "\\s*=\\s*['\"]?(", value, ")")
  found <- regmatches(settings, regexec(pattern, settings, ignore.case = TRUE, perl = TRUE))[[1L]]
  if (length(found) > 0L) found[[2L]]
}
