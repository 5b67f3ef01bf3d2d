//! The score of a distance or state module: the evidence in the number of genes that are inside
//! all but d of its intervals, less the cost of naming the intervals, d and the units.
//!
//! The number that chance gives is the sum of the genes' own chances. Where a gene's labels depend
//! on each other, it is counted in the decoys too.

use ndarray::ArrayView2;

use super::boxes::{fit_sides, Intervals, Side};
use crate::local::context::Context;
use crate::local::evidence::beyond_chance;
use crate::local::module::Module;
use crate::local::observed::is_most;
use crate::local::table::MISSING;

pub fn score(cx: Context, kind: Intervals, module: &Module) -> f64 {
    let sides = fit_sides(cx, kind, module, &module.units);
    let (n_units, n_genes) = (module.units.len(), cx.table.n_genes());
    let (mut misses, mut observed) = (vec![0; n_genes], vec![0; n_genes]);
    for side in &sides {
        for (gene, &code) in cx.table.rows[side.unit].codes.iter().enumerate() {
            observed[gene] += usize::from(code != MISSING);
            misses[gene] += usize::from(code != MISSING && !side.holds(code));
        }
    }
    let eligible: Vec<usize> = (0..n_genes)
        .filter(|&g| is_most(observed[g], n_units))
        .collect();
    let most_misses = n_units / 3;
    let cost = sides.iter().map(|side| side.cost).sum::<f64>()
        + ((most_misses + 1) as f64).ln()
        + cx.layout.cost(n_units);
    let of_members = module.genes.iter().map(|&gene| misses[gene]).max();
    let allowed = 0..=of_members.unwrap_or(0).min(most_misses);
    let inside: Vec<usize> = (allowed.clone())
        .map(|d| eligible.iter().filter(|&&gene| misses[gene] <= d).count())
        .collect();
    let mut evidence = vec![f64::INFINITY; inside.len()];
    if !cx.table.null.is_independent() {
        let of_decoys = (cx.decoys).values(&eligible, |labels| misses_of(cx, kind, &sides, labels));
        for d in allowed.clone() {
            let decoys = of_decoys.iter().filter(|&&n| n as usize <= d).count();
            evidence[d] = cx.decoys.evidence(inside[d], decoys);
        }
    }
    if evidence.iter().any(|&evidence| evidence > cost) {
        let expected = expected_by_misses(cx, &sides, &eligible, *allowed.end());
        for d in allowed {
            evidence[d] = evidence[d].min(beyond_chance(inside[d], expected[d], eligible.len()));
        }
    }
    evidence.into_iter().fold(0.0, f64::max) - cost
}

/// How many of the intervals each of the decoys misses.
fn misses_of(cx: Context, kind: Intervals, sides: &[Side], labels: ArrayView2<f64>) -> Vec<u32> {
    let mut misses = vec![0; labels.ncols()];
    for side in sides {
        let (mut low, mut high) = side.range(cx);
        // An interval at the end of the labels is open, as decoys may go further.
        if kind == Intervals::Fitted && side.first == 0 {
            low = f64::MIN;
        }
        if kind == Intervals::Fitted && side.last + 1 == cx.table.rows[side.unit].bins.len() {
            high = f64::MAX;
        }
        let row = labels.row(side.unit).to_slice().expect("standard layout");
        for (misses, &x) in misses.iter_mut().zip(row) {
            *misses += u32::from((x < low) | (x > high));
        }
    }
    misses
}

/// Each gene's chance of being inside, by its rate; NaN where its label is missing.
fn chances_of(cx: Context, side: &Side) -> Vec<f32> {
    let row = &cx.table.rows[side.unit];
    let chance = |gene: usize| match row.codes[gene] {
        MISSING => f64::NAN,
        _ => row.chance(
            side.first,
            side.last,
            cx.table.fit.rates.of_gene(side.unit, gene),
        ),
    };
    let chances: Vec<f64> = (0..row.codes.len()).map(chance).collect();
    let scale = side.all_inside / chances.iter().filter(|x| !x.is_nan()).sum::<f64>();
    chances.iter().map(|x| (x * scale) as f32).collect()
}

/// How many of `genes` the null puts outside at most d intervals, for d up to `most_misses`.
fn expected_by_misses(
    cx: Context,
    sides: &[Side],
    genes: &[usize],
    most_misses: usize,
) -> Vec<f64> {
    // A row of chances for each number of misses so far.
    let mut by_misses = vec![vec![0.0; genes.len()]; most_misses + 1];
    by_misses[0].fill(1.0);
    for side in sides {
        let chances = chances_of(cx, side);
        // `min` turns the NaN of a missing label into a sure hit.
        let chances: Vec<f64> = (genes.iter())
            .map(|&gene| f64::from(chances[gene]).min(1.0))
            .collect();
        for d in (0..=most_misses).rev() {
            let (fewer, current) = by_misses.split_at_mut(d);
            for (i, (cell, chance)) in current[0].iter_mut().zip(&chances).enumerate() {
                let from_fewer = fewer.last().map_or(0.0, |fewer| fewer[i] * (1.0 - chance));
                // The floor keeps the arithmetic clear of subnormal numbers, which are slow.
                *cell = (*cell * chance + from_fewer).max(1e-250);
            }
        }
    }
    let totals = by_misses.iter().scan(0.0, |total, chances| {
        *total += chances.iter().sum::<f64>();
        Some(*total)
    });
    totals.collect()
}
