#' The log-likelihood of a community of genes
#'
#' The probability of the genes' presence and absence at the tips, under the Community Coevolution
#' Model with given parameters. It is exact for up to 16 genes, and for branches of any length.
#'
#' @inheritSection ccm_fit The model
#' @inheritParams ccm_fit
#' @param alpha Each gene's log rate, per unit of branch length. Names are matched to the genes.
#' @param beta A symmetric matrix with the genes' biases on its diagonal and their interactions off
#'   it, or a vector of biases for genes that do not interact. Names are matched to the genes.
#' @return One number. A flat root gives each of the \eqn{2^n} states the weight \eqn{2^{-n}}, so
#'   the value is evolCCM's less \eqn{n \log 2}.
#' @examples
#' tree <- ape::read.tree(text = "((a:1,b:1):1,(c:1,d:1):1);")
#' profiles <- cbind(x = c(a = 1, b = 1, c = 0, d = NA), y = c(1, 1, 0, 0))
#' ccm_loglik(profiles, tree, alpha = c(0, 0), beta = matrix(c(0, 1, 1, 0), 2))
#' @export
ccm_loglik <- function(profiles, tree, alpha, beta, root = NULL) {
  data <- ccm_data(profiles, tree, root)
  check_community_size(ncol(data$profiles), 16L)
  parameters <- check_parameters(alpha, beta, colnames(data$profiles))
  theta <- as_theta(parameters$alpha, parameters$beta)
  with_run(function(run) rs_ccm_loglik(data$rust, theta, run), 1L, "Computing the likelihood")
}
