# Effective samples per CPU-second under GTR+Gamma without pairs, beside MrBayes with one chain.
# Both count their warm-up. MrBayes gets whichever burn-in suits it best. The posterior means are
# compared too, in units of their Monte Carlo error. Arguments: the files, if not all.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

cases <- data.frame(
  file = c("ssu-bacteria.sto.gz", "DS3.fasta", "srp-euk.sto", "DS1.fasta", "Laurasiatherian"),
  generations = c(8e5, 8e5, 1.2e6, 8e5, 6e5), iterations = c(1500, 2000, 10000, 3000, 1500)
)

if (length(commandArgs(TRUE)) > 0L) {
  cases <- cases[cases$file %in% commandArgs(TRUE), ]
}

read_case <- function(file) {
  if (file != "Laurasiatherian") {
    return(read_alignment(help$shared_file(file)))
  }
  found <- new.env()
  loadNamespace("phangorn")
  utils::data(list = file, package = "phangorn", envir = found)
  ape::as.DNAbin(found[[file]])
}

ess_of <- function(draws) {
  suppressWarnings(vapply(draws, posterior::ess_bulk, 0))
}

row_of <- function(program, draws, cpu) {
  ess <- ess_of(draws)
  data.frame(
    program = program, cpu = cpu, draws = nrow(draws), slowest = names(which.min(ess)),
    ess = min(ess), per_second = min(ess) / cpu
  )
}

for (case in split(cases, seq_len(nrow(cases)))) {
  alignment <- read_case(case$file)
  peer <- help$timed(help$run_mrbayes(alignment, "gtr_gamma", case$generations, 100L, 1L, 1L))
  draws <- help$mrbayes_draws(peer$value)
  choices <- lapply(c(0.05, 0.1, 0.25, 0.5), function(x) utils::tail(draws, (1 - x) * nrow(draws)))
  theirs <- choices[[which.max(vapply(choices, function(x) min(ess_of(x)), 0))]]
  table <- row_of("MrBayes", theirs, peer$cpu)
  for (chains in c(3L, 1L)) {
    set.seed(1)
    fit <- help$timed(coevrj(
      alignment,
      pair_model = "none", runs = 1, chains = chains, threads = 1, max_draws = 20000,
      until = coevrj_until(ess = Inf, iterations = case$iterations)
    ))
    ours <- as.data.frame(posterior::as_draws_df(fit$value))[names(theirs)]
    table <- rbind(table, row_of(paste("coevrs, chains =", chains), ours, fit$cpu))
  }
  table$ratio <- table$per_second / table$per_second[[1L]]
  cat("\n", case$file, "\n")
  print(table, digits = 3L)
  error <- sqrt(vapply(ours, posterior::mcse_mean, 0)^2 + vapply(theirs, posterior::mcse_mean, 0)^2)
  means <- rbind(coevrs = colMeans(ours), mrbayes = colMeans(theirs))
  print(round(t(rbind(means, z = (means[1L, ] - means[2L, ]) / error)), 4L))
}
