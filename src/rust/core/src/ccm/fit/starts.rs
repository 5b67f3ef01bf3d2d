//! Where the descents begin.

use nalgebra::DMatrix;

use super::{invert, Fit, Problem};
use crate::ccm::model::{beta, n_parameters, pairs};
use crate::ccm::study::Study;

/// Each gene as it is alone, with no interaction.
pub fn independent(study: &Study, genes: &[usize]) -> Vec<f64> {
    let n = genes.len();
    let mut theta = vec![0.0; n_parameters(n)];
    for (i, &gene) in genes.iter().enumerate() {
        [theta[i], theta[n + i]] = study.genes[gene].alone;
    }
    theta
}

pub fn others(study: &Study, genes: &[usize], _first: &Fit) -> Vec<Vec<f64>> {
    let n = genes.len();
    let base = independent(study, genes);
    if n == 1 {
        let rate = study.genes[genes[0]].parsimony_rate;
        return vec![vec![rate, -1.5], vec![rate, 1.5], vec![rate + 2.0, base[1]]];
    }
    let _ = pairs(n);
    vec![]
}

pub fn could_matter(_study: &Study, _genes: &[usize], fit: &Fit) -> bool {
    fit.z(4).abs() > 3.0
}

/// An estimate of the inverse Hessian from the genes' own: to gene i, an interaction with gene h is a change
/// of its bias by ±β_ih, whose sign follows h's state.
pub fn inverse_hessian(study: &Study, problem: Problem) -> DMatrix<f64> {
    let (genes, n) = (problem.genes, problem.genes.len());
    let mut hessian = DMatrix::zeros(n_parameters(n), n_parameters(n));
    for (i, &gene) in genes.iter().enumerate() {
        let [[by_rate, mixed], [_, by_bias]] = study.genes[gene].curvature;
        let mean = |h: usize| {
            if h == i {
                1.0
            } else {
                study.genes[genes[h]].mean_state
            }
        };
        hessian[(i, i)] = by_rate;
        for h in 0..n {
            hessian[(i, beta(n, i, h))] = mixed * mean(h);
            hessian[(beta(n, i, h), i)] = mixed * mean(h);
            for k in 0..n {
                let moment = if h == k { 1.0 } else { mean(h) * mean(k) };
                hessian[(beta(n, i, h), beta(n, i, k))] += by_bias * moment;
            }
        }
    }
    problem.isolate_fixed(&mut hessian);
    invert(hessian).unwrap_or_else(|| DMatrix::identity(n_parameters(n), n_parameters(n)))
}
