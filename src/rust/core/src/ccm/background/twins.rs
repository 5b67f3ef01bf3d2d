//! How many genes have much the same history as each.
//!
//! The sixty genes of one prophage are one history seen sixty times. If they counted as sixty, the
//! branches' terms would follow them, and the strongest module of a table would become its background.

use ndarray::Array2;

use super::{Background, Residuals};
use crate::error::Result;
use crate::pairs::spreads;
use crate::run::Run;

/// The twins are counted in an even sample of at most this many genes.
const SAMPLE: usize = 1024;

impl Background<'_> {
    /// Weights each gene by the share of its twins that its own columns are. Another gene is a twin
    /// by the fourth power of the cosine of their residuals.
    ///
    /// Returns how many equally active genes would tell as much about the branches.
    pub(super) fn discount_twins(&mut self, run: &Run) -> Result<f32> {
        let all: Vec<usize> = (0..self.genes.len()).collect();
        let residuals = Residuals::new(self, run)?;
        let stride = all.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<usize> = all.iter().copied().step_by(stride).collect();
        let tile = |rows: &[usize], columns: &[usize]| {
            let cosines = residuals.cosines(rows, columns);
            Array2::from_shape_fn(cosines.dim(), |(i, j)| {
                self.copies[columns[j]] * cosines[[i, j]].powi(4)
            })
        };
        let twins = spreads(&all, &sample, tile, |twins| twins.iter().sum::<f32>(), run)?;
        let share = |(twins, copies): (f32, &f32)| copies / (copies + twins * stride as f32);
        self.weights = twins.into_iter().zip(&self.copies).map(share).collect();
        let moment = |power: i32| -> f32 {
            all.iter()
                .map(|&gene| self.weights[gene] * residuals.activity(gene).powi(power))
                .sum()
        };
        Ok(moment(1).powi(2) / moment(2))
    }
}
