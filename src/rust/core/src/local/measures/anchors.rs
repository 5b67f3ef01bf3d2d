//! Seeds from correlation: in a window of units, a gene and those that resemble it most.

use ndarray::linalg::general_mat_mul;
use ndarray::{s, Array2, Axis};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::error::Result;
use crate::local::context::Context;
use crate::local::module::{best_of, Module};
use crate::local::residuals::effective_units;
use crate::run::Run;
use crate::simd::{vectorised, Width};

/// The windows that cover the tree have at least this many units, and then half as many again.
const SMALLEST_PIECE: usize = 8;
/// In each, so many genes are tried as anchors, or so many for each unit if that is more.
const ANCHORS: (usize, usize) = (512, 4);
/// Around every unit there is also a window of this size, with so many anchors.
const SMALL_WINDOW: (usize, usize) = (6, 96);
/// An anchor's neighbours are the genes above a correlation that so many reach by chance.
const CHANCE_NEIGHBOURS: f64 = 3.0;
const MOST_SEEDS: usize = 32;
/// Genes are compared with the anchors this many at a time, which keeps the work in the cache.
const TILE: usize = 256;
const LANES: usize = 16;

/// Seeds on the whole tree, and on its pieces of every size.
pub fn in_pieces(cx: Context, run: &Run) -> Result<Vec<Module>> {
    let n_units = cx.layout.n_units();
    let sizes = std::iter::successors(Some(SMALLEST_PIECE), |size| Some(size * 3 / 2));
    let mut scales: Vec<Vec<Vec<usize>>> = (sizes.take_while(|&size| size < n_units))
        .map(|size| cx.layout.pieces(size))
        .collect();
    scales.push(vec![(0..n_units).collect()]);
    let mut seeds = Vec::new();
    for windows in scales {
        seeds.extend(best_in(cx, windows, ANCHORS.0, run)?);
    }
    Ok(seeds)
}

/// Seeds on the few units around each.
pub fn in_small_windows(cx: Context, run: &Run) -> Result<Vec<Module>> {
    let around = |unit: usize| cx.layout.around(unit, SMALL_WINDOW.0);
    let windows = (0..cx.layout.n_units()).map(around).collect();
    best_in(cx, windows, SMALL_WINDOW.1, run)
}

/// The best seeds of all `windows`, and those of the query.
fn best_in(cx: Context, windows: Vec<Vec<usize>>, fewest: usize, run: &Run) -> Result<Vec<Module>> {
    let (n_genes, query) = (cx.table.n_genes(), &cx.settings.query);
    let found: Vec<[Vec<Module>; 2]> = (windows.par_iter().enumerate())
        .map(|(i, units)| {
            let count = fewest.max(ANCHORS.1 * units.len()).min(n_genes);
            // Each window has anchors of its own.
            let anchor = |k: usize| (k * n_genes / count + i + units.len()) % n_genes;
            let anchors: Vec<usize> = (0..count).map(anchor).collect();
            let genes = cx.table.fit.residuals.directions(units, cx.weights);
            let around = |anchors: &[usize]| neighbourhoods(cx, &genes, units, anchors, run);
            Ok([around(&anchors)?, around(query)?])
        })
        .collect::<Result<_>>()?;
    let best = |kind: usize| {
        let seeds = found.iter().flat_map(|seeds| seeds[kind].clone());
        best_of(seeds.collect(), MOST_SEEDS.max(windows.len() / 4))
    };
    Ok([best(0), best(1)].concat())
}

/// The `anchors` whose neighbours are most and closest, each with those neighbours.
fn neighbourhoods(
    cx: Context,
    genes: &Array2<f32>,
    units: &[usize],
    anchors: &[usize],
    run: &Run,
) -> Result<Vec<Module>> {
    let (n_genes, weights) = (genes.ncols(), units.iter().map(|&unit| cx.weights[unit]));
    let degrees = effective_units(weights) - 2.0;
    if anchors.is_empty() || degrees < 1.0 {
        return Ok(Vec::new());
    }
    let student = StudentsT::new(0.0, 1.0, degrees).expect("positive degrees");
    let t = student.inverse_cdf(1.0 - (CHANCE_NEIGHBOURS / n_genes as f64).min(0.1));
    let cut = (t / (degrees + t * t).sqrt()) as f32;
    let of_anchors = genes.select(Axis(1), anchors);
    let mut surplus = vec![[0.0_f32; LANES]; anchors.len()];
    let mut products = Array2::zeros((anchors.len(), TILE));
    for tile in genes.axis_chunks_iter(Axis(1), TILE) {
        run.check()?;
        products.slice_mut(s![.., tile.ncols()..]).fill(0.0);
        let mut used = products.slice_mut(s![.., ..tile.ncols()]);
        general_mat_mul(1.0, &of_anchors.t(), &tile, 0.0, &mut used);
        let rows = products.as_slice().expect("standard layout").chunks(TILE);
        vectorised!(Width::widest(), |_simd| {
            for (total, row) in surplus.iter_mut().zip(rows) {
                let mut sums = *total;
                for lanes in row.chunks_exact(LANES) {
                    for (sum, &r) in sums.iter_mut().zip(lanes) {
                        *sum += if r > cut { r - cut } else { 0.0 };
                    }
                }
                *total = sums;
            }
        });
    }
    // The anchor is among its own neighbours. The slope turns a correlation into nats.
    let slope = degrees * f64::from(cut / (1.0 - cut * cut));
    let nats = |sums: &[f32; LANES]| slope * f64::from(sums.iter().sum::<f32>() - (1.0 - cut));
    let mut ranked: Vec<(f64, usize)> = surplus.iter().map(nats).zip(anchors.to_vec()).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seeds: Vec<Module> = Vec::new();
    for (score, anchor) in ranked {
        if score <= 0.01 || seeds.len() >= MOST_SEEDS.min(1 + units.len() / 6) {
            break;
        }
        if !seeds.iter().any(|seed| seed.genes.contains(&anchor)) {
            let mut correlations = vec![0.0; n_genes];
            for row in genes.as_slice().expect("standard layout").chunks(n_genes) {
                let own = row[anchor];
                (correlations.iter_mut().zip(row)).for_each(|(sum, x)| *sum += own * x);
            }
            let near = (0..n_genes).filter(|&gene| correlations[gene] > cut);
            seeds.push(Module::new(near.collect(), units.to_vec(), 0.0).scored(score));
        }
    }
    Ok(seeds)
}
