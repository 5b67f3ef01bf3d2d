max_label_rows <- 10000L
# The peak for each label. A search holds the labels, their decoys, and two decoy data sets.
bytes_per_label <- c(search = 150, pairs = 80)

# Refuses labels that are too large, before anything copies them.
check_label_size <- function(labels, tree, bytes, call = caller_env()) {
  if (length(dim(labels)) != 2L || !inherits(tree, "phylo")) {
    return()
  }
  n_rows <- nrow(labels)
  # Rows that do not fit the tree are another fault, with a message of its own.
  if (n_rows > max_label_rows && n_rows <= NROW(tree$edge) + 1L) {
    stop_coevrs("limit", "The labels have {big_number(n_rows)} rows, but the search takes at most
                          {big_number(max_label_rows)}. Prune the tree.", call)
  }
  bytes <- prod(dim(labels)) * (bytes + 24 * length(attr(labels, "simulated")))
  check_memory(bytes, "These labels", "Use fewer genes, or prune the tree.", call)
}

# The labels as Rust takes them. `genes` are their columns in an order that their labels set,
# so that neither their names nor their order matter. A `state` becomes 1, and every other label 0.
local_problem <- function(labels, units, query, own_rates = TRUE, state = NULL,
                          call = caller_env()) {
  # One set of simulated genes is searched against another.
  simulated <- if (own_rates && length(attr(labels, "simulated")) >= 2L) attr(labels, "simulated")
  # Twins among gene trees are merely copies.
  if (own_rates && is.null(simulated) && is.null(attr(labels, "weights"))) {
    check_no_twins(labels, call)
  }
  genes <- gene_order(labels[units$rows, , drop = FALSE])
  prepare <- function(values) {
    values <- values[units$rows, genes, drop = FALSE]
    if (is.null(state)) values else (values == state) + 0
  }
  values <- prepare(labels)
  if (!is.null(state) && !1 %in% values) {
    stop_coevrs("argument", "No label equals {.code state = {state}}.", call)
  }
  if (!is.null(query)) {
    query <- if (is.factor(query)) as.character(query) else query
    query <- check_places(query, ncol(labels), colnames(labels), "genes of `labels`", "query", call)
  }
  list(
    labels = values, simulated = lapply(simulated, prepare), genes = genes,
    parent = units$parent, n_searched = units$n_searched, siblings_touch = !on_nodes(labels),
    weights = attr(labels, "weights")[units$rows] %||% rep(1, length(units$rows)),
    own_rates = own_rates, drifts = !is.null(attr(labels, "weights")), query = match(query, genes)
  )
}

# A scramble of the labels, since random draws and samples go by a gene's place.
gene_order <- function(values) {
  sums <- colSums(values * sin(seq_len(nrow(values))), na.rm = TRUE)
  scramble <- sin(1e3 * pmin(pmax(sums, -1e9), 1e9))
  order(scramble, order(order_names(colnames(values))))
}

# Continuous labels that were worked out from a few gains and losses are the same for all genes with
# the same pattern at the tips. No null that is fitted to the labels alone allows for that. Their
# mark is many groups of identical genes, where planted or real modules make only a few.
check_no_twins <- function(labels, call = caller_env()) {
  values <- labels[seq_len(min(nrow(labels), 64L)), , drop = FALSE]
  keys <- colSums(values * sin(seq_len(nrow(values))), na.rm = TRUE)
  twins <- match(unique(keys[duplicated(keys)]), keys)
  is_continuous <- vapply(twins, function(gene) length(unique(values[, gene])) >= 8L, NA)
  if (sum(is_continuous) >= 10L) {
    stop_coevrs("data", c(
      "{sum(is_continuous)} groups of genes have identical labels, as reconstructions from the same
       pattern at the tips do. They would pass for modules.",
      x = "Among them are {examples(colnames(labels)[twins[is_continuous]], 3L)}.",
      i = "If they are mere copies, keep one of each.",
      i = "Labels from {.fn labels_from_profiles} or {.fn labels_from_counts} carry the simulated
           genes that allow for this. {.fn apply} and files lose those.",
      i = "{.code local_search(null = \"shuffle\")} goes ahead, with p-values that are too small."
    ), call)
  }
}
