# read_profiles() and read_alignment() have such a test of their own.
test_that("a damaged file gets a result or a classed error from every reader", {
  skip_if_not_installed("jsonlite")
  withr::local_dir(withr::local_tempdir())
  withr::local_seed(1L)
  ratio <- sprintf('"%s": {"Baseline MG94xREV omega ratio": 0.5}', c("a", "b", "c", "d", "n"))
  files <- list(
    Base_asr.tre = "TREE 1 = ((a<0>_2:1,b<1>*_5:1)<3>_2:1,c<2>_1:2)<4>_2;",
    Base_count.tab = "FamilyID\ta<0>\tb<1>\tc<2>\t<3>\t<4>\nx\t2\t5\t1\t2\t2",
    mlc = "w ratios as labels for TreeView:\n((a #1, b #2) #3, c #1, d #1);",
    json = paste0(
      '{"input": {"trees": {"0": "((a,b)n,c,d)"}}, "branch attributes": {"0": {', toString(ratio),
      "}}}"
    ),
    obo = "[Term]\nid: T:1\nname: x\n[Term]\nid: T:2\nname: y\nis_a: T:1 ! x",
    nwk = "(('a':1,b:1)90:1,(c:1,d:1)[x]:1);", csv = "gene,a,b,c,d\nx,1,0,1,0\ny,1,1,0,0"
  )
  cafe <- list("read_cafe", list(dir = ".", simulations = 0L))
  readers <- list(
    Base_asr.tre = cafe, Base_count.tab = cafe, mlc = list("read_codeml", list(files = "mlc")),
    json = list("read_hyphy", list(files = "json")), obo = list("read_obo", list(file = "obo")),
    nwk = list("ccm_command", list(args = c("--intree=nwk", "--intable=csv")))
  )
  Map(writeLines, files, names(files))
  marks <- c(charToRaw(",;:()[]<>'\"\n\t-9 "), as.raw(c(0, 255)))
  for (name in names(readers)) {
    expect_no_error(utils::capture.output(quietly(do.call(do.call, readers[[name]]))))
    errors <- replicate(if (nzchar(Sys.getenv("COEVRS_ALL_JUNK"))) 150L else 15L, {
      bytes <- charToRaw(files[[name]])
      bytes[sample(length(bytes), 2L)] <- sample(marks, 2L)
      writeBin(utils::head(bytes, length(bytes) - sample(c(0L, 0L, 0L, 3L, 12L), 1L)), name)
      do.call(foreign_error, readers[[name]])
    })
    expect_null(unlist(errors), label = name)
    writeLines(files[[name]], name)
  }
})

test_that("every cut of a compressed file is an error, for every reader", {
  withr::local_dir(withr::local_tempdir())
  lines <- c("gene,genome", paste0("gene", 1:30, ",", c("a", "b", "c")))
  for (compress in list(gzfile, bzfile, xzfile)) {
    withr::with_connection(list(file = compress("whole", "wb")), writeLines(lines, file))
    expect_identical(read_lines("whole"), lines)
    bytes <- readBin("whole", "raw", 1e4)
    faults <- vapply(4:(length(bytes) - 1L), function(n) {
      rs_read_text(bytes[seq_len(n)], 1e6)$fault %||% "none"
    }, "")
    expect_setequal(faults, "Damaged")
    writeBin(c(bytes, bytes), "twice")
    expect_identical(read_lines("twice"), c(lines, lines))
  }
  for (name in c("cut", "Base_asr.tre", "Base_count.tab")) {
    writeBin(utils::head(bytes, -3L), name)
  }
  calls <- alist(
    read_profiles("cut"), read_alignment("cut"), read_obo("cut"), read_codeml("cut"),
    read_cafe("."), labels_from_trees("cut", small_tree), labels_from_codons("cut", small_tree),
    ccm_command(c("--intree=cut", "--intable=cut"))
  )
  for (call in c(calls, if (rlang::is_installed("jsonlite")) quote(read_hyphy("cut")))) {
    expect_error(eval(call), "cut short", class = "coevrs_error_file")
  }
})

test_that("a changed byte of a gzip file never gives other text", {
  file <- withr::local_tempfile()
  withr::with_connection(list(out = gzfile(file, "wb")), writeLines(as.character(1:50), out))
  bytes <- readBin(file, "raw", 1e4)
  texts <- lapply(seq_along(bytes), function(i) {
    rs_read_text(replace(bytes, i, xor(bytes[[i]], as.raw(4L))), 1e6)$text
  })
  expect_identical(unique(texts[lengths(texts) > 0L]), list(read_text(file)))
})

test_that("text that is not UTF-8, or unpacks beyond the memory, is refused", {
  file <- withr::local_tempfile()
  writeBin(c(charToRaw("a\nb"), as.raw(0xe9)), file)
  expect_error(read_lines(file), "Line 2 .* UTF-8", class = "coevrs_error_file")
  withr::with_connection(list(out = gzfile(file, "wb")), writeLines(strrep("a", 2e7), out))
  withr::local_options(coevrs.memory = 3e7)
  expect_error(read_lines(file), class = "coevrs_error_limit")
})
