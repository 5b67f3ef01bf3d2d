//! A reversible Markov process with rate categories, in spectral form:
//! `P_ij(t) = δ_ij + Σ_k R_ik (e^{λ_k t} − 1) π_j R_jk`.
//!
//! Subtracting the identity keeps the small entries of a short branch accurate.

use nalgebra::DMatrix;

use crate::eigen::symmetric_eigen;

#[derive(Debug, Clone)]
#[repr(C, align(64))]
pub struct Process<const K: usize> {
    /// `right[k][i]` is `R_ik`.
    pub right: [[f64; K]; K],
    /// `left[j][k]` is `π_j R_jk`.
    pub left: [[f64; K]; K],
    /// In falling order, so the first is 0.
    pub eigenvalues: [f64; K],
    pub freqs: [f64; K],
    /// The multiplier of each equally likely category.
    pub rates: Vec<f64>,
}

impl<const K: usize> Process<K> {
    /// The process with `π ∝ weights` and `q_ij ∝ s_ij π_j`, at one substitution in unit time.
    /// `exchange` gives the symmetric `s_ij`, and how many substitutions that change counts for.
    pub fn new(
        weights: [f64; K],
        rates: Vec<f64>,
        exchange: impl Fn(usize, usize) -> (f64, f64),
    ) -> Self {
        let total: f64 = weights.iter().sum();
        let freqs = weights.map(|weight| weight / total);
        let roots = freqs.map(f64::sqrt);
        let mut symmetric = DMatrix::zeros(K, K);
        let mut flow = 0.0;
        for i in 0..K {
            for j in (0..K).filter(|&j| j != i) {
                let (rate, substitutions) = exchange(i, j);
                symmetric[(i, j)] = rate * roots[i] * roots[j];
                symmetric[(i, i)] -= rate * freqs[j];
                flow += freqs[i] * rate * freqs[j] * substitutions;
            }
        }
        let eigen = symmetric_eigen(symmetric / flow);
        let (values, vectors) = (eigen.eigenvalues, eigen.eigenvectors);
        let mut order: [usize; K] = std::array::from_fn(|k| k);
        order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let mut eigenvalues = order.map(|k| values[k].min(0.0));
        eigenvalues[0] = 0.0;
        Self {
            right: order.map(|k| std::array::from_fn(|i| vectors[(i, k)] / roots[i])),
            left: std::array::from_fn(|j| order.map(|k| vectors[(j, k)] * roots[j])),
            eigenvalues,
            freqs,
            rates,
        }
    }

    /// The chance of each state after time `t`, starting in `from`.
    pub fn chances(&self, from: usize, t: f64) -> [f64; K] {
        let decay = self.eigenvalues.map(|value| (value * t).exp_m1());
        std::array::from_fn(|to| {
            let terms = (0..K).map(|k| self.right[k][from] * decay[k] * self.left[to][k]);
            (f64::from(from == to) + terms.sum::<f64>()).max(0.0)
        })
    }
}
