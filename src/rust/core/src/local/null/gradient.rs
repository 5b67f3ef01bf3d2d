//! Tells a rate from a module, on the units where genes' levels explain the labels unusually well.
//!
//! A rate is a trait of all genes: among the slow, the middling and the fast alike, a gene that is
//! higher on the other units is higher on this one. A module makes a step instead, and leaves a
//! background without any slope. So the slope of z on the level that the *other* units give is
//! measured within each half of the genes, and the smallest is compared with the slope over all.

use rayon::prelude::*;

use super::latent::Latent;
use crate::local::observed::moments;

/// Genes are put in this many groups of equal size, by their level on the other units.
const GROUPS: usize = 8;
/// The groups' limits come from about this many genes.
const SAMPLE: usize = 512;
/// The lower, the middle and the upper half.
const HALVES: usize = 3;
/// The standard deviations of the share of a slope that a half shows: about the mean of all units,
/// and of that mean about 0.
const AMONG_UNITS: f64 = 0.2;
const PRIOR: f64 = 0.5;

/// The genes of one group on one unit: their mean level, the mean of z, and its precision.
struct Point {
    level: f64,
    z: f64,
    weight: f64,
}

/// For each of the `doubtful` units, the share of its slope that every half of the genes shows.
/// `weights` says what each unit's score counts towards a gene's level.
pub fn shown_shares(units: &[Latent], weights: &[f32], doubtful: &[usize]) -> Vec<f32> {
    if doubtful.is_empty() {
        return Vec::new();
    }
    // For each gene: the weighted sum of its scores, and of the weights.
    let mut totals = vec![[0.0_f32; 2]; units[0].z.len()];
    for (latent, weight) in units.iter().zip(weights) {
        for (total, score) in totals.iter_mut().zip(latent.mid_scores()) {
            if !score.is_nan() {
                *total = [total[0] + weight * score, total[1] + weight];
            }
        }
    }
    let estimates: Vec<[(f64, f64); HALVES]> = (doubtful.par_iter())
        .map(|&unit| shares_by_half(&points(&units[unit], weights[unit], &totals)))
        .collect();
    let pooled: [f64; HALVES] = std::array::from_fn(|half| {
        let of_half = || estimates.iter().map(|halves| halves[half]);
        of_half().map(|(share, weight)| share * weight).sum::<f64>()
            / (of_half().map(|(_, weight)| weight).sum::<f64>() + PRIOR.powi(-2))
    });
    let shrunk = |(&(share, weight), usual): (&(f64, f64), f64)| {
        (share * weight + usual * AMONG_UNITS.powi(-2)) / (weight + AMONG_UNITS.powi(-2))
    };
    (estimates.iter())
        .map(|halves| halves.iter().zip(pooled).map(shrunk).fold(1.0, f64::min) as f32)
        .collect()
}

fn points(latent: &Latent, weight: f32, totals: &[[f32; 2]]) -> Vec<Point> {
    let pairs: Vec<(f32, f32)> = (latent.mid_scores().into_iter().zip(totals))
        .filter(|(score, _)| !score.is_nan())
        .map(|(score, [sum, all])| ((sum - weight * score) / (1.0 + all - weight), score))
        .collect();
    let step = pairs.len().div_ceil(SAMPLE);
    let mut sample: Vec<f32> = pairs.iter().step_by(step).map(|pair| pair.0).collect();
    sample.sort_by(f32::total_cmp);
    // Equal levels differ by rounding, which depends on the gene's own score.
    let limits: [f32; GROUPS - 1] =
        std::array::from_fn(|i| sample[(i + 1) * sample.len() / GROUPS] + 1e-4);
    let mut groups: [(f64, Vec<f64>); GROUPS] = Default::default();
    for (level, score) in pairs {
        let group = &mut groups[limits.iter().filter(|&&limit| level > limit).count()];
        group.0 += f64::from(level);
        group.1.push(f64::from(score));
    }
    let filled = || groups.iter().filter(|(_, scores)| !scores.is_empty());
    let means: Vec<f64> = filled().map(|(_, scores)| moments(scores).0).collect();
    let sd = (1.0 - moments(&means).1.powi(2)).max(0.1).sqrt() as f32;
    let point = |(levels, scores): &(f64, Vec<f64>)| {
        let (n, (mean, spread)) = (scores.len() as f64, moments(scores));
        let (z, sensitivity) = uncensored(latent, mean as f32, sd);
        Point {
            level: levels / n,
            z: z.into(),
            weight: n * f64::from(sensitivity).powi(2) / (spread * spread + 1.0 / n),
        }
    };
    filled().map(point).collect()
}

/// The mean of z that gives `mean_score`, and the derivative of the score by it. Ties flatten the
/// scores of the slowest genes even where a rate acts on them.
fn uncensored(latent: &Latent, mean_score: f32, sd: f32) -> (f32, f32) {
    let expected = |z: f32| latent.expected_mid_score(z, sd);
    let (mut z, mut step) = (0.0, 1.5);
    for _ in 0..12 {
        z += if expected(z) < mean_score {
            step
        } else {
            -step
        };
        step /= 2.0;
    }
    (z, (expected(z + 0.05) - expected(z - 0.05)) / 0.1)
}

/// Each half's slope as a share of the whole's, and the precision of that share.
fn shares_by_half(points: &[Point]) -> [(f64, f64); HALVES] {
    let (whole, size) = (slope(points).0, points.len().div_ceil(2));
    std::array::from_fn(|half| {
        let start = half * (points.len() - size) / (HALVES - 1);
        let (own, precision) = slope(&points[start..][..size]);
        if whole > 0.0 {
            (own / whole, precision * whole * whole)
        } else {
            (0.0, 0.0)
        }
    })
}

/// By weighted least squares, with its precision.
fn slope(points: &[Point]) -> (f64, f64) {
    let sum = |of: &dyn Fn(&Point) -> f64| points.iter().map(|p| p.weight * of(p)).sum::<f64>();
    let centre = sum(&|p| p.level) / sum(&|_| 1.0).max(1e-12);
    let precision = sum(&|p| (p.level - centre).powi(2));
    let product = sum(&|p| (p.level - centre) * p.z);
    (product / precision.max(1e-12), precision)
}
