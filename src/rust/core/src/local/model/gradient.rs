//! The loadings λ: how strongly the genes' levels act on each unit.
//!
//! A large module would pass for a rate if λ were free. A rate shows itself in one of two ways. It
//! acts on the whole tree, so that λ is like the other units'. Or it makes a gradient through all
//! the genes, slow, middling and fast alike, where a module makes a step and leaves the rest flat.

use ndarray::Array1;

use super::latent::Latent;
use super::normal::quantile;
use crate::local::observed::evenly;
use crate::local::residuals::Sums;

/// λ is beyond doubt up to these multiples of these quantiles of the units' slopes.
const USUAL: [(f32, f32); 2] = [(1.5, 0.5), (4.0, 0.15)];
/// The slope of a unit with fewer labels says nothing of what is usual, or of a gradient.
const FEWEST_LABELS: usize = 30;

/// The slopes of z on the level, from each unit's `sums`, as far as they are those of a rate.
pub fn loadings(units: &[Latent], sums: &[Sums], noise: &Array1<f32>) -> Vec<f32> {
    let slope = |&Sums([.., aa, az, _]): &Sums| (az / aa).max(0.0);
    let mut slopes: Vec<f32> = sums.iter().map(slope).collect();
    let informative = || (0..units.len()).filter(|&unit| sums[unit].count() > FEWEST_LABELS);
    let mut sorted: Vec<f32> = informative().map(|unit| slopes[unit]).collect();
    sorted.sort_by(f32::total_cmp);
    let at = |share: f32| sorted.get((share * sorted.len() as f32) as usize);
    let [a, b] = USUAL.map(|(times, share)| at(share).map_or(1.0, |slope| times * slope));
    // Within three standard errors, a slope is not worth the test.
    let is_doubtful = |&u: &usize| slopes[u] > a.min(b) + 3.0 * noise[u] / sums[u].0[5].sqrt();
    let doubtful: Vec<usize> = informative().filter(is_doubtful).collect();
    // A rate shows all of its slope in every quarter and a module none: the line is midway.
    let share = (2.0 * shown_share(units, &slopes, &doubtful)).min(1.0);
    for (unit, slope) in slopes.iter_mut().enumerate() {
        let shown = f32::from(doubtful.binary_search(&unit).is_ok()) * share * *slope;
        *slope = slope.min(a.min(b)).max(shown);
    }
    slopes
}

/// The least slope between neighbouring quarters of the genes, as a share of the slope over all:
/// near 1 for a rate and 0 for a module. Genes are ranked by their level on the *other* units, to
/// which each unit adds by its weight. The `doubtful` units are pooled.
fn shown_share(units: &[Latent], weights: &[f32], doubtful: &[usize]) -> f32 {
    if doubtful.is_empty() {
        return 0.0;
    }
    let genes = evenly(units[0].z.len(), 1000);
    let scores: Vec<Vec<f32>> = units.iter().map(|unit| unit.mid_scores(&genes)).collect();
    let mut totals = vec![(0.0, 0.0); genes.len()];
    for (own, weight) in scores.iter().zip(weights) {
        for (total, score) in totals.iter_mut().zip(own).filter(|(_, z)| !z.is_nan()) {
            *total = (total.0 + weight * score, total.1 + weight);
        }
    }
    // For each quarter: its labels, those above their unit's middle, and the sum of their levels.
    let mut quarters = [[1.0, 0.5, 0.0]; 4];
    for &unit in doubtful {
        let own = weights[unit];
        let mut pairs: Vec<(f32, bool)> = (scores[unit].iter().zip(&totals))
            .filter(|(z, _)| !z.is_nan())
            .map(|(z, (sum, all))| ((sum - own * z) / (1.0 + all - own), *z > 0.0))
            .collect();
        // Equal levels differ by rounding, which depends on the gene's own score.
        pairs.sort_by_key(|&(level, _)| (level * 1e3) as i32);
        for (rank, &(level, is_high)) in pairs.iter().enumerate() {
            let [n, high, levels] = &mut quarters[4 * rank / pairs.len()];
            (*n, *high, *levels) = (*n + 1.0, *high + f32::from(is_high), *levels + level);
        }
    }
    // The normal score of a share is the mean of z, however many labels tie.
    let points = quarters.map(|[n, high, levels]| (levels / n, quantile(high / n)));
    let slope =
        |a: usize, b: usize| (points[b].1 - points[a].1) / (points[b].0 - points[a].0 + 1e-3);
    let least = slope(0, 1).min(slope(1, 2)).min(slope(2, 3));
    (least / slope(0, 3).max(1e-3)).max(0.0)
}
