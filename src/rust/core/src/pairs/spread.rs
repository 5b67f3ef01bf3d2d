//! Where one gene's scores with its partners lie, and how widely. Most partners are unrelated.

use ndarray::Array2;
use rayon::prelude::*;

use super::TILE;
use crate::error::Result;
use crate::run::Run;

/// What is expected of a gene counts as much as this many partners.
const PRIOR_PARTNERS: f32 = 20.0;
/// The median absolute deviation of the standard normal distribution.
const NORMAL_MAD: f32 = 0.674_489_75;

#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub centre: f32,
    pub scale: f32,
}

impl Spread {
    /// The mean and standard deviation, drawn towards 0 and `expected`.
    pub fn of(scores: &[f32], expected: f32) -> Self {
        let n = scores.len() as f32 + PRIOR_PARTNERS;
        let centre = scores.iter().sum::<f32>() / n;
        let squares: f32 = scores.iter().map(|score| (score - centre).powi(2)).sum();
        let scale = ((squares + PRIOR_PARTNERS * expected * expected) / n).sqrt();
        Self { centre, scale }
    }

    /// The same for the bulk of test statistics, which true partners do not move. The scale is at
    /// least 1: a narrow bulk means few events, and not a light tail. The standard normal
    /// distribution counts as much as `prior_partners`.
    pub fn of_bulk(statistics: &[f32], prior_partners: f32) -> Self {
        let n = statistics.len() as f32;
        let share = n / (n + prior_partners);
        let centre = median(statistics.to_vec());
        let scale = median(statistics.iter().map(|z| (z - centre).abs()).collect()) / NORMAL_MAD;
        Self {
            centre: share * centre,
            scale: 1.0 + share * (scale - 1.0).max(0.0),
        }
    }

    pub fn standardise(self, score: f32) -> f32 {
        (score - self.centre) / self.scale
    }

    /// For ranking a pair: the mean of its score as each of its genes sees it.
    pub fn mean_of([a, b]: [Self; 2], score: f32) -> f32 {
        (a.standardise(score) + b.standardise(score)) / 2.0
    }

    /// For testing a pair: its statistic less its genes' mean centre, and over both of their scales.
    pub fn by_both([a, b]: [Self; 2], statistic: f32) -> f32 {
        (statistic - (a.centre + b.centre) / 2.0) / (a.scale * b.scale)
    }
}

fn median(mut values: Vec<f32>) -> f32 {
    let n = values.len();
    values.sort_unstable_by(f32::total_cmp);
    match n {
        0 => 0.0,
        _ => (values[(n - 1) / 2] + values[n / 2]) / 2.0,
    }
}

/// For each of `genes`, the `summary` of its scores with the other genes of `reference`.
///
/// `tile(rows, columns)` scores each of some genes with each of some others.
pub fn spreads<S: Copy, T: Send>(
    genes: &[usize],
    reference: &[usize],
    tile: impl Fn(&[usize], &[usize]) -> Array2<S> + Sync,
    summary: impl Fn(&[S]) -> T + Sync,
    run: &Run,
) -> Result<Vec<T>> {
    let summarise = |genes: &[usize]| {
        run.check()?;
        let scores = tile(genes, reference);
        let rows = genes.iter().zip(scores.rows()).map(|(gene, row)| {
            let others = row.iter().zip(reference).filter(|(_, at)| *at != gene);
            summary(&others.map(|(&score, _)| score).collect::<Vec<S>>())
        });
        Ok(rows.collect())
    };
    let parts = genes.par_chunks(TILE / 2).with_max_len(1).map(summarise);
    let parts = parts.collect::<Result<Vec<Vec<T>>>>()?;
    Ok(parts.into_iter().flatten().collect())
}
