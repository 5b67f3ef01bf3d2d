awkward <- list(c("aac(6')-Ib", "a,b", "say \"x\""), "plain", c("x;y", "z"))

example_table <- function() {
  new_table(
    list(
      module = 1:3, kind = c("a", "b", "a"), p = c(1e-60, 0.5, 0),
      genes = list_column(awkward, universe = letters)
    ),
    class = "example", info = list(version = 1L)
  )
}

expect_restored <- function(x, rows) {
  expect_identical(class(x)[1:2], c("example", "coevrs_table"))
  expect_identical(attr(x, "info"), list(version = 1L))
  expect_identical(as.list(x$genes), awkward[rows])
  expect_identical(attr(x$genes, "universe"), letters)
}

test_that("base R's verbs keep a table's class and attributes", {
  x <- example_table()
  k <- 2
  expect_restored(subset(x, kind == "a"), c(1L, 3L))
  expect_restored(subset(x, module > k, c(p, genes)), 3L)
  expect_restored(x[c("genes", "p")], 1:3)
  expect_restored(x[0L, ], integer())
  expect_restored(split(x, x$kind)$b, 2L)
  expect_restored(transform(x, twice = k * module), 1:3)
  expect_identical((function(m) transform(x, by = m * module)$by)(3L), c(3L, 6L, 9L))
  expect_restored(within(x, twice <- k * module), 1:3)
  expect_restored(within(x, genes <- lapply(genes, identity)), 1:3)
  expect_restored(cbind(more = 1, x), 1:3)
  expect_restored(rbind(x, x), c(1:3, 1:3))
  expect_restored(merge(x, data.frame(module = 2:3, more = 1)), 2:3)
  expect_identical(x[, "module"], 1:3)
  expect_identical(class(as.data.frame(x)), "data.frame")
  expect_identical(as.data.frame(x)$p, x$p)
})

test_that("dplyr's verbs keep them too", {
  skip_if_not_installed("dplyr", "1.0.0")
  x <- example_table()
  expect_restored(dplyr::mutate(x, n = lengths(genes)), 1:3)
  expect_restored(dplyr::arrange(dplyr::filter(x, p < 0.1), p), c(3L, 1L))
  expect_restored(dplyr::rename(dplyr::select(x, p, genes), chance = p), 1:3)
  expect_restored(dplyr::left_join(x, data.frame(module = 1L, more = 1), by = "module"), 1:3)
  expect_restored(dplyr::mutate(x, genes = lapply(genes, identity)), 1:3)
  expect_restored(dplyr::bind_rows(x, x), c(1:3, 1:3))
  grouped <- dplyr::mutate(dplyr::group_by(x, kind), n = dplyr::n())
  expect_identical(grouped$n, c(2L, 1L, 2L))
  expect_restored(dplyr::ungroup(dplyr::slice_min(grouped, p)), 3:2)
  expect_identical(dplyr::summarise(grouped, n = dplyr::n())$n, 2:1)
  expect_restored(dplyr::ungroup(dplyr::mutate(dplyr::rowwise(x), n = length(genes))), 1:3)
})

test_that("sets from two searches have the genes of both as their universe", {
  other <- new_table(list(genes = list_column(list("A"), universe = c("a", "A"))))
  both <- rbind(example_table()["genes"], other)
  expect_identical(attr(both$genes, "universe"), c(letters, "A"))
  expect_identical(c(example_table()$genes, other$genes), both$genes)
})

test_that("list columns come back from a file whatever their names hold", {
  path <- withr::local_tempfile()
  writers <- list(utils::write.csv, utils::write.csv2)
  readers <- list(utils::read.csv, utils::read.csv2)
  for (i in 1:2) {
    writers[[i]](example_table(), path)
    expect_identical(strsplit(readers[[i]](path)$genes, "|", fixed = TRUE), awkward)
  }
})

test_that("kable() shows lists, and small p-values", {
  skip_if_not_installed("knitr")
  rows <- knitr::kable(example_table(), "pipe")
  expect_match(rows[[3L]], "1e-60.*aac\\(6'\\)-Ib, a,b")
  expect_match(rows[[5L]], "<1e-300")
})
