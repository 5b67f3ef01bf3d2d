stored <- readRDS(test_path("stored", "0.3.0", "coevrj.rds"))
longer <- coevrj_until(ess = Inf, iterations = 150)

test_that("fits of 0.3.0 open whole, and carry on under their own prior", {
  withr::local_pdf(NULL)
  for (model in c("coev", "rna", "none")) {
    old <- stored[[model]]
    lengths <- vapply(old$runs[[1L]]$draws$lengths[old$kept], sum, 0)
    expect_equal(utils::head(posterior::as_draws_df(old)$tree_length, length(lengths)), lengths)
    expect_output(print(summary(old)), "7 sequences")
    expect_silent(print(plot(old)))
    expect_true(all(file.exists(coevrj_write(old, withr::local_tempfile()))))

    new <- unconverged(coevrj_resume(old, longer))
    expect_identical(new$runs[[2L]]$draws$nodes[1:60], old$runs[[2L]]$draws$nodes)
    expect_false(new$spec$stacking)
    # An old draw and a new one both have the likelihood of their own parameters.
    new$kept <- c(60L, 150L)
    for (i in 1:2) {
      expect_equal(fresh_log_lik(new, stored$alignment, i), scalar_draws(new)[[i, 1L, "log_lik"]])
    }
  }
})

test_that("folders of 0.3.0 carry on as their fits do, from any stage", {
  for (name in c("coev", "rna", "none", "warming")) {
    dir <- withr::local_tempdir()
    original <- test_path("stored", "0.3.0", paste0("coevrj-", name))
    file.copy(list.files(original, full.names = TRUE), dir)
    expect_identical(unconverged(coevrj_resume(dir))$runs, check_fit(stored[[name]])$runs)
    unconverged(coevrj_resume(dir, coevrj_until(ess = Inf, iterations = 90)))
    expected <- unconverged(coevrj_resume(stored[[name]], longer))
    again <- unconverged(coevrj(stored$alignment,
      pair_model = expected$spec$pair_model, warm_up = expected$spec$warm_up, until = longer,
      dir = dir
    ))
    expect_identical(again$runs, expected$runs)
    expect_equal(again$spec[c("min_overlap", "min_sequences", "stacking")], list(0, 0L, FALSE),
      ignore_attr = TRUE
    )
  }
})

test_that("a fit of 0.3.0 owns up to not telling an N from a gap", {
  gappy <- stored$coev$taxa[[1L]]
  expect_warning(coevrj_pairs(stored$coev, reference = gappy), class = "coevrs_warning_reference")
})

test_that("a fit of a later format is refused", {
  expect_error(coevrj_pairs(replace(coevolved_fit, "version", 99L)), "later coevrs")
})
