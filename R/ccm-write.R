#' Write modules for a spreadsheet, Cytoscape and iTOL
#'
#' Writes all the files or none. Text stays text: in the CSV files, a name that a spreadsheet would
#' take for a formula, such as `=1+1`, gets an apostrophe in front.
#'
#' @section The files:
#' Each name is `prefix`, a dot, and one of these:
#' * `modules.csv`, `genes.csv`, `profiles.csv`, `links.csv`, `pairs.csv`, `events.csv`: the tables
#'   of [tidy()][tidy.ccm_modules].
#' * `genes.graphml`, `modules.graphml`: the networks of genes and of modules, with annotations.
#'   Cytoscape keeps the edge column `interaction` for text, so the fitted one is `ccm_interaction`.
#' * `tree.nwk`: the tree, with its inner nodes named `node<number>`. Upload it to iTOL, and drop
#'   the next two on it.
#' * `itol-modules.txt`: a heat map of the share of each module's genes that each genome has.
#' * `itol-events.txt`: a green triangle on each branch where a module was gained, and an orange one
#'   where one was lost.
#'
#' @param modules A result of [ccm_modules()]. Give some of its rows to write only those.
#' @param prefix The start of the files' paths, such as `"results/run1"`.
#' @param overwrite Whether files that exist may be replaced.
#' @return The paths, invisibly.
#' @examples
#' set.seed(1)
#' tree <- ape::rtree(100)
#' profiles <- ccm_simulate(tree, alpha = rep(0, 6), kronecker(diag(2), 1 - diag(3)))
#' modules <- ccm_scan(profiles, tree) |> ccm_modules(profiles, tree)
#' basename(ccm_write(modules, tempfile("run")))
#' @export
ccm_write <- function(modules, prefix, overwrite = FALSE) {
  call <- environment()
  parts <- attr(check_ccm_modules(modules), "parts")
  check_prefix(prefix)
  check_flag(overwrite)
  tables <- lapply(rlang::set_names(module_tables), tidy.ccm_modules, x = modules)
  genes <- union(tables$genes$gene, c(tables$pairs$gene1, tables$pairs$gene2))
  contents <- c(
    rlang::set_names(lapply(tables, csv_lines), paste0(names(tables), ".csv")),
    list(
      genes.graphml = graphml_lines(gene_nodes(modules, parts, genes), tables$pairs),
      modules.graphml = graphml_lines(tables$modules, tables$links),
      tree.nwk = newick_with_nodes(parts$tree),
      "itol-modules.txt" = itol_heat_map(modules, parts),
      "itol-events.txt" = itol_symbols(tables$events, parts$tree)
    )
  )
  write_files(contents, paste0(prefix, ".", names(contents)), call, overwrite)
}

plain_columns <- function(table) {
  lapply(unclass(table), function(column) {
    if (is.list(column)) joined(column, "|") else if (is.object(column)) paste(column) else column
  })
}

csv_lines <- function(table) {
  cells <- function(column) {
    text <- as.character(column)
    if (is.character(column)) {
      text <- quote_cells(as_text(enc2utf8(text)), ".")
    }
    replace(text, is.na(column), "")
  }
  columns <- unname(lapply(plain_columns(table), cells))
  lines <- c(paste(cells(names(table)), collapse = ","), do.call(paste, c(columns, sep = ",")))
  # Without this mark, Excel reads UTF-8 as its own code page.
  if (!all(Encoding(lines) == "unknown")) {
    lines[[1L]] <- paste0("\ufeff", lines[[1L]])
  }
  lines
}

gene_nodes <- function(modules, parts, genes) {
  nodes <- parts$genes[match(genes, parts$genes$gene), c("gene", "module", annotation_columns)]
  names(nodes)[names(nodes) == "name"] <- "symbol"
  nodes$module_label <- modules$label[match(nodes$module, modules$module)]
  nodes$prevalence <- colMeans(stored_presence(parts, genes), na.rm = TRUE)
  nodes
}

# The first column of `nodes` names them, and the first two of `edges` are their ends. igraph's
# writer would give what is unknown as the text "NA", and fails on control characters.
graphml_lines <- function(nodes, edges) {
  nodes <- plain_columns(nodes)
  edges <- plain_columns(edges)
  ends <- lapply(edges[1:2], match, nodes[[1L]])
  nodes <- c(list(name = as.character(nodes[[1L]])), nodes[-1L])
  edges <- c(edges[-(1:2)], list(weight = abs(edges$strength)))
  names(edges)[names(edges) == "interaction"] <- "ccm_interaction"
  keys <- function(columns, of) {
    type <- c(logical = "boolean", integer = "int", double = "double", character = "string")
    sprintf(
      "<key id=\"%s%d\" for=\"%1$s\" attr.name=\"%s\" attr.type=\"%s\"/>",
      of, seq_along(columns), xml_text(names(columns)), type[vapply(columns, typeof, "")]
    )
  }
  tags <- function(columns, of) {
    do.call(paste0, lapply(seq_along(columns), function(j) {
      column <- columns[[j]]
      text <- if (is.character(column)) xml_text(column) else tolower(column)
      known <- !is.na(column) & !is.infinite(column)
      replace(sprintf("<data key=\"%s%d\">%s</data>", of, j, text), !known, "")
    }))
  }
  c(
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>",
    "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">",
    keys(nodes, "node"), keys(edges, "edge"), "<graph id=\"G\" edgedefault=\"undirected\">",
    sprintf("<node id=\"n%d\">%s</node>", seq_along(nodes$name), tags(nodes, "node")),
    sprintf(
      "<edge source=\"n%d\" target=\"n%d\">%s</edge>", ends[[1L]], ends[[2L]], tags(edges, "edge")
    ),
    "</graph>", "</graphml>"
  )
}

xml_text <- function(text) {
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;")
  for (special in names(entities)) {
    text <- gsub(special, entities[[special]], text, fixed = TRUE)
  }
  one_line(text)
}

one_line <- function(text) {
  gsub("[[:cntrl:]]+", " ", enc2utf8(text))
}

# The name of each node in the files for iTOL.
itol_nodes <- function(tree) {
  inner <- paste0("node", length(tree$tip.label) + seq_len(tree$Nnode))
  make.unique(c(one_line(tree$tip.label), inner), "_")
}

# ape's writer alters names that hold punctuation, so it is given numbers in their place.
newick_with_nodes <- function(tree) {
  names <- itol_nodes(tree)
  quoted <- grepl("[^A-Za-z0-9_.-]", names)
  names[quoted] <- paste0("'", gsub("'", "''", names[quoted], fixed = TRUE), "'")
  marks <- paste0("@", seq_along(names), "@")
  tree$node.label <- marks[-seq_along(tree$tip.label)]
  tree$tip.label <- marks[seq_along(tree$tip.label)]
  pieces <- strsplit(ape::write.tree(tree), "@", fixed = TRUE)[[1L]]
  at <- seq(2L, length(pieces), 2L)
  paste(replace(pieces, at, names[as.integer(pieces[at])]), collapse = "")
}

itol_lines <- function(type, label, settings, columns) {
  settings <- c(list(DATASET_LABEL = label, COLOR = "#0B4F8A"), settings)
  c(
    paste0("DATASET_", type), "SEPARATOR TAB",
    paste(names(settings), joined(settings, "\t"), sep = "\t"),
    "DATA", do.call(paste, c(unname(columns), sep = "\t", recycle0 = TRUE))
  )
}

itol_heat_map <- function(modules, parts) {
  shares <- lapply(modules$module, function(module) {
    share <- round(parts$shares[, module], 3L)
    replace(share, is.na(share), "X")
  })
  itol_lines(
    "HEATMAP", "Modules",
    list(
      FIELD_LABELS = module_labels(modules), COLOR_MIN = "#EBEBEB", COLOR_MAX = "#0B4F8A",
      COLOR_NAN = "#F0C987", USER_MIN_VALUE = 0, USER_MAX_VALUE = 1
    ),
    c(list(itol_nodes(parts$tree)[match(rownames(parts$shares), parts$tree$tip.label)]), shares)
  )
}

# The symbols of one branch are spread along it.
itol_symbols <- function(events, tree) {
  gain <- events$change == "gain"
  position <- stats::ave(as.double(gain), events$node, FUN = function(x) {
    seq_along(x) / (length(x) + 1)
  })
  itol_lines("SYMBOL", "Gains and losses", list(MAXIMUM_SIZE = 10), list(
    itol_nodes(tree)[events$node], 5L - gain, 1L, c("#D55E00", "#009E73")[1L + gain], 1L,
    round(position, 3L), sprintf("module %d", events$module)
  ))
}
