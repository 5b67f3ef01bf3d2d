//! What labels inherit from their neighbours, as values at nodes and reconstructions do. Each unit
//! is regressed on the units that precede it, and on the gene's level.
//!
//! Modules make neighbours agree too, but not with one sign throughout a region of the tree. So a
//! unit has no link unless the whole tree, or a region that holds it, shows that.

use nalgebra::{DMatrix, DVector};
use ndarray::{s, Array1, Array2, ArrayView1};
use rayon::prelude::*;

use crate::local::layout::Layout;
use crate::local::residuals::{or_zero, Residuals, Sums};

/// The units of a region.
const REGION: usize = 24;
/// The share of the links of one kind that must have the same sign, and the fewest such links.
const CONSENSUS: f64 = 0.75;
const FEWEST_LINKS: usize = 3;
/// Their median correlation must be this many standard errors from 0.
const STANDARD_ERRORS: f64 = 2.0;
/// A reconstruction fixes some labels exactly. What the regression leaves of those is only the
/// error of the model, so every innovation is in doubt by this variance.
const DOUBT: f32 = 0.04;

/// For each unit: whether units depend on their parents, or on their siblings, in the whole tree or
/// in a region that holds it. In a module all units agree alike, so what counts is the excess over
/// the units one step further apart.
pub fn are_inherited(residuals: &Array2<f32>, layout: &Layout) -> Vec<bool> {
    let of = |a: usize, b: usize| {
        let sums = products(residuals.row(a), residuals.row(b));
        (sums.correlation(), sums.count() as f64)
    };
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
    let of_unit = |unit: usize| {
        let neighbours = [layout.upwards(unit).nth(1), layout.elder(unit)];
        neighbours.map(|neighbour| excess(unit, neighbour?))
    };
    let units: Vec<usize> = (0..layout.n_units()).collect();
    let all: Vec<[Option<f64>; 2]> = units.par_iter().copied().map(of_unit).collect();
    let is_shown = |units: &[usize]| {
        (0..2).any(|kind| agree(units.iter().filter_map(|&unit| all[unit][kind]).collect()))
    };
    let mut linked = vec![is_shown(&units); units.len()];
    let regions = units.iter().map(|&unit| layout.around(unit, REGION));
    (regions.filter(|region| is_shown(region)).flatten()).for_each(|unit| linked[unit] = true);
    linked
}

/// Whether most of these standard errors lie well on one side of 0.
fn agree(mut errors: Vec<f64>) -> bool {
    errors.sort_by(f64::total_cmp);
    let median = errors.get(errors.len() / 2).copied().unwrap_or(0.0);
    let agreeing = errors.iter().filter(|&error| error * median > 0.0).count();
    errors.len() >= FEWEST_LINKS
        && median.abs() > STANDARD_ERRORS
        && agreeing as f64 >= CONSENSUS * errors.len() as f64
}

/// Over the genes that are observed in both rows.
fn products(a: ArrayView1<f32>, b: ArrayView1<f32>) -> Sums {
    let term = |(&a, &b)| Sums::term([a, 0.0], [b, 0.0], 1.0);
    Sums::total(a.iter().zip(b).map(term))
}

/// The regression of one unit.
pub struct Link {
    before: Vec<usize>,
    slopes: DVector<f64>,
}

impl Link {
    pub fn fit(values: &Array2<f32>, levels: &Array1<f32>, layout: &Layout, unit: usize) -> Self {
        let before = layout.preceding(unit);
        let rows = before.iter().map(|&unit| values.row(unit));
        let rows: Vec<_> = rows.chain([levels.view()]).collect();
        let mean = |a: ArrayView1<f32>, b: ArrayView1<f32>| {
            let Sums([n, .., ab, _]) = products(a, b);
            f64::from(ab / n.max(1.0))
        };
        let n = rows.len();
        let among = DMatrix::from_fn(n, n, |i, j| {
            mean(rows[i], rows[j]) + f64::from(i == j) * 1e-3
        });
        let with = DVector::from_fn(n, |i, _| mean(values.row(unit), rows[i]));
        let slopes = (among.cholesky()).map_or(DVector::zeros(n), |factor| factor.solve(&with));
        Self { before, slopes }
    }

    /// What each gene's earlier `values` lead one to expect. A missing one counts as 0.
    pub fn predict(&self, values: &Array2<f32>, levels: &Array1<f32>) -> Array1<f32> {
        let mut sums = levels * self.slopes[self.before.len()] as f32;
        for (&unit, &slope) in self.before.iter().zip(&self.slopes) {
            sums.scaled_add(slope as f32, &values.row(unit).mapv(or_zero));
        }
        sums
    }
}

/// Takes from the residuals of the `linked` units what they inherit.
pub fn whiten(residuals: &mut Residuals, levels: &Array1<f32>, layout: &Layout, linked: &[bool]) {
    for &unit in layout.preorder().iter().rev().filter(|&&unit| linked[unit]) {
        let link = Link::fit(&residuals.means, levels, layout, unit);
        let inherited = link.predict(&residuals.means, levels);
        (residuals.means.row_mut(unit)).scaled_add(-1.0, &inherited);
        (residuals.doubts.row_mut(unit)).mapv_inplace(|doubt| doubt + DOUBT);
        residuals.standardise(unit);
    }
}

/// How many times each unit's residuals are counted in a correlation, since those of the units
/// nearby echo them: 1 plus their squared correlations. That may be so in one clade alone.
pub fn echoes(residuals: &Array2<f32>, layout: &Layout) -> Vec<f64> {
    let some = residuals.slice(s![.., ..residuals.ncols().min(1000)]);
    let (n, some) = (some.ncols() as f64, some.mapv(or_zero));
    let echo = |unit: usize| {
        let near = layout.surroundings(&[unit]).into_iter().skip(1).take(16);
        let products = near.map(|other| f64::from(some.row(unit).dot(&some.row(other))) / n);
        1.0 + products.map(|r| r * r - 1.0 / n).sum::<f64>().max(0.0)
    };
    (0..layout.n_units()).into_par_iter().map(echo).collect()
}
