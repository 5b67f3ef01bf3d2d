# Annotations without their empty parts, or NA. Panaroo joins those of a family's members with ";".
informative <- function(annotations) {
  distinct <- unique(annotations)
  empty <- paste0(
    "^\\s*$|hypothetical|unknown function|",
    "^\\s*((putative|conserved|predicted|uncharacteri[sz]ed) )+protein$"
  )
  kept <- vapply(strsplit(distinct, ";", fixed = TRUE), function(parts) {
    parts <- parts[!is.na(parts) & !grepl(empty, parts, ignore.case = TRUE)]
    if (length(parts) == 0L) NA_character_ else paste(trimws(parts), collapse = "; ")
  }, "")
  kept[match(annotations, distinct)]
}

# What is known of each of `genes`, in a few words, or NA. `annotations` may be NULL.
annotation_of <- function(genes, annotations) {
  rows <- match(genes, annotations[["gene"]])
  name <- as.character(annotations[["name"]])[rows]
  text <- informative(as.character(annotations[["annotation"]])[rows])
  named <- !is.na(name) & name != genes
  ifelse(named, ifelse(is.na(text), name, paste0(name, ", ", text)), text)
}

# A label for each of `members`, which are rows of `genes`: the annotation whose words the other
# members share most, where a word counts for more the rarer it is among all genes. A module
# without one is called after its first genes.
label_modules <- function(members, genes) {
  text <- informative(genes$annotation)
  words <- lapply(strsplit(tolower(text), "[^[:alnum:]]+"), function(x) unique(x[nchar(x) > 2L]))
  words[is.na(text)] <- list(character())
  vocabulary <- unique(unlist(words))
  codes <- split(
    match(unlist(words), vocabulary),
    factor(rep(seq_along(words), lengths(words)), seq_along(words))
  )
  rarity <- log((1 + sum(!is.na(text))) / tabulate(unlist(codes), length(vocabulary)))
  vapply(members, USE.NAMES = FALSE, FUN.VALUE = "", function(rows) {
    annotated <- rows[!is.na(text[rows])]
    if (length(annotated) == 0L) {
      more <- if (length(rows) > 2L) ", ..."
      return(paste0(toString(utils::head(genes$gene[rows], 2L)), more))
    }
    shared <- (tabulate(unlist(codes[annotated]), length(rarity)) - 1) * rarity
    score <- vapply(codes[annotated], function(code) sum(shared[code]) / sqrt(length(code) + 1), 0)
    best <- text[annotated][order(-signif(score, 9L), nchar(text[annotated]))[[1L]]]
    paste0(if (length(annotated) < length(rows) / 2) "unknown + ", sub("(; | \\[EC:).*", "", best))
  })
}
