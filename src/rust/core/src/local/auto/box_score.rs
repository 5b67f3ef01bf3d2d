//! The score of a distance or state module.
//!
//! With n of m genes inside all but d of the intervals, and q_g the chance of that for gene g,
//!
//! score = m KL(n/m ‖ Σ q_g / m) - Σ_e log(intervals on e) - log(choices of d) - cost of the units.

use super::boxes::{fit_sides, Side};
use super::lifts::{self, Lift};
use crate::local::evidence::excess;
use crate::local::measure::is_most;
use crate::local::search::Context;
use crate::local::table::MISSING;
use crate::local::{Measure, Module};

/// The null may be this much too low about each interval, because its model is never exact.
const TOLERANCE: f64 = 1.15;

pub fn score(cx: Context, module: &Module) -> f64 {
    let sides = fit_sides(cx, module, &module.units);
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
    let of_members = module
        .genes
        .iter()
        .map(|&gene| misses[gene])
        .max()
        .unwrap_or(0);
    let chances: Vec<Vec<f32>> = sides.iter().map(|side| chances_of(cx, side)).collect();
    let expected = expected_by_misses(
        &chances,
        |_, chance| TOLERANCE * chance,
        &eligible,
        of_members.min(most_misses),
    );
    let (mut analytic, mut allowed) = (0.0, 0);
    for (d, &expected) in expected.iter().enumerate() {
        let matches = eligible.iter().filter(|&&gene| misses[gene] <= d).count();
        let evidence = excess(matches as f64, expected, eligible.len() as f64);
        if evidence > analytic {
            (analytic, allowed) = (evidence, d);
        }
    }
    let cost = sides.iter().map(|side| side.cost).sum::<f64>()
        + ((most_misses + 1) as f64).ln()
        + cx.layout.cost(n_units);
    if analytic >= cost && !cx.table.links.is_empty() {
        let matches: Vec<bool> = (0..n_genes)
            .map(|gene| is_most(observed[gene], n_units) && misses[gene] <= allowed)
            .collect();
        let count = matches.iter().filter(|&&is_match| is_match).count() as f64;
        let lifts: Vec<Lift> = (0..sides.len())
            .map(|side| Lift::count(cx, &sides, &chances, side, &matches))
            .collect();
        let expected = lifts::settled(count, |share| {
            let lifted: Vec<_> = lifts.iter().map(|lift| lift.at(share)).collect();
            let lifted = |side: usize, chance| lifted[side](chance);
            expected_by_misses(&chances, lifted, &eligible, allowed)[allowed]
        });
        analytic = analytic.min(excess(count, expected, eligible.len() as f64));
    }
    if analytic < cost {
        return analytic - cost;
    }
    let units: Vec<usize> = sides.iter().map(|side| side.unit).collect();
    let bounds: Vec<(f64, f64)> = (sides.iter())
        .map(|side| {
            let (low, high) = side.range(cx);
            // An interval at the end of the real labels is open, as simulated ones may go further.
            let open = cx.settings.measure == Measure::Distance;
            let is_top = side.last + 1 == cx.table.rows[side.unit].bins.len();
            (
                if open && side.first == 0 {
                    f64::MIN
                } else {
                    low
                },
                if open && is_top { f64::MAX } else { high },
            )
        })
        .collect();
    let simulated = cx.against_simulated(&units, |labels| {
        let outside = labels
            .iter()
            .zip(&bounds)
            .filter(|(x, (low, high))| *x < low || *x > high);
        outside.count() <= allowed
            && is_most(labels.iter().filter(|x| !x.is_nan()).count(), n_units)
    });
    analytic.min(simulated) - cost
}

/// Each gene's chance of being inside, by its rate; NaN where its label is missing.
fn chances_of(cx: Context, side: &Side) -> Vec<f32> {
    let row = &cx.table.rows[side.unit];
    let chance = |gene: usize| match row.codes[gene] {
        MISSING => f64::NAN,
        _ => row.chance(
            side.first,
            side.last,
            cx.table.rates.of_gene(side.unit, gene),
        ),
    };
    let chances: Vec<f64> = (0..row.codes.len()).map(chance).collect();
    let scale = side.all_inside / chances.iter().filter(|x| !x.is_nan()).sum::<f64>();
    chances.iter().map(|x| (x * scale) as f32).collect()
}

/// How many of `genes` the null puts outside at most d intervals, for d up to `most_misses`.
fn expected_by_misses(
    chances: &[Vec<f32>],
    corrected: impl Fn(usize, f64) -> f64,
    genes: &[usize],
    most_misses: usize,
) -> Vec<f64> {
    // A row of chances for each number of misses so far.
    let mut by_misses = vec![vec![0.0; genes.len()]; most_misses + 1];
    by_misses[0].fill(1.0);
    for (side, chances) in chances.iter().enumerate() {
        // `min` turns the NaN of a missing label into a sure hit.
        let chances: Vec<f64> = (genes.iter())
            .map(|&gene| f64::from(chances[gene]))
            .map(|chance| corrected(side, chance).min(1.0))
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

/// The significant state modules of one unit: all the genes that are in the state there.
pub fn single_units(cx: Context) -> Vec<Module> {
    let mut modules = Vec::new();
    for &state in &cx.settings.variants {
        for (unit, labels) in cx.table.labels.outer_iter().enumerate() {
            let genes = (0..labels.len())
                .filter(|&gene| labels[gene] == state)
                .collect();
            let module = Module::new(genes, vec![unit], state);
            if cx.is_large_enough(&module) {
                modules.push(super::with_score(cx, module));
            }
        }
    }
    modules.retain(|module| module.score >= cx.settings.min_score);
    modules
}

/// A null that keeps each unit's distribution says nothing about a single unit, so this one
/// expects of it the share of the state on the other units.
pub fn single_score(cx: Context, module: &Module) -> f64 {
    let (unit, rows) = (module.units[0], &cx.table.rows);
    let in_state = |unit: usize| {
        rows[unit]
            .bin_of(module.variant)
            .map_or(0, |bin| rows[unit].bins[bin].count)
    };
    let others = || (0..rows.len()).filter(|&other| other != unit);
    let share = (others().map(in_state).sum::<usize>() as f64 + 1.0)
        / (others().map(|other| rows[other].observed).sum::<usize>() as f64 + 1.0);
    let observed = rows[unit].observed as f64;
    let analytic = excess(
        in_state(unit) as f64,
        observed * share * TOLERANCE,
        observed,
    );
    let simulated = cx.against_simulated(&module.units, |labels| labels[0] == module.variant);
    analytic.min(simulated) - cx.layout.cost(1)
}
