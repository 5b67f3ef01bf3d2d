test_that("an extended fit is the unbroken run", {
  fit <- function(n) short_coevrj(coevolved$alignment, iterations = n, max_draws = 200)
  until <- coevrj_until(ess = Inf, iterations = 260)
  expect_identical(unconverged(coevrj_resume(fit(15), until)), fit(260))
  expect_identical(coevrj_resume(coevolved_fit), coevolved_fit)
})

test_that("a folder carries on with its own seed, and can be extended", {
  dir <- withr::local_tempdir()
  short_coevrj(coevolved$alignment, dir = dir, iterations = 15)
  again <- short_coevrj(coevolved$alignment, dir = dir, seed = 9L)
  expect_identical(again, short_coevrj(coevolved$alignment))
  expect_identical(unconverged(coevrj_resume(dir)), again)
  until <- coevrj_until(ess = Inf, iterations = 90)
  longer <- short_coevrj(coevolved$alignment, iterations = 90)
  expect_identical(unconverged(coevrj_resume(dir, until)), longer)

  unlink(file.path(dir, checkpoint_file))
  expect_identical(unconverged(coevrj_resume(dir, until)), longer)
})

test_that("a folder of other data or settings is refused untouched", {
  dir <- withr::local_tempdir()
  short_coevrj(coevolved$alignment, dir = dir, iterations = 5)
  contents <- function() tools::md5sum(list.files(dir, full.names = TRUE))
  before <- contents()
  refused <- function(pattern, ...) {
    expect_error(short_coevrj(..., dir = dir), pattern, class = "coevrs_error_folder")
  }
  refused("alignment", coevolved$alignment[, -1L])
  refused("priors", coevolved$alignment, priors = coevrj_priors(pair_rate = 1))
  refused("fixed", coevolved$alignment, fixed = list(nu = 2))
  expect_identical(contents(), before)
  expect_error(coevrj_resume(withr::local_tempdir()), class = "coevrs_error_folder")

  checkpoint <- readRDS(file.path(dir, checkpoint_file))
  checkpoint$runs[[1L]]$state <- checkpoint$runs[[1L]]$state[1:99]
  saveRDS(checkpoint, file.path(dir, checkpoint_file))
  refused("damaged", coevolved$alignment)
})
