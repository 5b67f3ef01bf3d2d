//! A proposal for a block of parameters, fitted to their posterior during the warm-up.
//!
//! Most steps are `x' = μ + ρ (x − μ) + √((1 − ρ²) v) L z`, with the variance `v` drawn so that the
//! step is reversible for a multivariate t density. With `ρ = 0` that is an independent draw; as
//! `ρ` nears 1 it becomes a random walk. The rest are plain random-walk steps.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand_distr::{ChiSquared, StandardNormal};

use super::accept::{threshold, Term};
use super::climb::climb;

const DEGREES_OF_FREEDOM: f64 = 6.0;
const WALK_SHARE: f64 = 0.15;
const TARGET_ACCEPTANCE: f64 = 0.25;
/// How many accepted moves weigh as much as the curvature at the mode.
const CURVATURE_WEIGHT: f64 = 100.0;

/// A log density, and a value that goes with it.
pub type Height = (f64, f64);

#[derive(Debug, Clone)]
pub struct Fitted {
    pub mean: Vec<f64>,
    /// The Cholesky factor `L` of the covariance, by columns.
    pub root: Vec<f64>,
    /// The logarithms of `√(1 − ρ²)` and of the step of the random walk.
    pub ln_steps: [f64; 2],
    /// The points visited since the last fit, one after another, and how many were new.
    pub visited: Vec<f64>,
    pub n_accepted: f64,
}

impl Fitted {
    pub fn new(start: Vec<f64>) -> Self {
        let d = start.len();
        Self {
            mean: start,
            root: (DMatrix::identity(d, d) * 0.1).as_slice().to_vec(),
            ln_steps: [0.0, (2.4 / (d.max(1) as f64).sqrt()).ln()],
            visited: Vec::new(),
            n_accepted: 0.0,
        }
    }

    /// One Metropolis–Hastings step from `x`. Says whether it moved.
    pub fn step(
        &mut self,
        (x, height): (&mut [f64], &mut Height),
        target: &mut impl FnMut(&[f64]) -> Height,
        rng: &mut impl Rng,
        adapt: bool,
    ) -> bool {
        let d = x.len();
        let root = DMatrix::from_column_slice(d, d, &self.root);
        let mean = DVector::from_column_slice(&self.mean);
        let centred = DVector::from_column_slice(x) - &mean;
        let white = root.solve_lower_triangular(&centred).unwrap_or(centred);
        let noise = DVector::from_fn(d, |_, _| rng.sample::<f64, _>(StandardNormal));
        let walks = rng.gen_bool(WALK_SHARE);
        let step = self.ln_steps[usize::from(walks)].exp();
        let (new_white, ln_ratio) = if walks {
            (white + noise * step, 0.0)
        } else {
            let spread = |white: &DVector<f64>| DEGREES_OF_FREEDOM + white.norm_squared();
            let freedom = DEGREES_OF_FREEDOM + d as f64;
            let variance = spread(&white) / rng.sample(ChiSquared::new(freedom).expect("positive"));
            let new = &white * (1.0 - step * step).sqrt() + noise * (step * variance.sqrt());
            let ln_ratio = 0.5 * freedom * (spread(&new) / spread(&white)).ln();
            (new, ln_ratio)
        };
        let new = mean + root * new_white;
        let new_height = target(new.as_slice());
        let accepted = new_height.0 - height.0 + Term::Hastings.of(ln_ratio) > threshold(rng);
        if accepted {
            x.copy_from_slice(new.as_slice());
            *height = new_height;
        }
        if adapt {
            let ln_step = &mut self.ln_steps[usize::from(walks)];
            let longest = if walks { 2.0 } else { 0.0 };
            *ln_step += 0.05 * (f64::from(accepted) - TARGET_ACCEPTANCE);
            *ln_step = ln_step.clamp(-4.0, longest);
            self.visited.extend_from_slice(x);
            self.n_accepted += f64::from(accepted);
        }
        accepted
    }

    /// Moves `x` to the mode, and fits the proposal to the curvature there and the points visited.
    pub fn refit(&mut self, x: &mut [f64], target: &mut impl FnMut(&[f64]) -> Height) {
        let d = x.len();
        let (mut mean, mut covariance) = match climb(x, |x| target(x).0) {
            Some(summit) => (summit.point, summit.covariance),
            None => (
                DVector::from_column_slice(x),
                DMatrix::identity(d, d) * 0.01,
            ),
        };
        x.copy_from_slice(mean.as_slice());
        if self.n_accepted > 0.0 {
            let points = DMatrix::from_column_slice(d, self.visited.len() / d, &self.visited);
            let centre = points.column_mean();
            let centred = DMatrix::from_fn(d, points.ncols(), |i, j| points[(i, j)] - centre[i]);
            let weight = self.n_accepted / (self.n_accepted + CURVATURE_WEIGHT);
            let scatter = &centred * centred.transpose() / points.ncols() as f64;
            covariance = covariance * (1.0 - weight) + scatter * weight;
            mean = mean * (1.0 - weight) + centre * weight;
        }
        if let Some(factor) = covariance.cholesky() {
            self.root = factor.l().as_slice().to_vec();
            self.mean = mean.as_slice().to_vec();
        }
        self.visited = Vec::new();
        self.n_accepted = 0.0;
    }
}
