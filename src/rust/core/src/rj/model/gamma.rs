//! The discrete gamma of Yang (1994): the mean rate of each of four equally likely categories.

use argmin::core::{CostFunction, Error, Executor};
use argmin::solver::brent::BrentRoot;
use statrs::function::gamma::{gamma_lr, ln_gamma};

/// Above it, the rates differ from 1 by under 0.2%, and the incomplete gamma function is slow.
const LARGEST_SHAPE: f64 = 1e6;

pub fn categories(shape: f64) -> [f64; 4] {
    let shape = shape.min(LARGEST_SHAPE);
    let [a, b, c] = [0.25, 0.5, 0.75].map(|p| gamma_lr(shape + 1.0, quantile(shape, p)));
    [a, b - a, c - b, 1.0 - c].map(|mass| 4.0 * mass)
}

/// How far the probability below `exp(ln_x)` exceeds `p`.
struct Excess {
    shape: f64,
    p: f64,
}

impl CostFunction for Excess {
    type Param = f64;
    type Output = f64;

    fn cost(&self, ln_x: &f64) -> Result<f64, Error> {
        Ok(gamma_lr(self.shape, ln_x.exp()) - self.p)
    }
}

/// A quartile, by Brent's method. statrs's own quantile is too coarse for a likelihood.
fn quantile(shape: f64, p: f64) -> f64 {
    // P(a, x) is less than x^a / Γ(a + 1), and tends to it as x tends to 0.
    let ln_least = (p.ln() + ln_gamma(shape + 1.0)) / shape;
    if ln_least < -25.0 {
        return ln_least.max(-700.0).exp();
    }
    // A quartile is within two standard deviations of the mean (Cantelli).
    let reach = 2.0 * shape.sqrt();
    let low = (ln_least - 1e-3).max((shape - reach).max(0.0).ln());
    let solver = BrentRoot::new(low, (shape + reach).ln(), 1e-14);
    let solved = Executor::new(Excess { shape, p }, solver)
        .configure(|state| state.max_iters(100))
        .timer(false)
        .run();
    let ln_x = solved.ok().and_then(|solved| solved.state.best_param);
    ln_x.expect("the quartile is bracketed").exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_have_their_probabilities_at_every_shape() {
        for shape in (-25..=120).map(|k| 10f64.powf(f64::from(k) / 20.0)) {
            for p in [0.25, 0.5, 0.75] {
                let found = gamma_lr(shape, quantile(shape, p));
                assert!((found - p).abs() < 1e-9, "{shape} {p} {found}");
            }
        }
        assert!((-600..0).all(|k| categories(10f64.powf(f64::from(k) / 100.0))[3] > 1.0));
    }
}
