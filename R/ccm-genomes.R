#' Find the genomes that do not fit the tree
#'
#' Counts the genes that each genome gained and lost on its own branch, and names the genomes that
#' are probably faulty. [ccm_scan()] allows for them and warns of them, but it is better to mend or
#' remove them.
#'
#' A count stands out if its square root is five robust standard deviations above that of an
#' ordinary branch of the same length. The flags are:
#' * `"empty"`: the genome has no gene, and that stands out.
#' * `"misplaced"`: its changes stand out even if each mobile element counts once, and some other
#'   genome differs from it by under half of them. Look for swapped names, or a wrong tree.
#' * `"incomplete"`: its losses stand out, and are a fifth or more of the genes that it inherited.
#'   A genome that has truly shrunk looks the same.
#'
#' @inheritParams ccm_scan
#' @return A data frame with a row for each genome, the flagged ones first: `genome`; `genes`, the
#'   number that it has; `gains` and `losses`, the expected numbers on its branch; `flag`, which is
#'   `NA` for an ordinary genome; and `resembles`, the genome most like a misplaced one.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(60)
#' profiles <- ccm_simulate(tree, alpha = rep(-3, 300), beta = rep(0.5, 300))
#' profiles["t7", 1:150] <- 0
#' head(ccm_genomes(profiles, tree), 3)
#' @export
ccm_genomes <- function(profiles, tree, root = NULL, threads = getOption("coevrs.threads", 2L)) {
  data <- table_data(profiles, tree, root, threads)
  table <- background_table(data)
  found <- with_run(function(run) rs_ccm_genomes(table, run), threads, "Fitting the background")
  judge_genomes(data, found)
}

judge_genomes <- function(data, found) {
  states <- data$rust$states
  genes <- as.integer(rowSums(states == 1L))
  changes <- found$gains + found$losses
  is_restless <- stands_out(found$histories, found$ordinary_histories)
  has_shrunk <- stands_out(found$losses, found$ordinary_losses)
  flag <- resembles <- rep(NA_character_, length(genes))
  flag[has_shrunk & found$losses >= (genes - found$gains + found$losses) / 5] <- "incomplete"
  is_empty <- genes == 0L & rowSums(states == 0L) > 0L & (has_shrunk | is_outlying(-sqrt(genes)))
  ordinary <- which(!is_restless & !is_empty)
  if (any(is_restless) && length(ordinary) > 0L) {
    nearest <- rs_nearest_genomes(t(states), nrow(states), which(is_restless), ordinary)
    moved <- nearest$distance < changes[is_restless] / 2
    flag[which(is_restless)[moved]] <- "misplaced"
    resembles[which(is_restless)[moved]] <- data$genomes[nearest$genome[moved]]
  }
  flag[is_empty] <- "empty"
  resembles[is_empty] <- NA
  genomes <- new_frame(
    genome = data$genomes, genes = genes, gains = found$gains, losses = found$losses, flag = flag,
    resembles = resembles
  )
  new_table(genomes[order(is.na(flag)), ])
}

# All tips may change more than their lengths say, as when every genome has some miscalls.
stands_out <- function(counts, ordinary) {
  typical <- max(1, stats::median((counts + 0.5) / (ordinary + 0.5)))
  is_outlying(sqrt(counts) - sqrt(typical * pmax(ordinary, 0)))
}

# The square root of a Poisson count has a standard deviation of a half.
is_outlying <- function(roots) {
  roots - stats::median(roots) > 5 * max(0.5, stats::mad(roots))
}

warn_of_genomes <- function(genomes) {
  flagged <- split(genomes$genome, genomes$flag)
  if (length(flagged) > 0L) {
    lines <- sprintf("%s: {examples(flagged[[%d]], 10L)}.", names(flagged), seq_along(flagged))
    warn_coevrs("genomes", c(
      "Some genomes do not fit the tree. The tests allow for them, but check them.",
      rlang::set_names(lines, rep("*", length(lines))), i = "{.fn ccm_genomes} lists them all."
    ))
  }
}
