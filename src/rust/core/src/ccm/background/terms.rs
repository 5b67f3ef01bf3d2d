//! The terms of a logit, and their Newton steps.
//!
//! A logit is the product of a gene's row and a branch's row. Each side fits some columns of its own
//! rows, by a logistic regression on the same columns of the other side's.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};

/// How far a term may move in one round.
const LONGEST_STEP: f32 = 1.0;

/// The normal prior of a column's terms.
#[derive(Debug, Clone, Copy)]
pub struct Prior {
    pub column: usize,
    pub centre: f32,
    pub precision: f32,
}

impl Prior {
    pub fn new(column: usize, centre: f32, precision: f32) -> Self {
        Self {
            column,
            centre,
            precision,
        }
    }
}

/// The other side's columns, and their products two by two.
pub struct Design {
    columns: Array2<f32>,
    products: Array2<f32>,
}

/// For each row: the gradient of the expected log-likelihood, and its curvature's lower triangle.
pub struct Slopes {
    pub gradient: Array2<f32>,
    pub curvature: Array2<f32>,
}

impl Design {
    /// Each of `rows` counts `weight` times.
    pub fn new(rows: ArrayView2<f32>, weight: impl Fn(usize) -> f32, priors: &[Prior]) -> Self {
        let term = |row: usize, k: usize| rows[[row, priors[k].column]];
        let pairs = (0..priors.len()).flat_map(|j| (0..=j).map(move |k| (j, k)));
        let pairs: Vec<(usize, usize)> = pairs.collect();
        Self {
            columns: Array2::from_shape_fn((rows.nrows(), priors.len()), |(row, k)| {
                weight(row) * term(row, k)
            }),
            products: Array2::from_shape_fn((rows.nrows(), pairs.len()), |(row, at)| {
                weight(row) * term(row, pairs[at].0) * term(row, pairs[at].1)
            }),
        }
    }

    /// `excess` and `variance` have a row for each row that is fitted.
    pub fn slopes(&self, excess: ArrayView2<f32>, variance: ArrayView2<f32>) -> Slopes {
        Slopes {
            gradient: excess.dot(&self.columns),
            curvature: variance.dot(&self.products),
        }
    }
}

impl Slopes {
    pub fn add(mut self, other: Self) -> Self {
        self.gradient += &other.gradient;
        self.curvature += &other.curvature;
        self
    }

    /// Moves `terms` to the top of the parabola of row `row`, or as far as a step may go.
    pub fn climb(&self, row: usize, mut terms: ArrayViewMut1<f32>, priors: &[Prior]) {
        let (gradient, curvature) = (self.gradient.row(row), self.curvature.row(row));
        let start: Vec<f32> = priors.iter().map(|prior| terms[prior.column]).collect();
        for _ in 0..4 {
            for (j, prior) in priors.iter().enumerate() {
                let moved = |k: usize| terms[priors[k].column] - start[k];
                let bent: f32 = (0..priors.len())
                    .map(|k| entry(curvature, j, k) * moved(k))
                    .sum();
                let now = terms[prior.column];
                let slope = gradient[j] - bent - prior.precision * (now - prior.centre);
                terms[prior.column] = (now + slope / (entry(curvature, j, j) + prior.precision))
                    .clamp(start[j] - LONGEST_STEP, start[j] + LONGEST_STEP);
            }
        }
    }
}

fn entry(triangle: ArrayView1<f32>, j: usize, k: usize) -> f32 {
    triangle[j.max(k) * (j.max(k) + 1) / 2 + j.min(k)]
}
