# Checks and matches the input that the CCM's functions share. Returns the `profiles` and `tree`
# that are used, what was `dropped`, and `rust`, the list that Rust takes.
ccm_data <- function(profiles, tree, root = NULL, penalty = 0.5, centre = "data",
                     call = caller_env()) {
  profiles <- check_profiles(profiles, "profiles", call)
  tree <- check_tree(tree, arg = "tree", call = call)
  if (!any(rownames(profiles) %in% tree$tip.label) && any(colnames(profiles) %in% tree$tip.label)) {
    stop_coevrs("names", c(
      "The tips of the tree are the columns of {.arg profiles}, but they must be its rows.",
      i = "Transpose it with {.fn t}, or give the tree to {.fn read_profiles}."
    ), call)
  }
  root <- check_root(root, colnames(profiles), tree, call)
  matched <- match_tips(rownames(profiles), tree, call = call)
  if (!identical(matched$tree, tree)) {
    tree <- check_tree(matched$tree, arg = "tree", call = call)
  }
  # Rust numbers the tips by name, so that the order of rows and tips changes no rounding.
  by_name <- order_names(tree$tip.label)
  spec <- tree_spec(tree)
  to_tip <- spec$child <= spec$n_tips
  spec$child[to_tip] <- match(spec$child[to_tip], by_name)
  profiles <- profiles[match(tree$tip.label, rownames(profiles)), , drop = FALSE]
  rust <- list(
    tree = spec, states = as_states(profiles[by_name, , drop = FALSE]),
    root = root$rule, root_states = root$states,
    penalty = check_number(penalty, 0, 1e6, call = call),
    centre = check_choice(centre, c("data", "zero"), call = call)
  )
  list(profiles = profiles, tree = tree, dropped = matched$dropped, rust = rust)
}

# Counts as bytes: absent (0), present (1) or unknown (2).
as_states <- function(counts) {
  states <- counts > 0L
  states[is.na(states)] <- 2L
  structure(as.raw(states), dim = dim(counts))
}

# The reverse of as_states(): TRUE, FALSE or NA.
as_presence <- function(states, names = dimnames(states)) {
  array(c(FALSE, TRUE, NA)[as.integer(states) + 1L], dim(states), names)
}

with_columns <- function(rust, columns) {
  rust$states <- rust$states[, columns, drop = FALSE]
  rust$root_states <- rust$root_states[columns]
  rust
}

# The `rule` at the root, and the `states` that the flat rule is confined to.
check_root <- function(root, genes, tree, call) {
  root <- root %||% if (is_rooted(tree)) "flat" else "stationary"
  if (is.character(root)) {
    rule <- check_choice(root, c("flat", "stationary"), call = call)
    return(list(rule = rule, states = as_states(rep(NA, length(genes)))))
  }
  states <- (is.numeric(root) || is.logical(root)) && all(root %in% c(0, 1, NA))
  if (!states || (is.null(names(root)) && !length(root) %in% c(1L, length(genes)))) {
    what <- "\"flat\", \"stationary\", or 0 (absent) or 1 (present) for each gene"
    stop_argument(root, what, "root", call)
  }
  root <- if (is.null(names(root))) rep_len(root, length(genes)) else by_gene(
    root, genes, "root", call
  )
  list(rule = "flat", states = as_states(as.vector(root)))
}

# The elements of a named vector in the order of `genes`.
by_gene <- function(x, genes, arg, call) {
  x[match_genes(genes, names(x), paste("the names of", arg), call)]
}

# The place of each of `wanted` in `genes`. `where` says what `genes` are.
match_genes <- function(wanted, genes, where, call) {
  places <- match(wanted, genes)
  if (anyNA(places)) {
    missing <- unique(wanted[is.na(places)])
    stop_coevrs("names", c(
      "Some genes are not among {where}: {examples(missing)}.",
      i = mismatch_cause(missing, as.character(genes))
    ), call)
  }
  places
}

# What each gene can say about an interaction, from rs_ccm_describe(); the worst comes last.
gene_statuses <- c("ok", "single_origin", "singleton", "constant")

gene_status <- function(described) {
  rarer <- pmin(described$absent, described$present)
  gene_statuses[1L + (described$changes <= 1L) + (rarer <= 1L) + (rarer == 0L)]
}
