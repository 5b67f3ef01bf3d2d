//! The discrete gamma of Yang (1994): the mean rate of each of four equally likely categories.

use statrs::function::gamma::{gamma_lr, ln_gamma};

/// Above it, the rates differ from 1 by under 0.2%, and the incomplete gamma function is slow.
const LARGEST_SHAPE: f64 = 1e6;

pub fn categories(shape: f64) -> [f64; 4] {
    let shape = shape.min(LARGEST_SHAPE);
    let [a, b, c] = [0.25, 0.5, 0.75].map(|p| gamma_lr(shape + 1.0, quantile(shape, p)));
    [a, b - a, c - b, 1.0 - c].map(|mass| 4.0 * mass)
}

/// Newton's method on `ln x`. statrs's own quantile is a bisection, too coarse for a likelihood.
fn quantile(shape: f64, p: f64) -> f64 {
    // P(a, x) tends to x^a / Γ(a + 1) as x tends to 0.
    let mut ln_x = (p.ln() + ln_gamma(shape + 1.0)) / shape;
    if ln_x < -25.0 {
        return ln_x.max(-700.0).exp();
    }
    if shape > 1.0 {
        ln_x = shape.ln();
    }
    let ln_norm = ln_gamma(shape);
    for _ in 0..50 {
        let x = ln_x.exp();
        let step = (gamma_lr(shape, x) - p) / (shape * ln_x - x - ln_norm).exp();
        ln_x -= step.clamp(-1.0, 1.0);
        if step.abs() < 1e-9 {
            break;
        }
    }
    ln_x.exp()
}
