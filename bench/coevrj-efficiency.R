# Effective samples per CPU-second under GTR+Gamma without pairs, beside MrBayes with one chain.
# Both count their warm-up. MrBayes gets whichever burn-in suits it best. The posterior means are
# compared too, in units of their Monte Carlo error. Arguments: names of the cases below, if not
# all, or paths of other alignments. With CODONS=1, each codon position is a part. With
# ALONE=1, MrBayes is not run.

help <- new.env()
source("validation/coevrj-helpers.R", local = help)

cases <- utils::read.table(header = TRUE, text = "
  name                 package   generations  iterations
  ssu-bacteria.sto.gz  NA        800000       3000
  DS3.fasta            NA        800000       4000
  srp-euk.sto          NA        1200000      12000
  DS1.fasta            NA        800000       6000
  Laurasiatherian      phangorn  600000       2000
  yeast                phangorn  300000       2000
  woodmouse            ape       2000000      12000
")

codons <- nzchar(Sys.getenv("CODONS"))
wanted <- commandArgs(TRUE)
if (length(wanted) > 0L) {
  others <- lapply(setdiff(wanted, cases$name), function(path) {
    data.frame(name = path, package = NA, generations = 8e5, iterations = 4000)
  })
  cases <- do.call(rbind, c(list(cases[cases$name %in% wanted, ]), others))
}

read_case <- function(case) {
  if (is.na(case$package)) {
    return(read_alignment(if (file.exists(case$name)) case$name else help$shared_file(case$name)))
  }
  found <- new.env()
  loadNamespace(case$package)
  utils::data(list = case$name, package = case$package, envir = found)
  found <- found[[case$name]]
  if (inherits(found, "phyDat")) ape::as.DNAbin(found) else found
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
  alignment <- read_case(case)
  set.seed(as.integer(Sys.getenv("SEED", "1")))
  fit <- help$timed(coevrj(
    alignment,
    pair_model = "none", runs = 1, threads = 1, max_draws = 20000,
    partition = if (codons) "codon" else "none",
    until = coevrj_until(ess = Inf, iterations = case$iterations)
  ))
  ours <- as.data.frame(posterior::as_draws_df(fit$value))[fit$value$variables]
  table <- row_of("coevrs", ours, fit$cpu)
  cat("\n", basename(case$name), dim(alignment), "\n")
  if (nzchar(Sys.getenv("ALONE"))) {
    print(table, digits = 3L)
    next
  }
  peer <- help$timed(
    help$run_mrbayes(alignment, "gtr_gamma", case$generations, 100L, 1L, 1L, codons)
  )
  draws <- help$mrbayes_draws(peer$value)[names(ours)]
  choices <- lapply(c(0.05, 0.1, 0.25, 0.5), function(x) utils::tail(draws, (1 - x) * nrow(draws)))
  theirs <- choices[[which.max(vapply(choices, function(x) min(ess_of(x)), 0))]]
  table <- rbind(row_of("MrBayes", theirs, peer$cpu), table)
  table$ratio <- table$per_second / table$per_second[[1L]]
  print(table, digits = 3L)
  error <- sqrt(vapply(ours, posterior::mcse_mean, 0)^2 + vapply(theirs, posterior::mcse_mean, 0)^2)
  means <- rbind(coevrs = colMeans(ours), mrbayes = colMeans(theirs))
  print(round(t(rbind(means, z = (means[1L, ] - means[2L, ]) / error)), 4L))
}
