//! Test statistics on a fine grid, so that a histogram of bounded size gives exact q-values.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

const STEPS: f32 = 4096.0;
/// A larger statistic would have a p-value of zero.
const LARGEST: f32 = 37.0;

/// Both tails of the normal distribution, computed directly so that they do not round to zero.
pub fn p_value(z: f64) -> f64 {
    erfc(z.abs() / SQRT_2)
}

/// The step that holds |z|; the first if `z` is not a number.
pub fn level(z: f32) -> usize {
    (z.abs().clamp(0.0, LARGEST) * STEPS) as usize
}

/// The p-value of each level, in descending order.
pub fn p_values() -> Vec<f64> {
    let levels = 0..=level(LARGEST);
    levels
        .map(|level| p_value(level as f64 / f64::from(STEPS)))
        .collect()
}

/// Benjamini and Hochberg's q-value of each level, from its p-value and its number of tests.
pub fn q_values(p_values: &[f64], counts: &[u64]) -> Vec<f64> {
    let tests: u64 = counts.iter().sum();
    let (mut rank, mut q) = (tests, 1f64);
    let step = |(p, &count): (&f64, &u64)| {
        if count > 0 {
            q = q.min(p * tests as f64 / rank as f64);
            rank -= count;
        }
        q
    };
    p_values.iter().zip(counts).map(step).collect()
}
