//! A [`Reversible`] process with rate categories, laid out for the likelihood's kernels.

use std::array::from_fn;

use crate::ctmc::Reversible;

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
    /// The process with `π ∝ weights`, and `exchange` as in [`Reversible::new`].
    pub fn new(
        weights: [f64; K],
        rates: Vec<f64>,
        exchange: impl Fn(usize, usize) -> (f64, f64),
    ) -> Self {
        let total: f64 = weights.iter().sum();
        let freqs = weights.map(|weight| weight / total);
        let spectral = Reversible::new(&freqs, exchange);
        Self {
            right: from_fn(|k| from_fn(|i| spectral.right[(i, k)])),
            left: from_fn(|j| from_fn(|k| spectral.left[(j, k)])),
            eigenvalues: from_fn(|k| spectral.eigenvalues[k]),
            freqs,
            rates,
        }
    }

    /// The chance of each state after time `t`, starting in `from`.
    pub fn chances(&self, from: usize, t: f64) -> [f64; K] {
        let decay = self.eigenvalues.map(|value| (value * t).exp_m1());
        from_fn(|to| {
            let terms = (0..K).map(|k| self.right[k][from] * decay[k] * self.left[to][k]);
            (f64::from(from == to) + terms.sum::<f64>()).max(0.0)
        })
    }
}
