//! The regression of one trait on each gene in turn, by independent contrasts.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

use crate::ccm::background::{Branches, Brownian};

/// The noise of a two-state trait is at least this power of two. Else a trait that is the same within
/// each clone would take one miscalled gene in a clone for proof that the gene has no effect.
const LEAST_NOISE_OF_STATES: i32 = 0;

/// What one gene says of one trait. Both are NaN if the covariates or the unknown tips leave
/// nothing of the gene.
#[derive(Debug, Clone, Copy, Default)]
pub struct Effect {
    pub estimate: f32,
    pub standard_error: f32,
}

/// A trait that drifts along the tree and has noise at the tips, less what its covariates explain.
pub struct Regression<'a> {
    model: Brownian<'a>,
    /// The covariates' contrasts, made orthonormal, as rows.
    basis: Array2<f32>,
    residuals: Array1<f32>,
    variance: f32,
}

impl<'a> Regression<'a> {
    /// Tips where the trait or a covariate is NaN are left out. The noise is the one of the highest
    /// restricted likelihood, from none to so much that the tree no longer matters.
    pub fn new(tree: &'a Branches, values: ArrayView1<f32>, covariates: ArrayView2<f32>) -> Self {
        let columns = ndarray::concatenate![Axis(1), covariates, values.insert_axis(Axis(1))];
        let is_known = |tip| !columns.row(tip).sum().is_nan();
        let known = || values.iter().filter(|value| !value.is_nan());
        let (low, high) = known().fold((f32::MAX, f32::MIN), |(low, high), &x| {
            (x.min(low), x.max(high))
        });
        let has_two_states = known().all(|&value| value == low || value == high);
        let least = if has_two_states {
            LEAST_NOISE_OF_STATES
        } else {
            -20
        };
        let noises = (least..16).map(|power| 2f32.powi(power));
        let fits =
            noises.map(|noise| Self::given(Brownian::new(tree, noise, is_known), columns.view()));
        let best = fits.min_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("some noise").0
    }

    /// The regression of the last column on the others, and its deviance.
    fn given(model: Brownian<'a>, columns: ArrayView2<f32>) -> (Self, f64) {
        let contrasts = model.contrasts(columns);
        let mut deviance = model.log_determinant();
        let mut basis = Array2::zeros((0, contrasts.nrows()));
        let beyond = |basis: &Array2<f32>, k: usize| {
            &contrasts.column(k) - basis.dot(&contrasts.column(k)).dot(basis)
        };
        for k in 0..columns.ncols() - 1 {
            let rest = beyond(&basis, k);
            let squares = rest.dot(&rest);
            // A covariate can be constant where the trait is known.
            if squares > 1e-8 * contrasts.column(k).pow2().sum() {
                deviance += f64::from(squares).ln();
                basis
                    .push_row((rest / squares.sqrt()).view())
                    .expect("one length");
            }
        }
        let residuals = beyond(&basis, columns.ncols() - 1);
        let freedom = (contrasts.nrows() - basis.nrows()).max(1);
        let variance = residuals.dot(&residuals) / freedom as f32;
        deviance += freedom as f64 * f64::from(variance).ln();
        (
            Self {
                model,
                basis,
                residuals,
                variance,
            },
            deviance,
        )
    }

    /// The degrees of freedom that are left when a gene is fitted too.
    pub fn freedom(&self) -> usize {
        self.residuals.len().saturating_sub(self.basis.nrows() + 1)
    }

    /// How far a contrast's own square predicts its variance, by the best linear prediction. It is 0
    /// for a normal trait, and nears the third of Delyon's (2009) bound for a trait of a few jumps.
    fn trust_in_squares(&self) -> f32 {
        let moment = |power| self.residuals.powi(power).mean().unwrap_or(0.0);
        let kurtosis = (moment(4) / moment(2).powi(2)).max(3.0);
        (kurtosis - 3.0) / (kurtosis - 1.0) / 3.0
    }

    /// The effect of each column of `genes`, which has a row for each tip.
    pub fn effects(&self, genes: ArrayView2<f32>) -> Vec<Effect> {
        let mut contrasts = self.model.contrasts(genes);
        let explained = self.basis.dot(&contrasts);
        general_mat_mul(-1.0, &self.basis.t(), &explained, 1.0, &mut contrasts);
        let [mut products, mut squares, mut seen] =
            [(); 3].map(|()| Array1::<f32>::zeros(genes.ncols()));
        for (row, &residual) in contrasts.rows().into_iter().zip(&self.residuals) {
            Zip::from(&mut products)
                .and(&mut squares)
                .and(&mut seen)
                .and(row)
                .for_each(|product, square, seen, &x| {
                    *product += x * residual;
                    *square += x * x;
                    *seen += (x * residual).powi(2);
                });
        }
        let (trust, freedom) = (self.trust_in_squares(), self.freedom() as f32);
        let effect = |k: usize| {
            let is_left = squares[k] > 1e-6 * explained.column(k).pow2().sum();
            let square = if is_left { squares[k] } else { f32::NAN };
            // The variance of the product if the gene has no effect, and then less that effect.
            let variance = trust * seen[k] + (1.0 - trust) * self.variance * square;
            let left = ((freedom + 1.0) * variance - products[k].powi(2)).max(1e-6 * variance);
            Effect {
                estimate: products[k] / square,
                standard_error: (left / freedom).sqrt() / square,
            }
        };
        (0..genes.ncols()).map(effect).collect()
    }
}
