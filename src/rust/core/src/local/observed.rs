//! Summaries of labels, of which some are missing.

use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;

pub fn is_constant(labels: &[f64]) -> bool {
    let mut observed = labels.iter().filter(|x| !x.is_nan());
    let first = observed.next();
    observed.all(|x| Some(x) == first)
}

/// A member must be observed on most of a module's units.
pub fn is_most(observed: usize, units: usize) -> bool {
    2 * observed > units
}

/// The upper median of the observed values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|x| !x.is_nan()).collect();
    let middle = values.len() / 2;
    if values.is_empty() {
        return f64::NAN;
    }
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The mean and standard deviation of the observed values.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let observed = || values.iter().filter(|x| !x.is_nan());
    let n = observed().count() as f64;
    let mean = observed().sum::<f64>() / n;
    (
        mean,
        (observed().map(|x| (x - mean).powi(2)).sum::<f64>() / n).sqrt(),
    )
}

/// The observed genes of one unit, by ascending label.
pub fn order_of(labels: ArrayView1<f64>) -> Vec<u32> {
    let mut pairs: Vec<(f64, u32)> = (labels.iter().copied().zip(0..))
        .filter(|(x, _)| !x.is_nan())
        .collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|(_, gene)| gene).collect()
}

pub fn ascending(labels: ArrayView2<f64>) -> Vec<Vec<u32>> {
    let units = (0..labels.nrows()).into_par_iter();
    units.map(|unit| order_of(labels.row(unit))).collect()
}

/// At most `count` of the numbers below `n`, evenly spaced.
pub fn evenly(n: usize, count: usize) -> Vec<usize> {
    let count = count.min(n);
    (0..count).map(|i| i * n / count).collect()
}
