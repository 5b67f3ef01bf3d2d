//! What the genes' own rates leave unexplained, and the correlations of that.

use ndarray::{azip, Array1, Array2, Axis};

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
        doubts /= variance;
    }

    /// Each gene's residuals on `units` as a column: centred, weighted and scaled, so that the
    /// product of two is their correlation. A missing label gives 0.
    pub fn directions(&self, units: &[usize], weights: &[f64]) -> Array2<f32> {
        let mut block = self.means.select(Axis(0), units);
        let [mut counts, mut totals, mut means, mut scales] =
            [(); 4].map(|()| Array1::<f32>::zeros(block.ncols()));
        for (row, &unit) in block.outer_iter().zip(units) {
            let (w, doubts) = (weights[unit] as f32, self.doubts.row(unit));
            azip!((&x in row, &doubt in doubts, n in &mut counts, total in &mut totals,
                   sum in &mut means, squares in &mut scales) {
                let (seen, x) = if x.is_nan() { (0.0, 0.0) } else { (1.0, x) };
                (*n, *total) = (*n + seen, *total + seen * w);
                (*sum, *squares) = (*sum + w * x, *squares + w * (x * x + seen * doubt));
            });
        }
        azip!((&n in &counts, &total in &totals, mean in &mut means, scale in &mut scales) {
            *mean /= total.max(1e-9);
            let squares = *scale - total * *mean * *mean;
            let usable = n >= FEWEST_UNITS as f32 && squares > 1e-4;
            *scale = if usable { squares.sqrt().recip() } else { 0.0 };
        });
        for (row, &unit) in block.outer_iter_mut().zip(units) {
            let root = weights[unit].sqrt() as f32;
            azip!((x in row, &mean in &means, &scale in &scales) {
                *x = if x.is_nan() { 0.0 } else { (*x - mean) * scale * root };
            });
        }
        block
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
