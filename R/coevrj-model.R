# The substitution models and their parameters, as Rust takes them.

# The variables of each parameter. Those with several are shares that sum to 1.
parameter_variables <- list(
  shape = "shape",
  rates = paste0("rate_", c("AC", "AG", "AT", "CG", "CT", "GT")),
  freqs = paste0("freq_", c("A", "C", "G", "T")),
  part_rate = "part_rate",
  nu = "nu",
  pair_shape = "pair_shape",
  rds = c("r", "d", "s"),
  doublets = paste0("doublet_", c("GC", "AU", "GU", "mismatch")),
  kappa = "kappa",
  double = "double"
)

default_values <- list(
  shape = 1, rates = rep(1 / 6, 6L), freqs = rep(0.25, 4L), part_rate = 1, nu = 2, pair_shape = 1,
  rds = c(1, 20, 1) / 22, doublets = c(8, 6, 2, 1) / 17, kappa = 3, double = 1
)

# Each part of an alignment has its own.
part_parameters <- c("part_rate", "shape", "rates", "freqs")

# `uses` names the parameters that the model has. `parts` is from resolve_partition().
coevrj_model <- function(pair_model, site_model, pair_gamma, parts = NULL, call = caller_env()) {
  pair_model <- check_choice(pair_model, c("coev", "rna", "none"), call = call)
  site_model <- check_choice(site_model, c("gtr_gamma", "jc"), call = call)
  pair_gamma <- check_flag(pair_gamma %||% (pair_model == "rna"), "pair_gamma", call) &&
    pair_model != "none"
  uses <- c(
    if (!is.null(parts$names)) "part_rate",
    if (site_model == "gtr_gamma") c("shape", "rates", "freqs"),
    if (pair_model != "none") "nu",
    if (pair_gamma) "pair_shape",
    switch(pair_model,
      coev = "rds",
      rna = c("doublets", "kappa", "double")
    )
  )
  list(
    pair_model = pair_model, site_model = site_model, pair_gamma = pair_gamma, uses = uses,
    part_of = parts$of, part_names = parts$names
  )
}

# Each parameter of each part, as Rust takes it and in the order of its draws: its `name`, `part`
# and `value`, and the names of its `variables`. `values` replace the defaults.
model_parameters <- function(model, values) {
  of_name <- function(name) {
    value <- values[[name]] %||% default_values[[name]]
    parts <- if (name %in% part_parameters) model[["part_names"]]
    suffixes <- if (is.null(parts)) "" else paste0("[", parts, "]")
    lapply(seq_along(suffixes), function(part) {
      list(
        name = name, part = part, value = if (is.list(value)) value[[part]] else value,
        variables = paste0(parameter_variables[[name]], suffixes[[part]])
      )
    })
  }
  do.call(c, c(list(list()), lapply(model$uses, of_name)))
}

# Checks the user's list of values. Returns them by parameter, with r, d and s as one.
check_values <- function(values, model, also = NULL, arg = caller_arg(values),
                         call = caller_env()) {
  known <- c(setdiff(model$uses, "rds"), if ("rds" %in% model$uses) c("r", "d", "s"), also)
  if (!is.list(values) || length(values) > 0L && !rlang::is_dictionaryish(values)) {
    stop_argument(values, "a list with a name for each element", arg, call)
  }
  unknown <- setdiff(names(values), known)
  if (length(unknown) > 0L) {
    stop_coevrs("argument", c(
      "This model has no {examples(unknown)}.",
      i = if (length(known) > 0L) "{.arg {arg}} may hold {examples(known, 20L)}."
    ), call)
  }
  checked <- list()
  for (name in setdiff(names(values), also)) {
    parts <- if (name %in% part_parameters) model[["part_names"]]
    checked[[name]] <- check_value(values[[name]], name, parts, call)
  }
  rds <- unlist(checked[c("r", "d", "s")], use.names = FALSE)
  if (length(rds) %in% 1:2) {
    stop_coevrs("argument", "Give {.arg r}, {.arg d} and {.arg s} together.", call)
  }
  checked$rds <- if (!is.null(rds)) rds / sum(rds)
  checked[setdiff(names(checked), c("r", "d", "s"))]
}

# One value for all `parts`, or a list with a value for each.
check_value <- function(value, name, parts, call) {
  n <- max(1L, length(parameter_variables[[name]]))
  if (!is.null(parts) && (is.list(value) || n == 1L && length(value) > 1L)) {
    place <- if (is.null(names(value))) seq_along(parts) else match(parts, names(value))
    if (length(value) != length(parts) || anyNA(place)) {
      stop_argument(value, paste("one value, or one for each of", examples(parts)), name, call)
    }
    return(lapply(unname(value[place]), check_value, name, NULL, call))
  }
  value <- check_positive(in_variable_order(value, name, call), n, FALSE, name, call)
  if (n > 1L) value / sum(value) else value
}

# Named shares, such as c(T = 0.1, C = 0.2, A = 0.3, G = 0.4), may come in any order.
in_variable_order <- function(x, name, call = caller_env()) {
  short <- function(names) chartr("U", "T", toupper(sub(".*_", "", names)))
  place <- match(short(parameter_variables[[name]]), short(names(x)))
  if (is.null(names(x)) || length(x) == 1L || length(x) != length(place)) {
    return(x)
  }
  if (anyNA(place)) {
    what <- paste("unnamed, or named", examples(parameter_variables[[name]], 6L))
    stop_argument(x, what, name, call)
  }
  x[place]
}

# A checked tree whose tips are numbered as the sequences are.
match_sequences <- function(tree, taxa, call = caller_env()) {
  only_data <- setdiff(taxa, tree$tip.label)
  only_tree <- setdiff(tree$tip.label, taxa)
  if (length(only_data) + length(only_tree) > 0L) {
    source <- "alignment"
    stop_coevrs("names", c(
      "The tips of {.arg tree} must be exactly the sequences of the alignment.",
      unmatched_bullets(only_data, only_tree, source, "x"),
      i = if (length(only_tree) > 0L) "{.fn ape::keep.tip} prunes a tree."
    ), call)
  }
  tips <- tree$edge[, 2L] <= length(taxa)
  tree$edge[tips, 2L] <- match(tree$tip.label, taxa)[tree$edge[tips, 2L]]
  tree$tip.label <- taxa
  tree
}

dinucleotides <- paste0(rep(c("A", "C", "G", "T"), each = 4L), c("A", "C", "G", "T"))

# Rust holds a profile as one bit for each dinucleotide. The RNA model's, 0, has no name.
profile_names <- function(bits) {
  distinct <- unique(bits)
  name <- function(x) paste(dinucleotides[bitwAnd(x, 2L^(0:15)) > 0L], collapse = ",")
  replace(vapply(distinct, name, ""), distinct == 0L, NA)[match(bits, distinct)]
}

profile_bits <- function(profiles, call = caller_env()) {
  states <- strsplit(chartr("U", "T", toupper(profiles)), "[^A-Z]+")
  valid <- vapply(states, function(x) {
    length(x) >= 2L && all(x %in% dinucleotides) &&
      !anyDuplicated(substr(x, 1L, 1L)) && !anyDuplicated(substr(x, 2L, 2L))
  }, NA)
  if (!all(valid)) {
    stop_coevrs("argument", c(
      "A profile is two to four dinucleotides that differ at both sites, such as \"AT,CG\".",
      x = "Not {examples(unique(profiles[!valid]))}."
    ), call)
  }
  vapply(states, function(x) as.integer(sum(2^(match(x, dinucleotides) - 1L))), 0L)
}
