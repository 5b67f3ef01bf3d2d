//! A reversible rate matrix in spectral form: `P_ij(t) = δ_ij + Σ_k R_ik (e^{λ_k t} − 1) π_j R_jk`.
//!
//! Q is symmetric once scaled by √π. Subtracting the identity keeps the small entries of a short
//! branch accurate.

use nalgebra::DMatrix;

use crate::eigen::symmetric_eigen;

pub struct Reversible {
    /// In falling order, so the first is 0.
    pub eigenvalues: Vec<f64>,
    /// `R_ik`
    pub right: DMatrix<f64>,
    /// `π_j R_jk`
    pub left: DMatrix<f64>,
}

impl Reversible {
    /// The process with `q_ij ∝ s_ij π_j`, at one substitution in unit time. `exchange` gives the
    /// symmetric `s_ij`, and how many substitutions that change counts for.
    pub fn new(freqs: &[f64], exchange: impl Fn(usize, usize) -> (f64, f64)) -> Self {
        let n = freqs.len();
        let roots: Vec<f64> = freqs.iter().map(|freq| freq.sqrt()).collect();
        let mut symmetric = DMatrix::zeros(n, n);
        let mut flow = 0.0;
        for i in 0..n {
            for j in (0..n).filter(|&j| j != i) {
                let (rate, substitutions) = exchange(i, j);
                symmetric[(i, j)] = rate * roots[i] * roots[j];
                symmetric[(i, i)] -= rate * freqs[j];
                flow += freqs[i] * rate * freqs[j] * substitutions;
            }
        }
        let eigen = symmetric_eigen(symmetric / flow);
        let (values, vectors) = (eigen.eigenvalues, eigen.eigenvectors);
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let mut eigenvalues: Vec<f64> = order.iter().map(|&k| values[k].min(0.0)).collect();
        eigenvalues[0] = 0.0;
        Self {
            eigenvalues,
            right: DMatrix::from_fn(n, n, |i, k| vectors[(i, order[k])] / roots[i]),
            left: DMatrix::from_fn(n, n, |j, k| vectors[(j, order[k])] * roots[j]),
        }
    }

    /// P(to | from) after `time`, at `[(from, to)]`.
    pub fn transitions(&self, time: f64) -> DMatrix<f64> {
        let mut decayed = self.right.clone();
        for (mut column, value) in decayed.column_iter_mut().zip(&self.eigenvalues) {
            column *= (value * time).exp_m1();
        }
        decayed * self.left.transpose() + DMatrix::identity(self.left.nrows(), self.left.nrows())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Independent sites with equal rates repeat every eigenvalue but two, many times over.
    #[test]
    fn repeated_eigenvalues_give_the_product_of_the_sites() {
        for n_sites in 1..=3 {
            let n = 4usize.pow(n_sites);
            let differences = |i: usize, j: usize| {
                (0..n_sites)
                    .filter(|at| (i ^ j) >> (2 * at) & 3 != 0)
                    .count() as i32
            };
            let exchange = |i, j| (f64::from(differences(i, j) == 1), 1.0);
            let process = Reversible::new(&vec![1.0 / n as f64; n], exchange);
            let found = process.transitions(0.3 * f64::from(n_sites));
            let other = (1.0 - (-0.4f64).exp()) / 4.0;
            for (i, j) in (0..n * n).map(|cell| (cell / n, cell % n)) {
                let d = differences(i, j);
                let expected = other.powi(d) * (1.0 - 3.0 * other).powi(n_sites as i32 - d);
                assert!((found[(i, j)] - expected).abs() < 1e-13);
            }
        }
    }
}
