# Simulates the small pangenome in inst/extdata, as Panaroo would write it:
#   tools/rscript tools/example-pangenome.R
library(coevrs)
set.seed(1L)
n <- 150L
tree <- ape::ladderize(ape::rtree(n, tip.label = sprintf("strain%03d", seq_len(n))))
tree$edge.length <- signif(tree$edge.length / 100, 3L)

named <- function(genes, what) stats::setNames(paste(what, genes), genes)
unknown <- function(k) stats::setNames(rep("hypothetical protein", k), rep("", k))
elements <- list(
  flagellum = named(
    c("fliC", "fliD", "fliF", "fliG", "fliM", "flgE", "motA", "motB"), "Flagellar protein"
  ),
  chemotaxis = named(paste0("che", c("A", "W", "Y", "R")), "Chemotaxis protein"),
  capsule1 = named(paste0("cps1", LETTERS[1:5]), "Type 1 capsule protein"),
  prophage = c(
    paste("Phage", c("integrase", "terminase", "capsid protein", "tail protein")), unknown(10L)
  ),
  urease = named(paste0("ure", LETTERS[1:7]), "Urease protein"),
  nitrate = named(paste0("nar", LETTERS[7:10]), "Nitrate reductase subunit"),
  plasmid = c(
    named(paste0("tra", LETTERS[1:3]), "Conjugal transfer protein"),
    tetM = "Tetracycline resistance protein", unknown(2L)
  ),
  crispr = named(paste0("cas", c(1L, 2L, 9L)), "CRISPR-associated protein"),
  capsule2 = named(paste0("cps2", LETTERS[1:4]), "Type 2 capsule protein")
)

# Chemotaxis follows the flagellum, and a genome has one of the two capsules.
beta <- matrix(0, 8L, 8L)
beta[1L, 2L] <- beta[2L, 1L] <- 0.8
states <- ccm_simulate(tree, c(3.4, 3.4, 3, 3, 2, 2.5, 3, 2.5), beta)
states <- cbind(states, 1L - states[, 3L])
lone <- ccm_simulate(tree, stats::runif(200L, 1.5, 3.5), stats::rnorm(200L, -0.3, 0.4))
units <- cbind(states, lone, matrix(1L, n, 100L))
annotations <- c(elements, rep(list(unknown(1L)), 300L))
order <- sample(ncol(units))
genes <- unlist(unname(annotations[order]))
present <- units[, rep(order, lengths(annotations)[order])]
present <- present & stats::runif(n * length(genes)) > 0.004
names(genes)[names(genes) == ""] <- paste0("group_", seq_len(sum(names(genes) == "")))
# One assembly lacks a third of its genes.
present["strain042", stats::runif(length(genes)) < 1 / 3] <- FALSE

tags <- t(apply(present, 1L, cumsum))
cells <- ifelse(present, sprintf("%s_%05d", rownames(present), tags), "")
table <- data.frame(
  Gene = names(genes), `Non-unique Gene name` = "", Annotation = unname(genes), t(cells),
  check.names = FALSE
)
file <- function(name) file.path("inst", "extdata", paste0("pangenome-", name))
utils::write.csv(table, gzfile(file("genes.csv.gz")), row.names = FALSE, quote = FALSE)
ape::write.tree(tree, file("tree.nwk"))
in_rodent <- states[, 5L] == 1L & stats::runif(n) < 0.9
host <- ifelse(in_rodent, "rodent", sample(c("pig", "poultry"), n, TRUE))
utils::write.csv(data.frame(genome = rownames(states), host), file("hosts.csv"), row.names = FALSE)
