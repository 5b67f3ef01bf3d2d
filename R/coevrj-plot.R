#' Plot a CoevRJ fit
#'
#' @param x A fit from [coevrj()].
#' @param type What to draw; by default the arcs, or the tree of a model without pairs.
#'   * `"arcs"`: the pairs as arcs above the sites, with the known pairs below.
#'   * `"contacts"`: the pairs above the diagonal of a contact map, with the known pairs below it.
#'   * `"trace"`: each run's draws after burn-in.
#'   * `"tree"`: the consensus tree, rooted on `outgroup` or else at its midpoint, with the
#'     probability of each split that is below 0.995. Above 80 sequences, the probabilities are
#'     colours, and only the names that have room are shown.
#' @param known The known pairs: a data frame of `site1` and `site2`, or `NULL`. By default, those
#'   that came with the alignment.
#' @param min_probability Draw the pairs that are at least this probable.
#' @param variables The variables to trace; by default all but the GTR rates and frequencies.
#' @param ... Must be empty. Add ggplot2's layers to the result to change it.
#' @param outgroup The names of the sequences to root the tree on.
#' @return A ggplot.
#' @seealso [coevrj_compare_trees()]
#' @examples
#' set.seed(1)
#' simulated <- coevrj_simulate(ape::rtree(20, br = function(n) rexp(n, 10)), 100, n_pairs = 5)
#' fit <- coevrj(simulated, until = coevrj_until(ess = 50))
#' plot(fit)
#' plot(fit, "tree")
#' @export
plot.coevrj <- function(x, type = NULL, known = x$structure, min_probability = 0.5,
                        variables = NULL, ..., outgroup = NULL) {
  check_no_dots(...)
  x <- check_fit(x)
  type <- type %||% if (x$spec$pair_model == "none") "tree" else "arcs"
  type <- check_choice(type, c("arcs", "contacts", "trace", "tree"))
  if (type %in% c("arcs", "contacts") && !is.null(known)) {
    known <- check_site_pairs(known, x$n_sites)
  }
  figure <- switch(type,
    arcs = plot_arcs(plotted_pairs(x, known, min_probability), x$n_sites),
    contacts = plot_contacts(plotted_pairs(x, known, min_probability), x$n_sites),
    trace = plot_traces(x, variables),
    tree = plot_consensus(x, outgroup)
  )
  note <- if (type %in% c("trace", "tree")) tree_note(x) else pairs_note(x)
  figure + ggplot2::labs(caption = note)
}

pair_colours <- c(
  "Inferred" = "#0072B2", "Inferred and known" = "#0072B2", "Inferred only" = "#D55E00",
  "Known only" = "#999999"
)

# One row for each mark. `side` is 1 for the inferred pairs and -1 for the known.
plotted_pairs <- function(fit, known, min_probability) {
  found <- coevrj_pairs(fit, min_probability)
  marks <- function(pairs, side, probability, others, kinds) {
    shared <- pair_keys(pairs, fit$n_sites) %in% pair_keys(others, fit$n_sites)
    data.frame(
      site1 = pairs$site1, site2 = pairs$site2, side = rep(side, nrow(pairs)),
      probability = probability, kind = kinds[1L + shared]
    )
  }
  if (is.null(known)) {
    return(marks(found, 1, found$probability, NULL, "Inferred"))
  }
  rbind(
    marks(known, -1, rep(1, nrow(known)), found, c("Known only", "Inferred and known")),
    marks(found, 1, found$probability, known, c("Inferred only", "Inferred and known"))
  )
}

pair_scales <- function(marks) {
  list(
    if (nrow(marks) > 0L) {
      ggplot2::scale_colour_manual(
        NULL,
        values = pair_colours[names(pair_colours) %in% marks$kind],
        guide = if (any(marks$side < 0)) ggplot2::guide_legend(order = 1L) else "none"
      )
    },
    ggplot2::scale_alpha_continuous(
      "Probability",
      limits = c(0, 1), range = c(0.02, 1), breaks = c(0.25, 0.5, 0.75, 1)
    ),
    ggplot2::theme_minimal(),
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank(), legend.position = "bottom")
  )
}

plot_arcs <- function(marks, n_sites) {
  angles <- seq(0, pi, length.out = 41L)
  marks$arc <- seq_len(nrow(marks))
  points <- marks[rep(marks$arc, each = length(angles)), ]
  radius <- (points$site2 - points$site1) / 2
  points$x <- points$site1 + radius * (1 - rep(cos(angles), nrow(marks)))
  # Even neighbours get an arc a third as high as the widest possible.
  height <- 0.5 + log(2 * radius) / log(max(2, n_sites))
  points$y <- points$side * height * rep(sin(angles), nrow(marks))
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_path(
      ggplot2::aes(group = .data$arc, colour = .data$kind, alpha = .data$probability),
      linewidth = if (nrow(marks) > 300L) 0.3 else 0.6
    ) +
    ggplot2::annotate("segment", x = 1, xend = n_sites, y = 0, yend = 0) +
    ggplot2::scale_y_continuous(breaks = NULL) +
    ggplot2::labs(x = "Site", y = if (any(marks$side < 0)) "Known (below) and inferred (above)") +
    pair_scales(marks)
}

plot_contacts <- function(marks, n_sites) {
  marks$x <- ifelse(marks$side > 0, marks$site1, marks$site2)
  marks$y <- marks$site1 + marks$site2 - marks$x
  ggplot2::ggplot(marks, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::annotate("segment", x = 1, xend = n_sites, y = 1, yend = n_sites, colour = "grey80") +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$kind, alpha = .data$probability),
      shape = 15L, size = min(2.5, max(0.9, 250 / n_sites))
    ) +
    ggplot2::coord_fixed() +
    ggplot2::labs(
      x = "Site", y = "Site",
      subtitle = if (any(marks$side < 0)) "Inferred above the diagonal, known below"
    ) +
    pair_scales(marks) +
    ggplot2::theme(legend.position = "right")
}

plot_traces <- function(fit, variables, call = caller_env()) {
  variables <- variables %||% grep("^(rate|freq)_", fit$variables, value = TRUE, invert = TRUE)
  variables <- check_variables(variables, fit, call = call)
  points <- expand.grid(
    iteration = kept_iterations(fit), run = factor(seq_along(fit$runs)), variable = variables
  )
  points$value <- as.vector(scalar_draws(fit)[, , variables])
  ggplot2::ggplot(points, ggplot2::aes(.data$iteration, .data$value, colour = .data$run)) +
    ggplot2::geom_line(linewidth = 0.25, alpha = 0.7) +
    ggplot2::facet_wrap(ggplot2::vars(.data$variable), scales = "free_y") +
    ggplot2::labs(x = "Iteration", y = NULL, colour = "Run") +
    ggplot2::theme_minimal()
}
