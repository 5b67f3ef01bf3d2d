//! The mode of a log density and its curvature there, by argmin's trust-region Newton method on
//! finite differences.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient, Hessian};
use argmin::solver::trustregion::{Steihaug, TrustRegion};
use nalgebra::{DMatrix, DVector};

use crate::eigen::symmetric_eigen;

const H: f64 = 0.01;
/// A flat or convex direction is given this curvature, so that a proposal along it stays finite.
const LEAST_CURVATURE: f64 = 0.3;
const MOST_STEPS: u64 = 8;

/// The normal density that matches the log density around `point`.
pub struct Summit {
    pub point: DVector<f64>,
    pub covariance: DMatrix<f64>,
    curvature: DMatrix<f64>,
}

/// argmin minimises, and ends a search at the first error. `summit` is the last point it accepted.
struct Hill<'a, F> {
    height: RefCell<F>,
    summit: &'a RefCell<Option<Summit>>,
}

impl<F: FnMut(&[f64]) -> f64> CostFunction for Hill<'_, F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, Error> {
        Ok((-self.height.borrow_mut()(x)).min(f64::INFINITY))
    }
}

impl<F: FnMut(&[f64]) -> f64> Gradient for Hill<'_, F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    /// The same evaluations give the curvature.
    fn gradient(&self, x: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let (d, mut height) = (x.len(), self.height.borrow_mut());
        let here = height(x);
        let mut shifted = |shifts: &[(usize, f64)]| {
            let mut y = x.clone();
            shifts.iter().for_each(|&(i, by)| y[i] += by);
            height(&y) - here
        };
        let up = DVector::from_fn(d, |i, _| shifted(&[(i, H)]));
        let down = DVector::from_fn(d, |i, _| shifted(&[(i, -H)]));
        let mut curvature = DMatrix::from_diagonal(&(&up + &down)) / -(H * H);
        for (i, j) in (0..d).flat_map(|i| (0..i).map(move |j| (i, j))) {
            curvature[(i, j)] = (up[i] + up[j] - shifted(&[(i, H), (j, H)])) / (H * H);
            curvature[(j, i)] = curvature[(i, j)];
        }
        if !curvature.iter().all(|entry| entry.is_finite()) {
            return Err(Error::msg("at the edge of the density"));
        }
        let mut eigen = symmetric_eigen(curvature);
        (eigen.eigenvalues).apply(|v| *v = v.abs().max(LEAST_CURVATURE));
        let curvature = eigen.recompose();
        eigen.eigenvalues.apply(|v| *v = v.recip());
        let (covariance, gradient) = (eigen.recompose(), (down - up) / (2.0 * H));
        let squared_distance = gradient.dot(&(&covariance * &gradient));
        self.summit.replace(Some(Summit {
            point: DVector::from_column_slice(x),
            covariance,
            curvature,
        }));
        if squared_distance < 0.25 {
            return Err(Error::msg("within half a standard deviation of the mode"));
        }
        Ok(gradient.as_slice().to_vec())
    }
}

impl<F> Hessian for Hill<'_, F> {
    type Param = Vec<f64>;
    type Hessian = Vec<Vec<f64>>;

    fn hessian(&self, _: &Vec<f64>) -> Result<Vec<Vec<f64>>, Error> {
        let summit = self.summit.borrow();
        let curvature = &summit.as_ref().expect("the gradient comes first").curvature;
        let columns = curvature.as_slice().chunks(curvature.nrows());
        Ok(columns.map(<[f64]>::to_vec).collect())
    }
}

/// `None` if `height` is not finite all around `start`.
pub fn climb(start: &[f64], height: impl FnMut(&[f64]) -> f64) -> Option<Summit> {
    let summit = RefCell::new(None);
    let hill = Hill {
        height: RefCell::new(height),
        summit: &summit,
    };
    let solver = TrustRegion::new(Steihaug::new().with_max_iters(4 * start.len() as u64));
    let search = Executor::new(hill, solver).timer(false);
    let _ = search
        .configure(|state| state.param(start.to_vec()).max_iters(MOST_STEPS))
        .run();
    summit.into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The logarithm of a gamma variable of shape 400 and rate 2, and a normal one that follows it.
    #[test]
    fn it_finds_the_mode_and_the_covariance() {
        let height = |x: &[f64]| 400.0 * x[0] - 2.0 * x[0].exp() - 50.0 * (x[1] - x[0]).powi(2);
        let summit = climb(&[1.0, 0.0], height).unwrap();
        assert!((summit.point[0] - 200f64.ln()).abs() < 0.025);
        let expected = DMatrix::from_row_slice(2, 2, &[0.0025, 0.0025, 0.0025, 0.0125]);
        assert!((summit.covariance - expected).amax() < 2e-4);
        assert!(climb(&[0.0], |_| f64::NAN).is_none());
    }

    #[test]
    fn it_stays_where_the_density_is_finite() {
        let height = |x: &[f64]| if x[0] < 0.5 { 9.0 * x[0] } else { f64::NAN };
        assert!((0.2..0.5).contains(&climb(&[0.0], height).unwrap().point[0]));
    }
}
