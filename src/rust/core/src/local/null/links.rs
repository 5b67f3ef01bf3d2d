//! Dependence between neighbouring units that all genes show, as inherited or reconstructed labels
//! do. Each unit's residual is regressed on those of the units that precede it,
//!
//! ε_e = Σ_f β_ef ε_f + ω_e η_e,
//!
//! and the innovations η are independent. Modules make neighbours agree too, but not with one
//! sign on most of the tree, so the links are kept only where the labels show that.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array2, ArrayView1};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::local::layout::Layout;
use crate::rng::stream;

/// The share of the links of one kind that must have the same sign, and the fewest such links.
const CONSENSUS: f64 = 0.75;
const FEWEST_LINKS: usize = 3;
/// Their median correlation must be this many standard errors from 0.
const STANDARD_ERRORS: f64 = 2.0;
/// A reconstruction fixes some labels exactly. What the regression leaves of those is only the
/// error of the model, so it is drowned in noise of this size.
const LEAST_INNOVATION: f32 = 0.2;

#[derive(Debug, Clone)]
pub struct Link {
    unit: usize,
    /// The preceding units, with their β.
    slopes: Vec<(usize, f32)>,
    innovation: f32,
}

/// Whether units depend on their parents, or on their siblings, over most of the tree. In a module
/// all units agree alike, so what counts is the excess over the units one step further apart.
pub fn are_general(residuals: &Array2<f32>, layout: &Layout) -> bool {
    let of = |a: usize, b: usize| correlation(residuals.row(a), residuals.row(b));
    let beyond = |a: usize, b: usize| {
        let is_far = move |&far: &usize| far != a && layout.neighbours(a).all(|near| near != far);
        (layout.neighbours(b).filter(is_far).take(2)).map(move |far| of(a, far).0)
    };
    // In standard errors.
    let excess = |a: usize, b: usize| {
        let (r, n) = of(a, b);
        let further: Vec<f64> = beyond(a, b).chain(beyond(b, a)).collect();
        let usual = further.iter().sum::<f64>() / further.len().max(1) as f64;
        (n > 0.0).then(|| (r - usual) * n.sqrt())
    };
    let is_general = |neighbour: &(dyn Fn(usize) -> Option<usize> + Sync)| {
        let mut errors: Vec<f64> = (0..layout.n_units())
            .into_par_iter()
            .filter_map(|unit| excess(unit, neighbour(unit)?))
            .collect();
        errors.sort_by(f64::total_cmp);
        let median = errors.get(errors.len() / 2).copied().unwrap_or(0.0);
        let agreeing = errors.iter().filter(|&error| error * median > 0.0).count();
        errors.len() >= FEWEST_LINKS
            && median.abs() > STANDARD_ERRORS
            && agreeing as f64 >= CONSENSUS * errors.len() as f64
    };
    is_general(&|unit| layout.upwards(unit).nth(1)) || is_general(&|unit| layout.elder(unit))
}

/// A link for each unit, in preorder.
pub fn fit(residuals: &Array2<f32>, layout: &Layout) -> Vec<Link> {
    let correlation = |a: usize, b: usize| correlation(residuals.row(a), residuals.row(b));
    let link = |&unit: &usize| {
        let before = layout.preceding(unit);
        let n = before.len();
        let among = DMatrix::from_fn(n, n, |i, j| {
            correlation(before[i], before[j]).0 + f64::from(i == j) * 1e-3
        });
        let with = DVector::from_fn(n, |i, _| correlation(unit, before[i]).0);
        let slopes = (among.cholesky()).map_or(DVector::zeros(n), |factor| factor.solve(&with));
        Link {
            unit,
            innovation: (1.0 - slopes.dot(&with)).max(0.0).sqrt() as f32,
            slopes: (before.into_iter().zip(slopes.iter().map(|&x| x as f32))).collect(),
        }
    };
    layout.preorder().iter().map(link).collect()
}

/// About 0, over the genes that are observed on both units; and their number.
fn correlation(a: ArrayView1<f32>, b: ArrayView1<f32>) -> (f64, f64) {
    let [mut aa, mut ab, mut bb, mut n] = [0.0; 4];
    for (&a, &b) in a.iter().zip(b).filter(|(&a, &b)| !(a + b).is_nan()) {
        let (a, b) = (f64::from(a), f64::from(b));
        [aa, ab, bb, n] = [aa + a * a, ab + a * b, bb + b * b, n + 1.0];
    }
    (ab / (aa * bb).sqrt().max(1e-12), n)
}

/// Turns residuals into innovations.
pub fn whiten(links: &[Link], residuals: &mut Array2<f32>) {
    for link in links.iter().rev() {
        let rng = &mut stream(u64::MAX, link.unit as u64);
        let added = (LEAST_INNOVATION.powi(2) - link.innovation.powi(2)).max(0.0);
        for gene in 0..residuals.ncols() {
            let noise = added.sqrt() * rng.sample::<f32, _>(StandardNormal);
            let mut left = residuals[[link.unit, gene]] + noise;
            let mut variance = link.innovation.powi(2) + added;
            for &(other, slope) in &link.slopes {
                match residuals[[other, gene]] {
                    known if !known.is_nan() => left -= slope * known,
                    _ => variance += slope * slope,
                }
            }
            residuals[[link.unit, gene]] = left / variance.sqrt();
        }
    }
}

/// Turns innovations into residuals.
pub fn colour(links: &[Link], errors: &mut Array2<f32>) {
    for link in links {
        let mut row = &errors.row(link.unit) * link.innovation;
        for &(other, slope) in &link.slopes {
            row.scaled_add(slope, &errors.row(other));
        }
        errors.row_mut(link.unit).assign(&row);
    }
}
