//! Seeds for distance modules: triples of units on which more genes agree than the null expects.

use rayon::prelude::*;

use crate::error::Result;
use crate::local::context::Context;
use crate::local::evidence::excess;
use crate::local::module::{best_of, Module};
use crate::local::table::MISSING;
use crate::run::Run;

const GRID: usize = 16;
const LEVEL_STRATA: usize = 12;
const CELLS_PER_TRIPLE: usize = 3;
const LEAST_EXCESS: f64 = 5.0;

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
            .map(|genes| cx.table.chances(unit, cx.table.fit.rates.cohort(genes)))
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
    let rates = &cx.table.fit.rates;
    let mut genes: Vec<usize> = (0..cx.table.n_genes()).collect();
    genes.sort_by(|&a, &b| rates.level[a].total_cmp(&rates.level[b]));
    let size = genes.len().div_ceil(2 * LEVEL_STRATA);
    for level in genes.chunks_mut(2 * size) {
        level.sort_by(|&a, &b| rates.spread[a].total_cmp(&rates.spread[b]));
    }
    genes.chunks(size).map(<[usize]>::to_vec).collect()
}

/// The most crowded windows of a grid over each connected triple of units.
pub fn dense_cells(cx: Context, run: &Run) -> Result<Vec<Module>> {
    let strata = strata(cx);
    let axes: Vec<GridAxis> = (0..cx.layout.n_units())
        .into_par_iter()
        .map(|unit| GridAxis::new(cx, unit, &strata))
        .collect();
    let seeds: Vec<Vec<Module>> = (cx.layout.triples().par_iter())
        .filter(|units| units.len() == 3)
        .map(|units| {
            run.check()
                .map(|()| crowded(units, [0, 1, 2].map(|i| &axes[units[i]])))
        })
        .collect::<Result<_>>()?;
    Ok(best_of(seeds.concat(), 2 * (cx.layout.n_units() + 16)))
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
