#' Labels from codon alignments
#'
#' Reconstructs each gene's ancestral codons jointly, by maximum likelihood, and estimates dN and
#' dS between the two ends of each branch by the method of Yang and Nielsen (2000), as PAML's yn00
#' does. A gene's codon frequencies and its ratio of transitions to transversions come from its
#' whole alignment.
#'
#' Codons with gaps or ambiguities, and stop codons, are unknown. A gene may lack species: branches
#' are matched as in [labels_from_trees()]. Where dS is 0 or saturated, dN/dS is `NA`, and is named
#' in a message and in the attribute `dropped`. The root's two branches count as one.
#'
#' @param alignments A named list of in-frame alignments of class `DNAbin`, or the paths of files
#'   that [read_alignment()] reads.
#' @param tree The species tree, of class `phylo`. Its branch lengths are not used.
#' @param value `"omega"` for dN/dS, or `"dN"` or `"dS"`.
#' @param code The genetic code, numbered as by the NCBI and [ape::trans()]: 1 is the standard
#'   code, and 2 that of vertebrate mitochondria.
#' @param kappa The ratio of transitions to transversions, if it is not to be estimated.
#' @inheritParams labels_from_counts
#' @return A [labels][as_labels] matrix.
#' @references Yang and Nielsen (2000). Estimating synonymous and nonsynonymous substitution rates
#'   under realistic evolutionary models. *Molecular Biology and Evolution* 17, 32-43.
#' @seealso [read_codeml()], [labels_rank()], [labels_discretise()]
#' @examples
#' data(woodmouse, package = "ape")
#' cytb <- woodmouse[1:6, 1:963]
#' tree <- ape::nj(ape::dist.dna(cytb))
#' labels_from_codons(list(cytb = cytb), tree, value = "dS", code = 2)
#' @export
labels_from_codons <- function(alignments, tree, value = c("omega", "dN", "dS"), code = 1L,
                               kappa = NULL, threads = getOption("coevrs.threads", 2L)) {
  tree <- check_tree(tree, lengths = FALSE)
  value <- check_choice(value, c("omega", "dN", "dS"))
  amino_acids <- genetic_code(check_count(code, max = 6L))
  kappa <- if (is.null(kappa)) double() else check_number(kappa, min = 1e-3, max = 1e3)
  usable <- usable_codons(check_codon_alignments(alignments), tree, amino_acids)
  genes <- lapply(usable$codons, function(codons) {
    own <- ape::keep.tip(tree, colnames(codons))
    list(phylo = own, tree = tree_spec(own, FALSE), codons = codons[, own$tip.label, drop = FALSE])
  })
  distances <- with_run(
    function(run) rs_codon_distances(unname(genes), paste(amino_acids, collapse = ""), kappa, run),
    threads, "Reconstructing codons"
  )
  on_tree <- function(name) {
    saturated <- function(gene) replace(gene[[name]], is.na(gene[[name]]), Inf)
    project_branches(lapply(genes, `[[`, "phylo"), lapply(distances, saturated), tree)$sums
  }
  values <- on_tree(if (value == "dS") "dS" else "dN")
  if (value == "omega") {
    synonymous <- on_tree("dS")
    values <- replace(values / synonymous, synonymous %in% c(0, Inf), Inf)
  }
  finite_labels(values, tree, names(genes), sub("omega", "dN/dS", value), usable$dropped)
}

# In the order in which Rust numbers them, with their bits in a checked alignment.
codon_bases <- c(t = 8L, c = 2L, a = 1L, g = 4L)

genetic_code <- function(code) {
  codons <- as.matrix(expand.grid(rep(list(names(codon_bases)), 3L)))[, 3:1]
  as.vector(as.character(ape::trans(ape::as.DNAbin(unname(codons)), code)))
}

check_codon_alignments <- function(alignments, call = caller_env()) {
  if (is.character(alignments) && !is.matrix(alignments)) {
    alignments <- lapply(check_files(alignments, call = call), read_alignment)
  } else if (inherits(alignments, c("DNAbin", "phyDat")) || is.matrix(alignments)) {
    alignments <- list(alignments)
  }
  if (!is.list(alignments) || length(alignments) == 0L) {
    stop_argument(alignments, "a list of alignments, or the paths of files", "alignments", call)
  }
  names(alignments) <- names(alignments) %||% paste0("gene", seq_along(alignments))
  check_unique_names(names(alignments), "gene names", call)
  Map(function(x, name) check_alignment(x, 1L, name, call), alignments, names(alignments))
}

# Each gene's `codons`, numbered from 0 with a column for each species, and what is `dropped`.
usable_codons <- function(alignments, tree, amino_acids, call = caller_env()) {
  species <- unique(unlist(lapply(alignments, rownames), use.names = FALSE))
  dropped <- match_tips(species, tree, "species", "alignments", call)$dropped
  in_frame <- vapply(alignments, ncol, 1L) %% 3L == 0L
  codons <- lapply(alignments[in_frame], function(alignment) {
    bits <- t(alignment[rownames(alignment) %in% tree$tip.label, , drop = FALSE])
    bases <- matrix(match(as.integer(bits), codon_bases) - 1L, nrow = 3L)
    codons <- as.integer(colSums(bases * c(16L, 4L, 1L)))
    matrix(codons, nrow(bits) %/% 3L, dimnames = list(NULL, colnames(bits)))
  })
  stops <- which(amino_acids == "*") - 1L
  has_stop <- vapply(codons, function(x) any(x[-nrow(x), ] %in% stops), NA)
  codons <- lapply(codons, function(x) {
    x[x %in% stops] <- NA
    x[, colSums(!is.na(x)) > 0L, drop = FALSE]
  })
  enough <- vapply(codons, ncol, 1L) >= 2L
  dropped <- rbind(
    dropped,
    report_left_out(names(alignments)[!in_frame], "a length that is not a multiple of 3"),
    report_left_out(names(codons)[has_stop], "stop codons inside, taken as unknown (see `code`)"),
    report_left_out(names(codons)[!enough], "fewer than two species")
  )
  if (!any(enough)) {
    stop_coevrs("data", "No alignment has whole codons in two species of the tree.", call)
  }
  list(codons = codons[enough], dropped = dropped)
}
