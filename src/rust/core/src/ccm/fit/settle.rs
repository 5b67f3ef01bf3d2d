//! From the end of a descent to a confirmed minimum, with its Hessian.

use nalgebra::{DMatrix, DVectorView};

use super::drive::{drive, Job};
use super::search::Search;
use super::{invert, Fit, Problem};
use crate::ccm::study::Study;
use crate::error::Result;
use crate::optim::{max_norm, Point};
use crate::run::Run;

/// A fit has converged when its Hessian is positive definite and the Newton step is this short.
const CONFIRMED: f64 = 2e-3;
const MAX_ROUNDS: usize = 6;
/// The step of the forward differences of the gradient.
const DIFFERENCE: f64 = 1e-5;
/// How far to step off a saddle.
const STRIDE: f64 = 0.3;

/// Confirms each point as a minimum, descending further from those that are not.
pub fn settle(study: &Study, points: Vec<(Problem, Point)>, run: &Run) -> Result<Vec<Fit>> {
    let mut fits = examine(study, &points, run)?;
    let mut open: Vec<(usize, (Problem, Point))> = points.into_iter().enumerate().collect();
    for _ in 1..MAX_ROUNDS {
        open.retain(|&(k, _)| !fits[k].converged && fits[k].hessian.sum().is_finite());
        let (owners, mut searches): (Vec<usize>, Vec<Search>) = (open.into_iter())
            .map(|(k, (problem, point))| (k, way_down(problem, &fits[k], point)))
            .unzip();
        drive(study, &mut searches, run)?;
        let reached: Vec<_> = searches
            .into_iter()
            .map(|s| (s.problem, s.reached()))
            .collect();
        for (&k, fit) in owners.iter().zip(examine(study, &reached, run)?) {
            fits[k] = fit;
        }
        open = owners.into_iter().zip(reached).collect();
    }
    Ok(fits)
}

/// Measures the Hessian at each point.
fn examine(study: &Study, points: &[(Problem, Point)], run: &Run) -> Result<Vec<Fit>> {
    let zeros = |(_, point): &(_, Point)| DMatrix::zeros(point.x.len(), point.x.len());
    let mut hessians: Vec<DMatrix<f64>> = points.iter().map(zeros).collect();
    let mut columns = Vec::new();
    for ((problem, point), hessian) in points.iter().zip(&mut hessians) {
        let genes = problem.genes;
        let all = hessian
            .as_mut_slice()
            .chunks_exact_mut(point.x.len())
            .enumerate();
        let free = all.filter(|(k, _)| !problem.fixed.contains(k));
        columns.extend(free.map(|(k, out)| Column {
            genes,
            point,
            k,
            out,
        }));
    }
    drive(study, &mut columns, run)?;
    let judged = points.iter().zip(hessians);
    Ok(judged
        .map(|((problem, point), hessian)| judge(*problem, point, hessian))
        .collect())
}

/// Takes the Newton step, if it is short enough to confirm a minimum.
fn judge(problem: Problem, point: &Point, mut hessian: DMatrix<f64>) -> Fit {
    for i in 0..point.x.len() {
        for j in 0..i {
            let mean = (hessian[(i, j)] + hessian[(j, i)]) / 2.0;
            (hessian[(i, j)], hessian[(j, i)]) = (mean, mean);
        }
    }
    problem.isolate_fixed(&mut hessian);
    let mut fit = Fit {
        theta: point.x.clone(),
        value: point.value,
        covariance: invert(hessian.clone()),
        hessian,
        converged: false,
    };
    if let Some(covariance) = &fit.covariance {
        let step = covariance * gradient(point);
        fit.converged = point.value.is_finite() && step.iter().all(|x| x.abs() < CONFIRMED);
        if fit.converged {
            fit.theta
                .iter_mut()
                .zip(&step)
                .for_each(|(x, step)| *x -= step);
            fit.value -= step.dot(&gradient(point)) / 2.0;
        }
    }
    fit
}

fn gradient(point: &Point) -> DVectorView<'_, f64> {
    DVectorView::from_slice(&point.gradient, point.gradient.len())
}

/// The descent that goes on from a point that is not yet a minimum.
fn way_down<'a>(problem: Problem<'a>, fit: &Fit, point: Point) -> Search<'a, 'static> {
    if let Some(covariance) = &fit.covariance {
        return Search::new(problem, point.x, covariance.clone());
    }
    // A saddle, as between the mirror minima of identical genes. Rounding must not choose the way
    // off it: where it is level, take the way that raises the first parameter that moves.
    let mut eigen = fit.hessian.clone().symmetric_eigen();
    let down = eigen
        .eigenvectors
        .column(eigen.eigenvalues.imin())
        .into_owned();
    let slope = down.dot(&gradient(&point));
    let reach = max_norm(down.iter().copied());
    let leading = down
        .iter()
        .copied()
        .find(|x| x.abs() > reach / 10.0)
        .unwrap_or(1.0);
    let stride = STRIDE.copysign(if slope.abs() > 1e-4 { -slope } else { leading });
    let start = point.x.iter().zip(&down).map(|(x, down)| x + stride * down);
    eigen
        .eigenvalues
        .apply(|value| *value = 1.0 / value.abs().max(0.1));
    let mut inverse = eigen.recompose();
    problem.isolate_fixed(&mut inverse);
    Search::new(problem, start.collect(), inverse)
}

/// Column `k` of a Hessian.
struct Column<'a> {
    genes: &'a [usize],
    point: &'a Point,
    k: usize,
    out: &'a mut [f64],
}

impl Job for Column<'_> {
    fn genes(&self) -> &[usize] {
        self.genes
    }

    fn point(&self, theta: &mut [f64]) {
        theta.copy_from_slice(&self.point.x);
        theta[self.k] += DIFFERENCE;
    }

    fn report(&mut self, value: f64, gradient: &mut [f64]) -> bool {
        let step = if value.is_finite() {
            DIFFERENCE
        } else {
            f64::NAN
        };
        for (k, out) in self.out.iter_mut().enumerate() {
            *out = (gradient[k] - self.point.gradient[k]) / step;
        }
        false
    }
}
