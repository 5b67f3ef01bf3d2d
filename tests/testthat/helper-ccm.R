quietly <- function(code) {
  suppressMessages(code)
}

# `n` genes on a random tree. Each of the `linked` pairs, given as rows of a matrix, interacts.
simulated_genes <- function(n = 6L, n_tips = 120L, linked = cbind(1L, 2L), strength = 1,
                            seed = 1L) {
  withr::local_seed(seed)
  tree <- ape::rtree(n_tips)
  beta <- matrix(0, n, n)
  beta[rbind(linked, linked[, 2:1])] <- strength
  alpha <- stats::setNames(rep(-0.7, n), letters[seq_len(n)])
  list(tree = tree, profiles = ccm_simulate(tree, alpha, beta), alpha = alpha, beta = beta)
}

# Each genome becomes three that the tree can hardly tell apart.
with_clones <- function(data, length = 1e-6) {
  clones <- gsub("L", length, "(\\1:L,(\\1_a:L,\\1_b:L):L)")
  tree <- ape::read.tree(text = gsub("(t[0-9]+)", clones, ape::write.tree(data$tree)))
  profiles <- data$profiles[sub("_.*", "", tree$tip.label), ]
  rownames(profiles) <- tree$tip.label
  list(tree = tree, profiles = profiles)
}

# The objective that `?ccm_fit` states, on a tree without outsize branches.
objective_of <- function(fit) {
  function(theta) {
    model <- as_alpha_beta(theta, colnames(fit$profiles))
    n <- length(model$alpha)
    rates <- log((fit$genes$changes + 0.5) / sum(fit$tree$edge.length))
    penalty <- if (fit$centre == "zero") sum(theta^2) else sum(
      (model$alpha - rates)^2
    ) / 4 + sum(theta[-(1:n)]^2)
    fit$penalty * penalty - ccm_loglik(fit$profiles, fit$tree, model$alpha, model$beta)
  }
}

slope_of <- function(objective, theta) {
  across <- function(h) objective(theta + h) - objective(theta - h)
  apply(diag(1e-4, length(theta)), 1L, across) / 2e-4
}

# The model's rate matrix, straight from the paper's equations 3 and 4, and its states.
ccm_generator <- function(alpha, beta) {
  states <- as.matrix(expand.grid(rep(list(0:1), length(alpha))))
  q <- matrix(0, nrow(states), nrow(states))
  for (from in seq_len(nrow(states))) {
    s <- 2 * states[from, ] - 1
    for (i in seq_along(alpha)) {
      q[from, from - s[[i]] * 2^(i - 1)] <- exp(
        alpha[[i]] - s[[i]] * (beta[i, i] + sum(beta[i, -i] * s[-i]))
      )
    }
  }
  list(q = q - diag(rowSums(q)), states = states)
}

# Every assignment of states to the nodes of a small tree, with its joint probability with the tips.
enumerate_histories <- function(profiles, tree, alpha, beta, prior = NULL) {
  model <- ccm_generator(alpha, beta)
  n_states <- nrow(model$q)
  fits <- function(tip) {
    which(apply(model$states, 1L, function(s) all(s == profiles[tip, ], na.rm = TRUE)))
  }
  nodes <- as.matrix(
    expand.grid(c(lapply(tree$tip.label, fits), rep(list(seq_len(n_states)), tree$Nnode)))
  )
  weight <- (prior %||% rep(1 / n_states, n_states))[nodes[, length(tree$tip.label) + 1L]]
  for (e in seq_len(nrow(tree$edge))) {
    p <- as.matrix(Matrix::expm(model$q * tree$edge.length[[e]]))
    weight <- weight * p[nodes[, tree$edge[e, ]]]
  }
  c(model, list(nodes = nodes, weight = weight))
}

tiny_tree <- ape::read.tree(text = "((a:0.3,b:0.1,c:0.7):0.2,(d:0.5):0.4);")
tiny_profiles <- cbind(x = c(a = 1, b = 0, c = NA, d = 1), y = c(1, 0, 0, 0))
tiny_alpha <- c(0.3, -0.4)
tiny_beta <- matrix(c(0.5, 0.8, 0.8, -0.2), 2L)

by_pair <- function(scan) {
  scan <- as.data.frame(scan)[order(scan$gene1, scan$gene2), ]
  data.frame(as.list(scan))
}

network_of <- function(..., weight = NULL) {
  network <- igraph::graph_from_edgelist(rbind(...), directed = FALSE)
  if (is.null(weight)) network else igraph::set_edge_attr(network, "weight", value = weight)
}

links_of <- function(network) {
  sort(apply(igraph::as_edgelist(network), 1L, function(ends) paste(sort(ends), collapse = "")))
}

# The data of the first layer with this geom.
drawn <- function(plot, geom) {
  ggplot2::layer_data(plot, Position(function(layer) inherits(layer$geom, geom), plot$layers))
}
