# Nearly identical genes differ in at most this share of the genomes that have both, and of those
# that have neither.
max_share_differing <- 0.25

# The group of each column of as_states(). With a `tolerance` of 0, those of a group are identical.
similar_profiles <- function(states, tolerance, threads, call = caller_env()) {
  n <- nrow(states)
  compute <- function(run) rs_similar_profiles(states, n, tolerance * n, max_share_differing, run)
  with_run(compute, threads, "Comparing profiles", call)
}

duplicated_at_all <- function(x) {
  x %in% x[duplicated(x)]
}

# Moves all genes of a `group` to the cluster that holds most of them. A gene that is a cluster on
# its own has no vote.
keep_together <- function(cluster, group) {
  ballot <- match(paste(group, cluster), paste(group, cluster))
  votes <- tabulate(ballot, length(ballot))[ballot] * duplicated_at_all(cluster)
  winners <- order(group, -votes, cluster)
  cluster[winners][match(group, group[winners])]
}

# Merges the clusters, lone genes among them, until no two have nearly identical profiles.
merge_similar <- function(cluster, present, tolerance, threads, call) {
  repeat {
    cluster <- match(cluster, unique(cluster))
    merged <- similar_profiles(cluster_states(present, cluster), tolerance, threads, call)
    if (!anyDuplicated(merged)) {
      return(cluster)
    }
    cluster <- merged[cluster]
  }
}

# A module's profile is free of the miscalls of its genes, so a gene can be told to belong to it
# from further off. This recovers elements that changed too seldom for their genes to be linked.
adopt_lone_genes <- function(cluster, present, tolerance, threads, call) {
  states <- cluster_states(present, cluster)
  lone <- tabulate(cluster) == 1L
  n <- nrow(states)
  nearest <- with_run(function(run) {
    rs_nearest_profiles(
      states[, lone], states[, !lone], n, 2 * tolerance * n, 2 * max_share_differing, run
    )
  }, threads, "Comparing profiles", call)
  replace(seq_along(lone), which(lone)[nearest > 0L], which(!lone)[nearest])[cluster]
}

# The profile of each cluster, as as_states() gives them. Clusters are numbered without gaps.
cluster_states <- function(present, cluster) {
  several <- duplicated_at_all(cluster)
  states <- as_states(present[, match(seq_len(max(cluster)), cluster), drop = FALSE])
  shares <- gene_shares(present, replace(cluster, !several, NA))
  # A tie may be a miscall either way, and must not keep two parts of an element apart.
  shares[which(shares == 0.5)] <- NA
  states[, sort(unique(cluster[several]))] <- as_states(majority(shares))
  states
}

# For each genome and cluster, the share that it has of those genes whose state is known.
gene_shares <- function(present, cluster) {
  columns <- split(seq_along(cluster), cluster)
  share <- function(genes) rowMeans(present[, genes, drop = FALSE], na.rm = TRUE)
  shares <- vapply(columns, share, double(nrow(present)), USE.NAMES = FALSE)
  structure(replace(shares, is.nan(shares), NA), dimnames = list(rownames(present), NULL))
}

majority <- function(shares) {
  shares > 0.5
}
