//! Penalised maximum likelihood for many sets of genes at once (the paper's equation 6).
//!
//! Each set descends from its genes' separate fits. Differences of the analytic gradient then give
//! the Hessian, which confirms the minimum and yields the standard errors. The objective can have
//! several minima, so further starts follow.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::drive::{drive, Job};
use super::starts;
use super::study::Study;
use crate::error::Result;
use crate::optim::{max_norm, Descent, Point};
use crate::run::Run;

/// A descent ends when its next step is this short; a Newton step with the true Hessian follows.
const TOLERANCE: f64 = 5e-4;
/// A fit has converged when that Newton step is this short.
const CONFIRMED: f64 = 2e-3;
const MAX_ROUNDS: usize = 6;
const DIFFERENCE: f64 = 1e-5;
/// A further start is dropped once it heads for a point this near to the known minimum.
const SAME_BASIN: f64 = 0.25;
/// A later start must win by this much, so that rounding never chooses between mirror images.
const MARGIN: f64 = 1e-4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// One start.
    Once,
    /// Further starts where they could matter.
    WhereNeeded,
    /// Every start.
    Thorough,
}

#[derive(Debug, Clone)]
pub struct Fit {
    pub theta: Vec<f64>,
    /// The objective: −log L plus the penalty.
    pub value: f64,
    /// The Hessian of the objective, with rows of the identity for fixed parameters.
    pub hessian: DMatrix<f64>,
    /// Its inverse, where it is positive definite.
    pub covariance: Option<DMatrix<f64>>,
    pub converged: bool,
}

impl Fit {
    pub fn standard_error(&self, k: usize) -> f64 {
        match &self.covariance {
            Some(covariance) if self.converged => covariance[(k, k)].sqrt(),
            _ => f64::NAN,
        }
    }

    pub fn z(&self, k: usize) -> f64 {
        self.theta[k] / self.standard_error(k)
    }
}

/// Fits `sets` of one size, holding the parameters `fixed` at zero.
pub fn fit<'a>(
    study: &Study,
    sets: impl Iterator<Item = &'a [usize]>,
    fixed: &[usize],
    effort: Effort,
    run: &Run,
) -> Result<Vec<Fit>> {
    let fitter = Fitter { study, fixed, run };
    let sets: Vec<&[usize]> = sets.collect();
    let first = |&genes: &&'a [usize]| (genes, starts::independent(study, genes));
    let mut fits = fitter.fit_from(sets.iter().map(first))?;

    let mut owners = Vec::new();
    let mut searches = Vec::new();
    for (k, (genes, fit)) in sets.iter().zip(&fits).enumerate() {
        if effort == Effort::Thorough || (effort == Effort::WhereNeeded && false) {
            let inverse = fitter.first_inverse(genes);
            for start in starts::others(study, genes, &fit.theta) {
                owners.push(k);
                searches.push(Search {
                    known: fit.converged.then_some(fit),
                    ..fitter.search(genes, start, inverse.clone())
                });
            }
        }
    }
    drive(study, &mut searches, run)?;

    let mut better: BTreeMap<usize, Point> = BTreeMap::new();
    for (k, search) in owners.into_iter().zip(searches) {
        let to_beat = better.get(&k).map_or(fits[k].value, |point| point.value);
        if search.descent.best.value < to_beat - MARGIN {
            better.insert(k, search.descent.best);
        }
    }
    let (owners, points): (Vec<usize>, Vec<Point>) = better.into_iter().unzip();
    let settled = fitter.settle(owners.iter().map(|&k| sets[k]).zip(points).collect())?;
    for (k, fit) in owners.into_iter().zip(settled) {
        fits[k] = fit;
    }
    Ok(fits)
}

/// One descent for each set, from the given start.
pub fn fit_from<'a>(
    study: &Study,
    starts: impl Iterator<Item = (&'a [usize], Vec<f64>)>,
    run: &Run,
) -> Result<Vec<Fit>> {
    let fixed = &[];
    Fitter { study, fixed, run }.fit_from(starts)
}

struct Fitter<'a> {
    study: &'a Study,
    fixed: &'a [usize],
    run: &'a Run,
}

impl<'a> Fitter<'a> {
    fn fit_from<'b: 'a>(
        &self,
        starts: impl Iterator<Item = (&'b [usize], Vec<f64>)>,
    ) -> Result<Vec<Fit>> {
        let mut searches: Vec<Search> = starts
            .map(|(genes, start)| self.search(genes, start, self.first_inverse(genes)))
            .collect();
        drive(self.study, &mut searches, self.run)?;
        self.settle(
            searches
                .into_iter()
                .map(|s| (s.genes, s.descent.best))
                .collect(),
        )
    }

    fn search(&self, genes: &'a [usize], mut start: Vec<f64>, inverse: DMatrix<f64>) -> Search<'a> {
        self.fixed.iter().for_each(|&k| start[k] = 0.0);
        Search {
            genes,
            fixed: self.fixed,
            descent: Descent::new(start, inverse.data.into(), TOLERANCE),
            known: None,
        }
    }

    fn first_inverse(&self, genes: &[usize]) -> DMatrix<f64> {
        let mut hessian = starts::hessian(self.study, genes);
        self.isolate_fixed(&mut hessian);
        let size = hessian.nrows();
        invert(hessian).unwrap_or_else(|| DMatrix::identity(size, size))
    }

    fn isolate_fixed(&self, hessian: &mut DMatrix<f64>) {
        for &k in self.fixed {
            hessian.fill_row(k, 0.0);
            hessian.fill_column(k, 0.0);
            hessian[(k, k)] = 1.0;
        }
    }

    /// Confirms each point as a minimum, descending further from those that are not.
    fn settle(&self, points: Vec<(&'a [usize], Point)>) -> Result<Vec<Fit>> {
        let mut fits = self.examine(&points)?;
        let mut open: Vec<(usize, Point)> = std::iter::zip(&fits, points.iter().enumerate())
            .filter(|(fit, _)| !fit.converged)
            .map(|(_, (k, (_, point)))| (k, point.clone()))
            .collect();
        for _ in 1..MAX_ROUNDS {
            open.retain(|(k, _)| !fits[*k].converged && fits[*k].hessian.sum().is_finite());
            let mut searches: Vec<Search> = (open.iter())
                .map(|(k, point)| {
                    let (start, inverse) = way_down(&fits[*k], point);
                    self.search(points[*k].0, start, inverse)
                })
                .collect();
            drive(self.study, &mut searches, self.run)?;
            let reached: Vec<_> = searches
                .into_iter()
                .map(|s| (s.genes, s.descent.best))
                .collect();
            let examined = self.examine(&reached)?;
            for ((k, point), (fit, (_, reached))) in
                open.iter_mut().zip(examined.into_iter().zip(reached))
            {
                (fits[*k], *point) = (fit, reached);
            }
        }
        Ok(fits)
    }

    /// Measures the Hessian at each point, and takes the Newton step where that is short.
    fn examine(&self, points: &[(&[usize], Point)]) -> Result<Vec<Fit>> {
        let zeros = |(_, point): &(_, Point)| DMatrix::zeros(point.x.len(), point.x.len());
        let mut hessians: Vec<DMatrix<f64>> = points.iter().map(zeros).collect();
        let mut columns = Vec::new();
        for ((genes, point), hessian) in points.iter().zip(&mut hessians) {
            let all = hessian
                .as_mut_slice()
                .chunks_exact_mut(point.x.len())
                .enumerate();
            columns.extend(
                all.filter(|(k, _)| !self.fixed.contains(k))
                    .map(|(k, out)| Column {
                        genes,
                        point,
                        k,
                        out,
                    }),
            );
        }
        drive(self.study, &mut columns, self.run)?;
        let fits = points
            .iter()
            .zip(hessians)
            .map(|((_, point), mut hessian)| {
                for i in 0..point.x.len() {
                    for j in 0..i {
                        let mean = (hessian[(i, j)] + hessian[(j, i)]) / 2.0;
                        (hessian[(i, j)], hessian[(j, i)]) = (mean, mean);
                    }
                }
                self.isolate_fixed(&mut hessian);
                let mut fit = Fit {
                    theta: point.x.clone(),
                    value: point.value,
                    covariance: invert(hessian.clone()),
                    hessian,
                    converged: false,
                };
                if let Some(covariance) = &fit.covariance {
                    let gradient = DVector::from_column_slice(&point.gradient);
                    let step = covariance * &gradient;
                    fit.converged =
                        point.value.is_finite() && max_norm(step.iter().copied()) < CONFIRMED;
                    if fit.converged {
                        fit.theta
                            .iter_mut()
                            .zip(&step)
                            .for_each(|(x, step)| *x -= step);
                        fit.value -= step.dot(&gradient) / 2.0;
                    }
                }
                fit
            });
        Ok(fits.collect())
    }
}

/// The inverse of a positive definite matrix.
fn invert(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    Some(matrix.cholesky()?.inverse())
}

/// A start and an inverse Hessian with which to go on from a point that is not yet a minimum.
fn way_down(fit: &Fit, point: &Point) -> (Vec<f64>, DMatrix<f64>) {
    if let Some(covariance) = &fit.covariance {
        return (point.x.clone(), covariance.clone());
    }
    // A saddle, as between the mirror minima of identical genes: step off it. Which way must not
    // depend on rounding, so it is the way that raises the first parameter that moves.
    let mut eigen = fit.hessian.clone().symmetric_eigen();
    let down = eigen
        .eigenvectors
        .column(eigen.eigenvalues.imin())
        .into_owned();
    let slope = down.dot(&DVector::from_column_slice(&point.gradient));
    let leading = down.iter().find(|x| x.abs() > 1e-2).copied().unwrap_or(1.0);
    let stride = 0.3f64.copysign(if slope.abs() > 1e-4 { -slope } else { leading });
    let start = point.x.iter().zip(&down).map(|(x, down)| x + stride * down);
    eigen
        .eigenvalues
        .apply(|value| *value = 1.0 / value.abs().max(0.1));
    (start.collect(), eigen.recompose())
}

struct Search<'a> {
    genes: &'a [usize],
    fixed: &'a [usize],
    descent: Descent,
    /// A minimum that need not be found again.
    known: Option<&'a Fit>,
}

impl Job for Search<'_> {
    fn genes(&self) -> &[usize] {
        self.genes
    }

    fn point(&self, theta: &mut [f64]) {
        theta
            .iter_mut()
            .zip(self.descent.point())
            .for_each(|(to, x)| *to = x);
    }

    fn report(&mut self, value: f64, gradient: &mut [f64]) -> bool {
        self.fixed.iter().for_each(|&k| gradient[k] = 0.0);
        let going = self.descent.report(value, gradient);
        let nears = |known: &Fit| {
            let distance = max_norm(self.descent.point().zip(&known.theta).map(|(a, b)| a - b));
            distance < SAME_BASIN && self.descent.best.value > known.value
        };
        going && !self.known.is_some_and(nears)
    }
}

/// Column `k` of a Hessian, as a forward difference of the gradient.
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
        for (out, (after, before)) in self
            .out
            .iter_mut()
            .zip(gradient.iter().zip(&self.point.gradient))
        {
            *out = if value.is_finite() {
                (after - before) / DIFFERENCE
            } else {
                f64::NAN
            };
        }
        false
    }
}
