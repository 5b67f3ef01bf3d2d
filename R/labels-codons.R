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
#' An alignment must begin with the first base of a codon. One that is plainly in another frame is
#' left out, and the frame is named. The frame is told by the position that varies far more than
#' the other two, or else by stop codons that most sequences have in this frame and not in another.
#'
#' @param alignments A named list of in-frame alignments of class `DNAbin`, or the paths of files
#'   that [read_alignment()] reads.
#' @param tree The species tree, of class `phylo`. Its branch lengths are not used.
#' @param value `"omega"` for dN/dS, or `"dN"` or `"dS"`.
#' @param code The genetic code, by the NCBI's number, from 1 to 33: 1 is the standard code, 2 that
#'   of vertebrate mitochondria, 4 of *Mycoplasma*, 5 of invertebrate mitochondria, and 11 of
#'   bacteria, archaea and plastids.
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
  amino_acids <- genetic_code(code)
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
    values <- ratio_or_infinite(values, on_tree("dS"))
  }
  finite_labels(values, tree, names(genes), sub("omega", "dN/dS", value), usable$dropped)
}

# In the order in which Rust numbers them, with their bits in a checked alignment.
codon_bases <- c(t = 8L, c = 2L, a = 1L, g = 4L)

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
  stops <- which(amino_acids == "*") - 1L
  whole <- vapply(alignments, ncol, 1L) %% 3L == 0L
  bases <- lapply(alignments[whole], function(alignment) {
    bits <- t(alignment[rownames(alignment) %in% tree$tip.label, , drop = FALSE])
    array(match(as.integer(bits), codon_bases) - 1L, dim(bits), dimnames(bits))
  })
  frames <- vapply(bases, reading_frame, 1L, stops)
  codons <- lapply(bases[frames == 1L], codons_in_frame, 1L)
  has_stop <- vapply(codons, function(x) any(has_inner_stop(x, stops)), NA)
  codons <- lapply(codons, function(x) {
    x[x %in% stops] <- NA
    x[, colSums(!is.na(x)) > 0L, drop = FALSE]
  })
  enough <- vapply(codons, ncol, 1L) >= 2L
  out_of_frame <- lapply(setdiff(frames, 1L), function(frame) {
    report_left_out(names(bases)[frames == frame], sprintf(
      "codons in frame %+d (from base %d%s) or of another `code`, left out",
      frame, abs(frame), if (frame < 0L) " of the reverse strand" else ""
    ))
  })
  dropped <- rbind(
    dropped,
    report_left_out(names(alignments)[!whole], "a length that is not a multiple of 3"),
    do.call(rbind, out_of_frame),
    report_left_out(names(codons)[has_stop], "stop codons inside, taken as unknown (see `code`)"),
    report_left_out(names(codons)[!enough], "fewer than two species")
  )
  if (!any(enough)) {
    stop_coevrs(
      "data", "No alignment has whole codons, in frame, in two species of the tree.", call
    )
  }
  list(codons = codons[enough], dropped = dropped)
}

# `bases` are numbered from 0, with a column for each species. Frames -1 to -3 are those of the
# reverse strand.
codons_in_frame <- function(bases, frame) {
  if (frame < 0L) {
    bases <- (bases[rev(seq_len(nrow(bases))), , drop = FALSE] + 2L) %% 4L
  }
  first <- abs(frame) + 3L * (seq_len((nrow(bases) - abs(frame) + 1L) %/% 3L) - 1L)
  at <- function(offset) bases[first + offset, , drop = FALSE]
  16L * at(0L) + 4L * at(1L) + at(2L)
}

# A sequence's last known codon may be a stop, even where gaps follow it.
has_inner_stop <- function(codons, stops) {
  inner <- function(j) any(utils::head(codons[!is.na(codons[, j]), j], -1L) %in% stops)
  vapply(seq_len(ncol(codons)), inner, NA)
}

# The frame that a gene is plainly in, or else 1.
reading_frame <- function(bases, stops) {
  is_open <- function(frame) {
    sum(has_inner_stop(codons_in_frame(bases, frame), stops)) <= ncol(bases) / 2
  }
  # Most changes are at the third bases of codons, so the next base begins one.
  varies <- rowSums((bases - rowMeans(bases, na.rm = TRUE))^2, na.rm = TRUE) > 0
  changes <- rowSums(matrix(varies, 3L))[c(3L, 1L, 2L)]
  frames <- order(-changes)
  most <- changes[frames[1:2]]
  is_plain <- stats::pbinom(most[[2L]], sum(most), 0.5) < 1e-3
  if (is_plain && frames[[1L]] == 1L) {
    return(1L)
  }
  likeliest <- if (is_plain) frames[[1L]] else 1L
  Find(is_open, unique(c(likeliest, 1L, frames, -(1:3))), nomatch = likeliest)
}
