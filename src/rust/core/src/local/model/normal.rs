//! The standard normal distribution, tabulated: the null model calls it for every label.

use std::sync::LazyLock;

use statrs::distribution::{ContinuousCDF, Normal};

/// Beyond this the model is not to be trusted, so the tails are held level.
pub const REACH: f32 = 5.0;
const STEPS: usize = 4096;

static CDF: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let z = |i| f64::from(REACH) * (2.0 * i as f64 / STEPS as f64 - 1.0);
    (0..STEPS + 2)
        .map(|i| Normal::standard().cdf(z(i)) as f32)
        .collect()
});

static QUANTILE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..=STEPS)
        .map(|i| exact_quantile(i as f32 / STEPS as f32))
        .collect()
});

fn exact_quantile(p: f32) -> f32 {
    (Normal::standard().inverse_cdf(f64::from(p).clamp(0.0, 1.0)) as f32).clamp(-REACH, REACH)
}

#[inline]
fn interpolate(table: &[f32], position: f32) -> f32 {
    let i = position as usize;
    table[i] + (position - i as f32) * (table[i + 1] - table[i])
}

#[inline]
pub fn cdf(z: f32) -> f32 {
    let position = (z.clamp(-REACH, REACH) + REACH) * (STEPS as f32 / (2.0 * REACH));
    interpolate(&CDF, position)
}

#[inline]
pub fn quantile(p: f32) -> f32 {
    if (0.002..0.998).contains(&p) {
        interpolate(&QUANTILE, p * STEPS as f32)
    } else {
        exact_quantile(p)
    }
}

pub fn density(z: f32) -> f32 {
    (-z * z / 2.0).exp() / std::f32::consts::TAU.sqrt()
}
