# What write_report() says about a CoevRJ fit.

#' @export
report_content.coevrj <- function(x, ..., reference = NULL, outgroup = NULL, call) { # nolint
  check_no_dots(..., call = call)
  fit <- check_fit(x, call = call)
  sections <- list(report_section("The analysis", describe_fit(fit)))
  if (length(fit$kept) > 0L) {
    sections <- c(sections, list(
      if (fit$spec$pair_model != "none") pairs_section(fit, reference),
      report_section(
        "The tree", tree_note(fit),
        report_figure(
          plot(fit, "tree", outgroup = outgroup), "The majority-rule consensus.",
          width = 9, height = max(4, min(14, length(fit$taxa) / 7))
        )
      ),
      report_section(
        "Parameters",
        report_table(parameter_table(fit), "Posterior means, with 95% credible intervals."),
        report_figure(plot(fit, "trace"), "Each run's draws.", width = 9, height = 6)
      )
    ))
  }
  new_report(
    title = "A tree and its coevolving sites", sections = sections,
    methods = report_methods(fit), papers = "coevrj"
  )
}

pairs_section <- function(fit, reference) {
  report_section(
    "Pairs",
    "A pair is significant if its probability is above 0.95. Its q is the expected share of false
     pairs among those that are at least as probable.",
    report_figure(plot(fit, "arcs"), "The pairs above 0.5.", width = 9, height = 5),
    report_table(
      coevrj_pairs(fit, 0.05, reference), "The pairs above 0.05.", empty = "No pair was found."
    )
  )
}

report_methods <- function(fit) {
  about <- glance(fit)
  c(
    "The tree and its model were sampled by reversible-jump MCMC (Meyer and others 2019).",
    paste0("The model had ", describe_model(fit$spec), "."),
    paste(
      cli::pluralize("{about$runs} independent run{?s} of"), big_number(about$iterations),
      "iterations gave", big_number(about$draws), "draws."
    ),
    tree_note(fit)
  )
}
