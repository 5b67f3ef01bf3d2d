//! What the genes' own rates leave unexplained, and the correlations of that.

use std::iter::zip;

use ndarray::Array2;

use crate::simd::{vectorised, Width};

/// Residuals are clipped here, so that one wild label cannot make a correlation.
const LARGEST: f32 = 3.0;
/// A gene with fewer labels on a set of units has no correlation there.
pub const FEWEST_UNITS: usize = 4;

/// A tied label only bounds its residual. So each has a mean, which is NaN for a missing label, and
/// a variance about that, which is 0 without a tie. The variance counts in a gene's sum of squares,
/// and so genes do not correlate merely by sharing their ties.
#[derive(Clone)]
pub struct Residuals {
    pub means: Array2<f32>,
    pub doubts: Array2<f32>,
}

impl Residuals {
    /// Gives the residuals of one unit mean 0 and variance 1.
    pub fn standardise(&mut self, unit: usize) {
        let (mut means, mut doubts) = (self.means.row_mut(unit), self.doubts.row_mut(unit));
        let (mut n, mut sum, mut squares) = (1.0, 0.0, 1.0);
        for (x, doubt) in means.iter().zip(&doubts).filter(|(x, _)| !x.is_nan()) {
            let x = f64::from(x.clamp(-LARGEST, LARGEST));
            (n, sum, squares) = (n + 1.0, sum + x, squares + x * x + f64::from(*doubt));
        }
        let (mean, variance) = ((sum / n) as f32, (squares / n - (sum / n).powi(2)) as f32);
        let scale = variance.sqrt().recip();
        means.mapv_inplace(|x| ((x - mean) * scale).clamp(-LARGEST, LARGEST));
        // Without ties the memory stays untouched, and so costs nothing.
        (doubts.iter_mut().filter(|doubt| **doubt > 0.0)).for_each(|doubt| *doubt /= variance);
    }

    /// Each gene's residuals on `units` as a column: centred, weighted and scaled, so that the
    /// product of two is their correlation. A missing label gives 0.
    pub fn directions(&self, units: &[usize], weights: &[f64]) -> Array2<f32> {
        let n_genes = self.means.ncols();
        let mut block = Vec::with_capacity(units.len() * n_genes);
        let [mut counts, mut totals, mut means, mut scales] = [(); 4].map(|()| vec![0.0; n_genes]);
        vectorised!(Width::widest(), |_simd| {
            for &unit in units {
                let ([row, doubts], w) = (self.on(unit), weights[unit] as f32);
                let sums = zip(zip(&mut counts, &mut totals), zip(&mut means, &mut scales));
                for ((&x, doubt), ((n, total), (sum, squares))) in zip(zip(row, doubts), sums) {
                    let (seen, x) = if x.is_nan() { (0.0, 0.0) } else { (1.0, x) };
                    (*n, *total) = (*n + seen, *total + seen * w);
                    (*sum, *squares) = (*sum + w * x, *squares + w * (x * x + doubt));
                }
            }
            for ((n, total), (mean, scale)) in
                zip(zip(counts, totals), zip(&mut means, &mut scales))
            {
                *mean /= f32::max(total, 1e-9);
                let squares = *scale - total * *mean * *mean;
                let usable = n >= FEWEST_UNITS as f32 && squares > 1e-4;
                *scale = if usable { 1.0 / squares.sqrt() } else { 0.0 };
            }
            for &unit in units {
                let (start, root) = (block.len(), weights[unit].sqrt() as f32);
                block.extend_from_slice(self.on(unit)[0]);
                for (x, (mean, scale)) in zip(&mut block[start..], zip(&means, &scales)) {
                    *x = if x.is_nan() {
                        0.0
                    } else {
                        (*x - mean) * scale * root
                    };
                }
            }
        });
        Array2::from_shape_vec((units.len(), n_genes), block).expect("a row for each unit")
    }

    /// The means and the doubts on one unit.
    pub fn on(&self, unit: usize) -> [&[f32]; 2] {
        [&self.means, &self.doubts].map(|all| all.row(unit).to_slice().expect("standard layout"))
    }
}

/// A correlation over so many units, as a standard normal score.
pub fn normal_score(r: f64, n_units: f64) -> f64 {
    let unexplained = (1.0 - r * r).max(1e-3);
    (-(n_units - 2.5).max(0.0) * unexplained.ln())
        .sqrt()
        .copysign(r)
}

/// The number of equally weighted units that would show as much.
pub fn effective_units(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    weights.clone().sum::<f64>().powi(2) / weights.map(|w| w * w).sum::<f64>()
}
