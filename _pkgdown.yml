template:
  bootstrap: 5

reference:
  - title: Reading files
    contents:
      - starts_with("read_")
      - gene_annotations
  - title: Sharing a result
    contents:
      - write_report
  - title: Genes that are gained and lost together
    contents:
      - matches("ccm_")
  - title: A tree and its coevolving sites
    contents:
      - matches("coevrj")
  - title: Genes that evolve alike on a part of the tree
    contents:
      - matches("labels")
      - starts_with("local_")
      - matches("modules")
  - title: What the genes do
    contents:
      - enrich
