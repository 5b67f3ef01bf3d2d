//! The regression of one trait on each gene in turn, by independent contrasts.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

use crate::ccm::background::{Branches, Brownian};

/// The noise of a trait is a power of two of ordinary branches. With less than one, a trait that is
/// the same within each clone would take one miscalled gene in a clone for proof of no effect.
const NOISES: std::ops::Range<i32> = 0..16;
/// The variance of contrasts rises in at most this many steps, since the mean of a few squares is noisy.
const MOST_POOLS: usize = 4;
/// A column of which the covariates leave a smaller share is rounding error.
const NOTHING: f32 = 1e-7;

/// A trait that drifts along the tree and has noise at the tips, less what its covariates explain.
pub struct Regression<'a> {
    model: Brownian<'a>,
    /// The covariates' contrasts, made orthonormal, as rows.
    basis: Array2<f32>,
    residuals: Array1<f32>,
    /// The best prediction of the variance of each residual.
    variances: Array1<f32>,
    /// The degrees of freedom when a gene is fitted too; none if the covariates explain the trait.
    pub freedom: usize,
}

impl<'a> Regression<'a> {
    /// The noise is the one of the highest restricted likelihood.
    pub fn new(tree: &'a Branches, values: ArrayView1<f32>, covariates: ArrayView2<f32>) -> Self {
        let columns = ndarray::concatenate![Axis(1), covariates, values.insert_axis(Axis(1))];
        let model = |noise| Brownian::new(tree, noise, |tip| !values[tip].is_nan());
        let fits = NOISES.map(|power| Self::given(model(2f32.powi(power)), columns.view()));
        let (mut best, _) = fits.min_by(|a, b| a.1.total_cmp(&b.1)).expect("some noise");
        let distances: Vec<f32> = model(0.0).variances().collect();
        best.variances = predicted_variances(&best.residuals.pow2(), &distances);
        best
    }

    /// The regression of the last column on the others, and its deviance.
    fn given(model: Brownian<'a>, columns: ArrayView2<f32>) -> (Self, f64) {
        let contrasts = model.contrasts(columns);
        let mut deviance = model.log_determinant();
        let mut basis = Array2::zeros((0, contrasts.nrows()));
        let beyond = |basis: &Array2<f32>, k: usize| {
            let rest = &contrasts.column(k) - basis.dot(&contrasts.column(k)).dot(basis);
            let squares = rest.dot(&rest);
            (
                rest,
                squares,
                squares > NOTHING * contrasts.column(k).pow2().sum(),
            )
        };
        for k in 0..columns.ncols() - 1 {
            // A covariate can be constant where the trait is known.
            if let (rest, squares, true) = beyond(&basis, k) {
                deviance += f64::from(squares).ln();
                basis
                    .push_row((rest / squares.sqrt()).view())
                    .expect("one length");
            }
        }
        let (residuals, squares, is_left) = beyond(&basis, columns.ncols() - 1);
        let left = contrasts.nrows() - basis.nrows();
        let regression = Self {
            model,
            basis,
            residuals,
            variances: Array1::zeros(0),
            freedom: if is_left { left.saturating_sub(1) } else { 0 },
        };
        (regression, deviance + left as f64 * f64::from(squares).ln())
    }

    /// The effect of each column of `genes`, which has a row for each tip, and its standard error.
    /// Both are NaN if the covariates or the unknown tips leave nothing of the gene.
    pub fn effects(&self, genes: ArrayView2<f32>) -> Vec<[f32; 2]> {
        let mut contrasts = self.model.contrasts(genes);
        let explained = self.basis.dot(&contrasts);
        general_mat_mul(-1.0, &self.basis.t(), &explained, 1.0, &mut contrasts);
        let [mut products, mut squares, mut variances] =
            [(); 3].map(|()| Array1::<f32>::zeros(genes.ncols()));
        for (row, (&residual, &variance)) in contrasts
            .rows()
            .into_iter()
            .zip(self.residuals.iter().zip(&self.variances))
        {
            Zip::from(&mut products)
                .and(&mut squares)
                .and(&mut variances)
                .and(row)
                .for_each(|product, square, sum, &x| {
                    *product += x * residual;
                    *square += x * x;
                    *sum += x * x * variance;
                });
        }
        let freedom = self.freedom as f32;
        let effect = |k: usize| {
            let is_left = squares[k] > NOTHING * explained.column(k).pow2().sum();
            let square = if is_left { squares[k] } else { f32::NAN };
            // The variance of the product includes the gene's own effect, which is taken out.
            let left =
                ((freedom + 1.0) * variances[k] - products[k].powi(2)).max(1e-6 * variances[k]);
            [products[k] / square, (left / freedom).sqrt() / square]
        };
        (0..genes.ncols()).map(effect).collect()
    }
}

/// Each contrast's variance, from the `squares` of those between equally distant clades, and from
/// its own square by the best linear prediction. The weight of that is 0 for a normal trait, and
/// nears the third of Delyon's (2009) bound for a trait of a few jumps.
fn predicted_variances(squares: &Array1<f32>, distances: &[f32]) -> Array1<f32> {
    let moment = |power| squares.powi(power).mean().unwrap_or(0.0);
    let kurtosis = (moment(2) / moment(1).powi(2)).max(3.0);
    let own = (kurtosis - 3.0) / (kurtosis - 1.0) / 3.0;
    own * squares + (1.0 - own) * rising_means(squares, distances)
}

/// The closest values that never fall as `keys` rise, and are equal where those are. Clones differ
/// less than the model's noise says, and must not lower the variance of the other contrasts.
fn rising_means(values: &Array1<f32>, keys: &[f32]) -> Array1<f32> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    let (mut pools, mut left) = (Vec::<(f32, usize)>::new(), keys.len());
    let least = keys.len() / MOST_POOLS;
    for tied in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
        let (mut sum, mut size) = (tied.iter().map(|&k| values[k]).sum::<f32>(), tied.len());
        left -= size;
        while let Some(&(last, n)) = pools.last() {
            let rises = last * (size as f32) < sum * n as f32;
            if rises && n >= least && size + left >= least {
                break;
            }
            (sum, size) = (sum + last, size + n);
            pools.pop();
        }
        pools.push((sum, size));
    }
    let mut means = Array1::zeros(keys.len());
    let pooled = pools
        .into_iter()
        .flat_map(|(sum, size)| std::iter::repeat_n(sum / size as f32, size));
    order
        .into_iter()
        .zip(pooled)
        .for_each(|(k, mean)| means[k] = mean);
    means
}
