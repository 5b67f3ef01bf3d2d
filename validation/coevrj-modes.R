# The Coev model has two modes on the 16S alignment, and no chain crosses between them. This weighs
# them by umbrella integration: under a narrow normal prior on psi1 = log(r / s), the shift of the
# posterior mean gives the slope of the log marginal likelihood.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

alignment <- read_alignment(help$shared_file("ssu-bacteria.sto.gz"))
width <- 0.06
set.seed(1)
windows <- do.call(rbind, lapply(seq(0, 3, by = 0.25), function(centre) {
  fit <- help$to_the_limit(coevrj(
    alignment,
    priors = coevrj_priors(psi1 = c(centre, width)), runs = 1, warm_up = 81, threads = 1,
    until = coevrj_until(ess = Inf, iterations = 400)
  ))
  draws <- posterior::as_draws_df(fit)
  psi1 <- log(draws$r / draws$s)
  pairs <- coevrj_pairs(fit, 0.95)
  data.frame(
    psi1 = mean(psi1), slope = (mean(psi1) - centre) / width^2,
    slope_error = posterior::mcse_mean(psi1) / width^2,
    called = nrow(pairs), in_structure = sum(pairs$in_structure)
  )
}))
steps <- diff(windows$psi1) * (windows$slope[-1L] + windows$slope[-nrow(windows)]) / 2
windows$log_posterior <- cumsum(c(0, steps)) + dnorm(windows$psi1, 0, 1.5, log = TRUE)
windows$log_posterior <- windows$log_posterior - max(windows$log_posterior)
print(windows, digits = 3L)
