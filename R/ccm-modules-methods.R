#' The genes, profiles, links and events of modules
#'
#' @param x A result of [ccm_modules()], or some of its rows.
#' @param what Which table to give.
#' @param ... Not used.
#' @return A [table][coevrs_table]:
#' * `"modules"`: `x` itself, as a plain table.
#' * `"genes"`: a row for each gene of a module, with its annotation and place on the chromosome
#'   where they are known, its `prevalence`, and `differences`, the number of genomes in which it
#'   differs from its module. Identical genes have the same number in `profile`.
#' * `"profiles"`: a row for each genome, and a column for each module: the share of its genes that
#'   the genome has.
#' * `"links"`: a row for each two modules whose genes are linked. `type` is `"attraction"` or
#'   `"exclusion"`, `n_pairs` counts the linked pairs of genes, and `strength`, `q` and `support`
#'   are those of the strongest, which are `gene1` and `gene2`.
#' * `"pairs"`: a row for each linked pair of genes, with their modules. Pairs outside all modules
#'   are there too, unless `x` is only some of the rows. `flag` gives another explanation of the
#'   link: see below.
#' * `"events"`: a row for each gain and loss of a module, as [ccm_history()] describes.
#'
#' @section Flags:
#' The first three mean that the two may be one gene.
#' * `"complement"`: each genome has exactly one of the two.
#' * `"variants"`: they have the same name or annotation, and no genome has both, though both
#'   are common.
#' * `"fragments"`: they have the same name or annotation, and lie side by side.
#' * `"neighbours"`: they lie within five genes, so they may share a stretch of DNA and no function.
#' * `"identical"`: they are in the same genomes.
#' @inherit ccm_modules examples
#' @export
tidy.ccm_modules <- function(x, what = c("modules", "genes", "profiles", "links", "pairs",
                                         "events"), ...) {
  what <- check_choice(what, module_tables)
  parts <- attr(check_ccm_modules(x), "parts")
  new_table(switch(what,
    modules = as.list(x)[names(x)],
    genes = module_genes(x, parts),
    profiles = c(list(genome = rownames(parts$shares)), lapply(
      rlang::set_names(x$module, sprintf("module_%d", x$module)),
      function(module) unname(parts$shares[, module])
    )),
    links = module_links(x, parts),
    pairs = module_pairs(x, parts),
    events = parts$events[parts$events$module %in% x$module, ]
  ))
}

module_tables <- c("modules", "genes", "profiles", "links", "pairs", "events")

# Whether each genome has each of `genes`.
stored_presence <- function(parts, genes) {
  as_presence(parts$states[, genes, drop = FALSE])
}

module_genes <- function(x, parts) {
  genes <- parts$genes[match(unlist(x$genes), parts$genes$gene), ]
  present <- stored_presence(parts, genes$gene)
  differs <- present != majority(parts$shares)[, genes$module, drop = FALSE]
  known <- Filter(function(column) !all(is.na(column)), genes[annotation_columns])
  c(genes[c("gene", "module")], known, list(
    prevalence = unname(colMeans(present, na.rm = TRUE)),
    differences = as.integer(colSums(differs, na.rm = TRUE)),
    profile = match(genes$profile, unique(genes$profile))
  ))
}

annotation_columns <- c("name", "annotation", "fragment", "position")

module_pairs <- function(x, parts) {
  links <- parts$links
  module_of <- function(genes) parts$genes$module[match(genes, parts$genes$gene)]
  pairs <- cbind(
    links[1:2], module1 = module_of(links$gene1), module2 = module_of(links$gene2), links[-(1:2)]
  )
  whole <- all(seq_len(ncol(parts$shares)) %in% x$module)
  pairs[whole | pairs$module1 %in% x$module | pairs$module2 %in% x$module, ]
}

# The pairs come strongest first.
module_links <- function(x, parts) {
  pairs <- module_pairs(x, parts)
  pairs <- pairs[pairs$module1 %in% x$module & pairs$module2 %in% x$module, ]
  pairs <- pairs[pairs$module1 != pairs$module2, ]
  turned <- pairs$module1 > pairs$module2
  pairs[turned, 1:4] <- pairs[turned, c(2L, 1L, 4L, 3L)]
  type <- c("exclusion", "attraction")[1L + (pairs$strength > 0)]
  key <- paste(pairs$module1, pairs$module2, type)
  first <- !duplicated(key)
  cbind(
    pairs[first, c("module1", "module2")], type = type[first],
    n_pairs = tabulate(match(key, key[first]), sum(first)),
    pairs[first, intersect(c("strength", "q", "support", "gene1", "gene2", "flag"), names(pairs))]
  )
}

#' @export
print.ccm_modules <- function(x, n = 10L, ...) {
  if (!is_whole_modules(x)) {
    return(NextMethod())
  }
  n <- check_number(n, 0, whole = TRUE, infinite = TRUE)
  parts <- attr(x, "parts")
  linked <- x$status == "linked"
  print_text(
    counted(nrow(x), "module"), " with ", big_number(sum(x$n_genes)), " of ",
    counted(nrow(parts$genes), "gene"), ", in ", big_number(nrow(parts$shares)), " genomes"
  )
  if (!all(linked)) {
    counts <- table(factor(x$status, unique(x$status)))
    print_text("By status: ", toString(paste(big_number(c(counts)), names(counts))))
  }
  cat("\n")
  first <- c("module", "label", "n_genes", "prevalence", "gains", "losses", "q")
  first <- c(first, if (!all(utils::head(linked, n))) "status")
  hidden <- c("genes", "n_profiles", "n_annotated", "neighbours", "status")
  print_table(as.data.frame(x)[c(first, setdiff(names(x), c(first, hidden)))], n)
  print_hint("write_report(), plot(), tidy(x, \"genes\"), ccm_history(), ccm_write().")
  invisible(x)
}

counted <- function(n, noun) {
  paste0(big_number(n), " ", noun, if (n != 1L) "s")
}

is_whole_modules <- function(x) {
  needed <- c(
    "module", "label", "genes", "n_genes", "prevalence", "gains", "losses", "q", "status"
  )
  parts <- attr(x, "parts")
  is.data.frame(x) && is.list(parts) && all(needed %in% names(x)) && is.numeric(x$module) &&
    all(x$module %in% seq_len(ncol(parts$shares)))
}

check_ccm_modules <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "ccm_modules") || !is_whole_modules(x)) {
    stop_argument(x, "a result of ccm_modules(), with its columns and module numbers", arg, call)
  }
  if (!identical(attr(x, "parts")$version, 1L)) {
    stop_coevrs("data", "{.arg {arg}} was made by a later version of coevrs.", call)
  }
  x
}

# The rows of the numbers `modules`, which may be `most`. By default they are the first `n` rows.
choose_modules <- function(x, modules, n = Inf, most = Inf, call = caller_env()) {
  if (nrow(x) == 0L) {
    stop_coevrs("data", "There is no module.", call)
  }
  if (is.null(modules)) {
    return(x[utils::head(which(!duplicated(x$module)), n), ])
  }
  if (!is.atomic(modules) || length(modules) == 0L || !all(modules %in% x$module)) {
    stop_argument(modules, paste("among the numbers", examples(x$module)), "modules", call)
  }
  if (length(unique(modules)) > most) {
    stop_coevrs("limit", "Choose at most {most} modules; there are {length(modules)}.", call)
  }
  x[match(unique(modules), x$module), ]
}
