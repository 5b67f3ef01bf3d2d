//! The regression of one trait on each gene in turn, by independent contrasts.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

use crate::ccm::background::{tune, Branches, Brownian};

/// What one gene says of one trait.
#[derive(Debug, Clone, Copy, Default)]
pub struct Effect {
    pub estimate: f32,
    pub standard_error: f32,
    pub z: f32,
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
        let noises = (-5..16).map(|power| if power == -5 { 0.0 } else { 2f32.powi(power) });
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

    /// The effect of each column of `genes`, which has a row for each tip.
    pub fn effects(&self, genes: ArrayView2<f32>) -> Vec<Effect> {
        let mut contrasts = self.model.contrasts(genes);
        if !self.basis.is_empty() {
            contrasts -= &self.basis.t().dot(&self.basis.dot(&contrasts));
        }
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
        let share = tune("SEEN", 1.0 / 3.0);
        let effect = |k: usize| {
            let spread = (share * seen[k] + (1.0 - share) * self.variance * squares[k]).sqrt();
            Effect {
                estimate: products[k] / squares[k],
                standard_error: spread / squares[k],
                z: products[k] / spread,
            }
        };
        (0..genes.ncols()).map(effect).collect()
    }
}
