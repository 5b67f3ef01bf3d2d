//! Where the climbs start: small sets of units on which more genes agree than the null expects.

use ndarray::{Array2, Axis};
use rand::seq::index::sample;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::error::Result;
use crate::local::evidence::excess;
use crate::local::measure::is_most;
use crate::local::module::sort_best_first;
use crate::local::search::Context;
use crate::local::table::MISSING;
use crate::local::{Measure, Module};
use crate::rng::{stream, Stream};
use crate::run::Run;

const GRID: usize = 16;
const LEVEL_STRATA: usize = 12;
const CELLS_PER_TRIPLE: usize = 3;
const LEAST_EXCESS: f64 = 5.0;

/// The best `per_unit` seeds for each unit of the tree, and a few more for small trees.
fn best(cx: Context, mut seeds: Vec<Module>, per_unit: usize) -> Vec<Module> {
    sort_best_first(&mut seeds);
    seeds.truncate(per_unit * (cx.layout.n_units() + 16));
    seeds
}

fn round_stream(cx: Context, round: u64, task: usize) -> Stream {
    stream(cx.problem.seed.wrapping_add(round), task as u64)
}

/// One unit as an axis of the grid. A window is `width` cells from a starting cell.
struct GridAxis {
    cells: Vec<u8>,
    width: usize,
    /// The chance of each window: for any gene, and in each stratum of rates.
    plain: [f32; GRID],
    by_stratum: [Vec<f32>; GRID],
}

impl GridAxis {
    fn new(cx: Context, unit: usize, strata: &[Vec<usize>]) -> Self {
        let row = &cx.table.rows[unit];
        let n_bins = row.bins.len();
        let cell = |bin: usize| bin * GRID / n_bins.max(GRID);
        let width = if n_bins > GRID { 2 } else { 1 };
        let window = |start: usize, shares: &[f64]| {
            let bins = (0..n_bins).filter(|&bin| (start..start + width).contains(&cell(bin)));
            bins.map(|bin| shares[bin]).sum::<f64>() as f32
        };
        let plain: Vec<f64> = row
            .bins
            .iter()
            .map(|bin| bin.count as f64 / row.observed as f64)
            .collect();
        let chances: Vec<Vec<f64>> = strata
            .iter()
            .map(|genes| cx.table.chances(unit, cx.table.rates.cohort(genes)))
            .collect();
        Self {
            cells: (row.codes.iter())
                .map(|&code| {
                    if code == MISSING {
                        MISSING
                    } else {
                        cell(code as usize) as u8
                    }
                })
                .collect(),
            width,
            plain: std::array::from_fn(|start| window(start, &plain)),
            by_stratum: std::array::from_fn(|start| {
                chances.iter().map(|c| window(start, c)).collect()
            }),
        }
    }

    fn holds(&self, start: usize, gene: usize) -> bool {
        (start..start + self.width).contains(&(self.cells[gene] as usize))
    }
}

/// Genes in groups of about equal size, by level and then by spread.
fn strata(cx: Context) -> Vec<Vec<usize>> {
    let rates = &cx.table.rates;
    let mut genes: Vec<usize> = (0..cx.table.n_genes()).collect();
    genes.sort_by(|&a, &b| rates.level[a].total_cmp(&rates.level[b]));
    let size = genes.len().div_ceil(2 * LEVEL_STRATA);
    for level in genes.chunks_mut(2 * size) {
        level.sort_by(|&a, &b| rates.spread[a].total_cmp(&rates.spread[b]));
    }
    genes.chunks(size).map(<[usize]>::to_vec).collect()
}

/// The most crowded windows of a grid over each connected triple of units.
pub fn dense_cells(cx: Context, round: u64, run: &Run) -> Result<Vec<Module>> {
    let strata = strata(cx);
    let axes: Vec<GridAxis> = (0..cx.layout.n_units())
        .into_par_iter()
        .map(|unit| GridAxis::new(cx, unit, &strata))
        .collect();
    let seeds: Vec<Vec<Module>> = (cx
        .layout
        .triples(&mut round_stream(cx, round, 0))
        .par_iter())
    .filter(|units| units.len() == 3)
    .map(|units| {
        run.check()
            .map(|()| crowded(units, [0, 1, 2].map(|i| &axes[units[i]])))
    })
    .collect::<Result<_>>()?;
    Ok(best(cx, seeds.concat(), 2))
}

fn crowded(units: &[usize], axes: [&GridAxis; 3]) -> Vec<Module> {
    // A margin on each axis lets a window run over the end.
    const STRIDES: [usize; 3] = [(GRID + 1) * (GRID + 1), GRID + 1, 1];
    let mut counts = vec![0.0_f32; (GRID + 1) * STRIDES[0]];
    let [a, b, c] = axes;
    for ((&x, &y), &z) in a.cells.iter().zip(&b.cells).zip(&c.cells) {
        if x.max(y).max(z) != MISSING {
            counts[x as usize * STRIDES[0] + y as usize * STRIDES[1] + z as usize] += 1.0;
        }
    }
    let total: f32 = counts.iter().sum();
    for (_, stride) in axes.iter().zip(STRIDES).filter(|(axis, _)| axis.width == 2) {
        counts = counts
            .iter()
            .zip(&counts[stride..])
            .map(|(here, next)| here + next)
            .collect();
    }
    let mut windows = Vec::new();
    for i in 0..GRID.pow(3) {
        let [x, y, z] = [i / (GRID * GRID), i / GRID % GRID, i % GRID];
        let count = counts[x * STRIDES[0] + y * STRIDES[1] + z];
        let plain = total * a.plain[x] * b.plain[y] * c.plain[z];
        if count < 3.0 || count <= plain || (count - plain).powi(2) < 4.0 * plain {
            continue;
        }
        let strata = a.by_stratum[x]
            .iter()
            .zip(&b.by_stratum[y])
            .zip(&c.by_stratum[z]);
        let chance =
            strata.map(|((p, q), r)| p * q * r).sum::<f32>() / a.by_stratum[x].len() as f32;
        let evidence = excess(count.into(), (total * chance).into(), total.into());
        if evidence > LEAST_EXCESS {
            windows.push((evidence, [x, y, z]));
        }
    }
    let mut seeds = Vec::new();
    while seeds.len() < CELLS_PER_TRIPLE {
        let Some(&(evidence, starts)) = windows.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        windows.retain(|(_, other)| {
            (0..3).any(|i| other[i].abs_diff(starts[i]) >= 2 * axes[i].width - 1)
        });
        let genes =
            (0..a.cells.len()).filter(|&gene| (0..3).all(|i| axes[i].holds(starts[i], gene)));
        seeds.push(Module::new(genes.collect(), units.to_vec(), 0.0).scored(evidence));
    }
    seeds
}

/// The genes that are in one state on a whole pair or triple of units.
pub fn shared_states(cx: Context, round: u64) -> Vec<Module> {
    let mut sets = cx.layout.triples(&mut round_stream(cx, round, 0));
    if cx.settings.min_units <= 2 {
        for unit in 0..cx.layout.n_units() {
            let later = cx.layout.neighbours(unit).filter(|&other| other > unit);
            sets.extend(later.take(4).map(|other| vec![unit, other]));
        }
    }
    let seed = |units: &Vec<usize>, state: f64| {
        let mut genes: Vec<usize> = (0..cx.table.n_genes()).collect();
        let mut expected = genes.len() as f64;
        for &unit in units {
            let row = &cx.table.rows[unit];
            let bin = row.bin_of(state)?;
            expected *= row.bins[bin].count as f64 / row.codes.len() as f64;
            genes.retain(|&gene| row.codes[gene] as usize == bin);
        }
        let evidence = excess(genes.len() as f64, expected, cx.table.n_genes() as f64);
        (evidence > 1.0).then(|| Module::new(genes, units.clone(), state).scored(evidence))
    };
    (cx.settings.variants.iter())
        .flat_map(|&state| {
            best(
                cx,
                sets.par_iter()
                    .filter_map(|units| seed(units, state))
                    .collect(),
                3,
            )
        })
        .collect()
}

/// Random windows of units, as (size, windows for every 16 units of the tree, anchors in each).
const WINDOWS: [(usize, usize, usize); 4] =
    [(5, 64, 64), (10, 16, 128), (24, 4, 256), (64, 2, 256)];
/// The tail probabilities at which an anchor's neighbours are counted.
const TAILS: [f64; 4] = [1e-2, 2e-3, 2e-4, 1e-5];

/// In random windows of units, the gene that most others correlate with, and those others.
pub fn neighbourhoods(cx: Context, round: u64, run: &Run) -> Result<Vec<Module>> {
    let n_units = cx.layout.n_units();
    // The grid finds the small distance modules.
    let skipped = usize::from(cx.settings.measure == Measure::Distance);
    let mut seeds = Vec::new();
    for (kind, &(size, density, anchors)) in WINDOWS.iter().enumerate().skip(skipped) {
        if n_units < 4.max(size / 2) {
            break;
        }
        let n_windows = (n_units * density).div_ceil(16);
        let found: Vec<Option<Module>> = (0..n_windows)
            .into_par_iter()
            .map(|window| {
                run.check()?;
                let rng = &mut round_stream(cx, round, 1 + window * WINDOWS.len() + kind);
                let units = cx.layout.grow(window * n_units / n_windows, size, rng);
                Ok(best_anchor(cx, units, anchors, rng))
            })
            .collect::<Result<_>>()?;
        seeds.extend(best(cx, found.into_iter().flatten().collect(), 1));
    }
    Ok(seeds)
}

fn best_anchor(
    cx: Context,
    units: Vec<usize>,
    n_anchors: usize,
    rng: &mut Stream,
) -> Option<Module> {
    let (n_genes, degrees) = (cx.table.n_genes(), units.len() as f64 - 2.0);
    let student = StudentsT::new(0.0, 1.0, degrees).ok()?;
    let cuts = TAILS.map(|tail| {
        let t = student.inverse_cdf(1.0 - tail);
        (t / (degrees + t * t).sqrt()) as f32
    });
    let directions = directions(cx, &units);
    let anchors = sample(rng, n_genes, n_anchors.min(n_genes)).into_vec();
    let mut best = (3.0, Vec::new());
    for anchors in anchors.chunks(16) {
        let correlations = directions.select(Axis(1), anchors).t().dot(&directions);
        for row in correlations.as_standard_layout().outer_iter() {
            let row = row.to_slice().expect("standard layout");
            for (cut, tail) in cuts.into_iter().zip(TAILS) {
                // The anchor is among its own neighbours.
                let count = row
                    .iter()
                    .map(|&r| u32::from(r > cut))
                    .sum::<u32>()
                    .saturating_sub(1);
                let expected = n_genes as f64 * tail;
                if count < 2 || f64::from(count) < expected {
                    break;
                }
                let evidence = excess(count.into(), expected, n_genes as f64);
                if evidence > best.0 {
                    best = (
                        evidence,
                        (0..n_genes).filter(|&gene| row[gene] > cut).collect(),
                    );
                }
            }
        }
    }
    (!best.1.is_empty()).then(|| Module::new(best.1, units, 0.0).scored(best.0))
}

/// Each gene's residuals on `units`, centred and of length 1; 0 where they are missing.
fn directions(cx: Context, units: &[usize]) -> Array2<f32> {
    let mut block = cx.table.residuals.select(Axis(0), units);
    let observed = block.mapv(|x| f32::from(!x.is_nan()));
    block.mapv_inplace(|x| if x.is_nan() { 0.0 } else { x });
    let counts = observed.sum_axis(Axis(0));
    block -= &(block.sum_axis(Axis(0)) / counts.mapv(|n| n.max(1.0)));
    block *= &observed;
    let mut scales = block.mapv(|x| x * x).sum_axis(Axis(0));
    scales.zip_mut_with(&counts, |scale, &n| {
        let usable = is_most(n as usize, units.len()) && n >= 4.0 && *scale > 0.0;
        *scale = if usable { scale.sqrt().recip() } else { 0.0 };
    });
    block * scales
}
