newick <- function(text) ape::read.tree(text = text)

five_tips <- function() newick("((a:1,b:1):1,(c:1.5,(d:1,e:1):0.5):0.5);")

planted <- function(seed, ..., n_tips = 16L, n_genes = 600L, n_modules = 1L, module_genes = 60L) {
  set.seed(seed)
  local_simulate(n_tips, n_genes, n_modules, module_genes = module_genes, ...)
}
