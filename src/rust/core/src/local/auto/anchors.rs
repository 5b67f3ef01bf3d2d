//! Seeds from correlation: in a random window of units, a gene and those that resemble it.

use ndarray::linalg::general_mat_mul;
use ndarray::{azip, s, Array1, Array2, Axis};
use rand::seq::index::sample;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::correlation::WIDE;
use super::seeds::{best, round_stream};
use crate::error::Result;
use crate::local::evidence::excess;
use crate::local::measure::is_most;
use crate::local::search::Context;
use crate::local::{Measure, Module};
use crate::rng::Stream;
use crate::run::Run;

/// Random windows of units, as (size, windows for every 16 units of the tree, anchors in each).
const WINDOWS: [(usize, usize, usize); 4] =
    [(5, 64, 64), (10, 16, 128), (24, 4, 256), (64, 2, 256)];
/// For faint correlations, this many wide windows lie on each unit, with so many anchors in each.
const WIDE_WINDOWS: usize = 8;
const WIDE_ANCHORS: usize = 32;
/// The tail probabilities at which an anchor's neighbours are counted.
const TAILS: [f64; 4] = [1e-2, 2e-3, 2e-4, 1e-5];

/// Genes are compared with the anchors this many at a time, which keeps the work in the cache.
const TILE: usize = 256;

/// In random windows of units, the gene that most others correlate with, and those others.
pub fn neighbourhoods(cx: Context, round: u64, run: &Run) -> Result<Vec<Module>> {
    let n_units = cx.layout.n_units();
    // The grid finds the small distance modules.
    let skipped = usize::from(cx.settings.measure == Measure::Distance);
    let mut kinds: Vec<(usize, usize, usize)> = (WINDOWS.iter().skip(skipped))
        .filter(|&&(size, ..)| n_units >= 4.max(size / 2))
        .map(|&(size, density, anchors)| (size, (n_units * density).div_ceil(16), anchors))
        .collect();
    if cx.settings.measure == Measure::Correlation {
        kinds.push((n_units, WIDE_WINDOWS, WIDE_ANCHORS));
        if n_units > WIDE {
            kinds.push((WIDE, WIDE_WINDOWS * n_units / WIDE, WIDE_ANCHORS));
        }
    }
    let mut seeds = Vec::new();
    for (kind, &(size, n_windows, anchors)) in kinds.iter().enumerate() {
        let found: Vec<Option<Module>> = (0..n_windows)
            .into_par_iter()
            .map(|window| {
                run.check()?;
                let rng = &mut round_stream(cx, round, 1 + window * kinds.len() + kind);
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
    let anchors = sample(rng, n_genes, n_anchors.min(n_genes)).into_vec();
    let residuals = &cx.table.residuals;
    let of_anchors = Array2::from_shape_fn((units.len(), anchors.len()), |(unit, anchor)| {
        residuals[[units[unit], anchors[anchor]]]
    });
    let of_anchors = directions(of_anchors);
    let tiles: Vec<Array2<f32>> = (residuals.axis_chunks_iter(Axis(1), TILE))
        .map(|tile| directions(tile.select(Axis(0), &units)))
        .collect();
    let mut counts = vec![[0_u32; TAILS.len()]; anchors.len()];
    let mut products = Array2::zeros((anchors.len(), TILE));
    for tile in &tiles {
        let mut products = products.slice_mut(s![.., ..tile.ncols()]);
        general_mat_mul(1.0, &of_anchors.t(), tile, 0.0, &mut products);
        for (counts, row) in counts.iter_mut().zip(products.outer_iter()) {
            let row = row.to_slice().expect("standard layout");
            for (count, cut) in counts.iter_mut().zip(cuts) {
                let above = row.iter().map(|&r| u32::from(r > cut)).sum::<u32>();
                *count += above;
                if above == 0 {
                    break;
                }
            }
        }
    }
    let mut best = (3.0, None);
    for (anchor, counts) in counts.into_iter().enumerate() {
        for ((count, cut), tail) in counts.into_iter().zip(cuts).zip(TAILS) {
            // The anchor is among its own neighbours.
            let count = f64::from(count) - 1.0;
            let evidence = excess(count, n_genes as f64 * tail, n_genes as f64);
            if count >= 2.0 && evidence > best.0 {
                best = (evidence, Some((anchor, cut)));
            }
        }
    }
    let (anchor, cut) = best.1?;
    let correlations = (tiles.iter()).flat_map(|tile| {
        let mut sums = Array1::zeros(tile.ncols());
        for (row, &weight) in tile.outer_iter().zip(of_anchors.column(anchor)) {
            sums.scaled_add(weight, &row);
        }
        sums
    });
    let genes = correlations.enumerate().filter(|&(_, r)| r > cut);
    Some(Module::new(genes.map(|(gene, _)| gene).collect(), units, 0.0).scored(best.0))
}

/// Each column of residuals, centred and of length 1; 0 where they are missing.
fn directions(mut block: Array2<f32>) -> Array2<f32> {
    let (n_units, n_genes) = block.dim();
    let [mut counts, mut means, mut scales] = [(); 3].map(|()| Array1::<f32>::zeros(n_genes));
    for row in block.outer_iter() {
        azip!((&x in row, n in &mut counts, sum in &mut means, squares in &mut scales) {
            let (weight, x) = if x.is_nan() { (0.0, 0.0) } else { (1.0, x) };
            (*n, *sum, *squares) = (*n + weight, *sum + x, *squares + x * x);
        });
    }
    azip!((&n in &counts, mean in &mut means, scale in &mut scales) {
        *mean /= n.max(1.0);
        let squares = *scale - n * *mean * *mean;
        let usable = is_most(n as usize, n_units) && n >= 4.0 && squares > 1e-4;
        *scale = if usable { squares.sqrt().recip() } else { 0.0 };
    });
    for row in block.outer_iter_mut() {
        azip!((x in row, &mean in &means, &scale in &scales) {
            *x = if x.is_nan() { 0.0 } else { (*x - mean) * scale };
        });
    }
    block
}
