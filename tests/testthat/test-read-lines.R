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
