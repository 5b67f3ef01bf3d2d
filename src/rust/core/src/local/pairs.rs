//! Every pair of genes: the weighted correlation of their residuals on the units that both have,
//! and the clade in which it is strongest.

use ndarray::{azip, Array2, Axis};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::decoys::Decoys;
use super::layout::Layout;
use super::observed::evenly;
use super::problem::Problem;
use super::residuals::{normal_score, Residuals, FEWEST_UNITS};
use super::table::Table;
use crate::error::Result;
use crate::pairs::{add_products, spreads, survey, Keep, Scored, Spread, TILE};
use crate::run::Run;

/// Up to this many pairs are all kept.
const FEW_PAIRS: usize = 1_000_000;
/// The pairs of so many genes, in so many decoy data sets, are counted in steps of z.
const DECOY_GENES: usize = 2000;
const DECOY_SETS: u64 = 10;
const STEPS_PER_Z: f32 = 64.0;
const STEPS: usize = 2560;

pub struct Pair {
    pub genes: [usize; 2],
    pub strength: f64,
    pub p: f64,
    pub q: f64,
    /// The correlation and the number of shared labels: on all units, and in the clade.
    pub overall: (f64, usize),
    pub in_clade: (f64, usize),
    /// The top of the clade, unless the evidence is spread over all units.
    pub clade: Option<usize>,
}

/// The tree as the user rooted it, and the place in it of each searched unit.
pub struct Clades<'a> {
    pub layout: &'a Layout,
    pub places: &'a [usize],
}

/// A row for each gene. With w the unit's weight: √w x, w x², and 1; all 0 for a missing label.
struct Genes {
    values: Array2<f32>,
    squares: Array2<f32>,
    seen: Array2<f32>,
    weights: Vec<f32>,
    /// The number of equally weighted units that a weight of 1 is worth.
    worth: f32,
}

impl Genes {
    fn new(residuals: &Residuals, weights: &[f64]) -> Self {
        let weights: Vec<f32> = weights.iter().map(|&w| w as f32).collect();
        let dim = (residuals.means.ncols(), weights.len());
        let [mut values, mut squares, mut seen] = [(); 3].map(|()| Array2::zeros(dim));
        for (gene, own) in residuals.means.columns().into_iter().enumerate() {
            let observed =
                || (own.iter().zip(&weights).enumerate()).filter(|(_, (x, _))| !x.is_nan());
            let mean = observed().map(|(_, (x, w))| w * x).sum::<f32>()
                / observed().map(|(_, (_, w))| w).sum::<f32>();
            for (unit, (x, w)) in observed() {
                values[[gene, unit]] = w.sqrt() * (x - mean);
                squares[[gene, unit]] = w * ((x - mean).powi(2) + residuals.doubts[[unit, gene]]);
                seen[[gene, unit]] = 1.0;
            }
        }
        let worth = weights.iter().sum::<f32>() / weights.iter().map(|w| w * w).sum::<f32>();
        Self {
            values,
            squares,
            seen,
            weights,
            worth,
        }
    }

    /// The correlations of some genes with some others, as standard normal scores.
    fn z(&self, rows: &[usize], columns: &[usize]) -> Array2<f32> {
        let product = |a: &Array2<f32>, b: &Array2<f32>| {
            let mut sums = Array2::zeros((a.nrows(), b.nrows()));
            add_products(&mut sums, a.view(), b.view());
            sums
        };
        let of =
            |genes| [&self.values, &self.squares, &self.seen].map(|all| all.select(Axis(0), genes));
        let ([x, xx, mut x_seen], [y, yy, mut y_seen]) = (of(rows), of(columns));
        let mut z = product(&x, &y);
        let (mut xx, mut yy, mut weights) = (
            xx,
            yy,
            ndarray::aview1(&self.weights)
                .insert_axis(Axis(0))
                .to_owned(),
        );
        if x_seen.iter().chain(&y_seen).all(|&seen| seen > 0.0) {
            // Without gaps a sum does not depend on the partner, and one column of totals will do.
            for all in [&mut xx, &mut yy, &mut weights] {
                *all = all.sum_axis(Axis(1)).insert_axis(Axis(1));
            }
            [x_seen, y_seen] = [rows, columns].map(|genes| Array2::ones((genes.len(), 1)));
        }
        let (xx, yy) = (product(&xx, &y_seen), product(&x_seen, &yy));
        azip!((z in &mut z, &xx in &xx, &yy in &yy, &weight in &product(&(x_seen * weights), &y_seen)) {
            let r = *z / (xx * yy).sqrt().max(1e-6);
            *z = normal_score(r.into(), (weight * self.worth).into()) as f32;
        });
        z
    }

    /// Where each gene's scores lie: all of them, for the rank, and their bulk, for the test.
    fn spreads(&self, run: &Run) -> Result<Vec<[Spread; 2]>> {
        let all: Vec<usize> = (0..self.values.nrows()).collect();
        let summary = |z: &[f32]| [Spread::of(z, 1.0), Spread::of_bulk(z, 20.0)];
        spreads(
            &all,
            &evenly(all.len(), TILE),
            |a, b| self.z(a, b),
            summary,
            run,
        )
    }

    fn scored(&self, spreads: &[[Spread; 2]], rows: &[usize], columns: &[usize]) -> Array2<Scored> {
        let z = self.z(rows, columns);
        Array2::from_shape_fn(z.dim(), |(i, j)| {
            let (a, b) = (spreads[rows[i]], spreads[columns[j]]);
            Scored {
                z: Spread::by_both([a[1], b[1]], z[[i, j]]),
                score: Spread::mean_of([a[0], b[0]], z[[i, j]]),
            }
        })
    }

    /// The correlation and count of a pair: overall, and in its clade; and that clade. One is named
    /// if its evidence exceeds that of all units by what it takes to choose it.
    fn locate(&self, [a, b]: [usize; 2], clades: &Clades) -> ([(f64, usize); 2], Option<usize>) {
        let (layout, whole) = (clades.layout, clades.layout.n_units());
        let mut sums = vec![[0.0_f32; 6]; whole + 1];
        let [x, y] = [a, b].map(|gene| {
            (
                self.values.row(gene),
                self.squares.row(gene),
                self.seen.row(gene),
            )
        });
        for (unit, (&place, &w)) in clades.places.iter().zip(&self.weights).enumerate() {
            if x.2[unit] * y.2[unit] > 0.0 {
                sums[place] = [x.0[unit] * y.0[unit], x.1[unit], y.1[unit], w, w * w, 1.0];
            }
        }
        for &place in layout.preorder().iter().rev() {
            let (own, above) = (sums[place], layout.upwards(place).nth(1).unwrap_or(whole));
            (sums[above].iter_mut().zip(own)).for_each(|(sum, x)| *sum += x);
        }
        let summary = |place: usize| {
            let [xy, xx, yy, .., n] = sums[place];
            (
                f64::from(xy / (xx * yy).sqrt()).clamp(-1.0, 1.0),
                n as usize,
            )
        };
        let z = |place: usize| {
            let [.., w, ww, _] = sums[place];
            normal_score(
                summary(place).0 * f64::from(sums[whole][0].signum()),
                (w * w / ww).into(),
            )
        };
        let needed = (z(whole).powi(2) + 2.0 * (whole as f64).ln()).sqrt();
        let clade = (0..whole)
            .filter(|&place| sums[place][5] >= FEWEST_UNITS as f32)
            .map(|place| (place, z(place)))
            .filter(|&(_, z)| z > needed)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(place, _)| place);
        ([whole, clade.unwrap_or(whole)].map(summary), clade)
    }
}

fn step_of(z: f32) -> usize {
    ((z.abs() * STEPS_PER_Z) as usize).min(STEPS - 1)
}

/// For each step of |z|, the normal score of the share of decoy pairs that reach it.
fn decoy_scores(problem: &Problem, table: &Table, run: &Run) -> Result<Vec<f32>> {
    let (decoys, mut counts) = (Decoys::of(problem, table, run)?, vec![0.0; STEPS]);
    for index in 0..DECOY_SETS {
        let chosen = evenly(table.n_genes(), DECOY_GENES);
        let labels = decoys.data_set(index).0.select(Axis(1), &chosen);
        let labels = labels.as_standard_layout().into_owned();
        let fit = Table::new(labels, &problem.layout, table.null, run)?.fit;
        let genes = Genes::new(&fit.residuals, problem.searched_weights());
        let all: Vec<usize> = (0..chosen.len()).collect();
        let scored = genes.scored(&genes.spreads(run)?, &all, &all);
        (scored.indexed_iter().filter(|((a, b), _)| a < b))
            .for_each(|(_, pair)| counts[step_of(pair.z)] += 1.0);
    }
    let total = 1.0 + counts.iter().sum::<f64>();
    let scores = counts.iter().scan(total, |beyond, count| {
        let z = -Normal::standard().inverse_cdf(*beyond / total / 2.0);
        *beyond -= count;
        Some(z as f32)
    });
    Ok(scores.collect())
}

/// The pairs that hold a gene of `query`, or all; the number tested; and the name of the null.
pub fn all_pairs(
    problem: &Problem,
    clades: &Clades,
    query: &[usize],
    run: &Run,
) -> Result<(Vec<Pair>, usize, &'static str)> {
    let table = problem.table(run)?;
    let (n, null) = (table.n_genes(), table.null);
    let genes = Genes::new(&table.fit.residuals, problem.searched_weights());
    let limits = match null.has_independent_residuals() {
        true => vec![f32::INFINITY; STEPS],
        false => decoy_scores(problem, &table, run)?,
    };
    drop(table);
    let spreads = genes.spreads(run)?;
    let tile = |rows: &[usize], columns: &[usize]| {
        genes
            .scored(&spreads, rows, columns)
            .mapv_into(|pair| Scored {
                z: pair.z.abs().min(limits[step_of(pair.z)]),
                ..pair
            })
    };
    let mut is_asked = vec![query.is_empty(); n];
    query.iter().for_each(|&gene| is_asked[gene] = true);
    let among = |n: usize| n * n.saturating_sub(1) / 2;
    let tested = among(n) - among(is_asked.iter().filter(|&&is| !is).count());
    let keep = if tested <= FEW_PAIRS {
        Keep::Share(1.0)
    } else {
        Keep::Notable
    };
    let weight = |[a, b]: [usize; 2]| u64::from(a != b && (is_asked[a] || is_asked[b]));
    let found = survey(n, tile, weight, 1.0, keep, run)?;
    let pairs = found.kept.par_iter().map(|pair| {
        run.check()?;
        let ([overall, in_clade], clade) = genes.locate(pair.genes(), clades);
        let (strength, p, q) = (pair.strength.into(), found.p(pair), found.q(pair));
        Ok(Pair {
            genes: pair.genes(),
            strength,
            p,
            q,
            overall,
            in_clade,
            clade,
        })
    });
    Ok((pairs.collect::<Result<_>>()?, tested, null.name()))
}
