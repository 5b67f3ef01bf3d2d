//! Finds a part of a distance module that is better described as a module of its own.

use rayon::prelude::*;

use super::boxes::{climb, Intervals, Misses};
use crate::local::context::Context;
use crate::local::evidence::ln_choose;
use crate::local::module::shared;
use crate::local::module::Module;
use crate::local::observed::moments;
use crate::local::table::MISSING;

/// The most units, inside the module and again beside it, on which to divide the members.
const MOST_UNITS: usize = 12;
/// What the division must gain, in nats: in all, and for each gene of the part.
const LEAST_GAIN: f64 = 15.0;
const LEAST_GAIN_PER_GENE: f64 = 0.5;
/// Neither the part nor the rest may be a smaller share of the members.
const LEAST_SHARE: f64 = 0.15;

/// The halves of a uniform distribution are 1.73 times their two standard deviations apart.
const GAP: f64 = 2.2;
/// On a unit of the part's own, the rest vary at least this many times as much.
const OWN_UNIT_RATIO: f64 = 2.0;

pub fn best_part(cx: Context, module: &Module) -> Option<Module> {
    let whole = climb(cx, Intervals::Fitted, module.clone(), Misses::Weighed)?;
    let (n_genes, n) = (cx.table.n_genes(), whole.genes.len());
    let evidence_per_gene = (whole.score + ln_choose(n_genes, n)) / n as f64;
    let gain = |part: &Module| {
        let rest = n - shared(&part.genes, &whole.genes);
        let rest_score = evidence_per_gene * rest as f64 - ln_choose(n_genes, rest);
        let least = LEAST_SHARE * n as f64;
        let divides = rest as f64 >= least
            && (n - rest) as f64 >= least
            && part.genes.len() < module.genes.len();
        let gain =
            part.score + rest_score - whole.score - LEAST_GAIN_PER_GENE * part.genes.len() as f64;
        (divides && cx.is_large_enough(part) && gain > LEAST_GAIN && stands_apart(cx, part, &whole))
            .then_some(gain)
    };
    let parts: Vec<Module> = halves(cx, &whole)
        .into_par_iter()
        .filter_map(|half| climb(cx, Intervals::Fitted, half, Misses::Weighed))
        .collect();
    let gains = parts
        .into_iter()
        .filter_map(|part| Some((gain(&part)?, part)));
    gains
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, part)| part)
}

/// The lowest and the highest third of the members, on each of some units.
fn halves(cx: Context, module: &Module) -> Vec<Module> {
    let some = |units: Vec<usize>| {
        let step = units.len().div_ceil(MOST_UNITS).max(1);
        units.into_iter().step_by(step)
    };
    let mut halves = Vec::new();
    for unit in some(module.units.clone()).chain(some(cx.layout.frontier(&module.units))) {
        let row = &cx.table.rows[unit];
        let mut genes = module.genes.clone();
        genes.retain(|&gene| row.codes[gene] != MISSING);
        genes.sort_by_key(|&gene| row.codes[gene]);
        let third = genes.len() / 3;
        if third >= 2 {
            for half in [&genes[..third], &genes[genes.len() - third..]] {
                halves.push(Module::new(half.to_vec(), module.units.clone(), 0.0));
            }
        }
    }
    halves
}

/// Whether the part has a unit of its own, or a gap between its labels and the rest's. Otherwise
/// it is only a slice of the module's noise.
fn stands_apart(cx: Context, part: &Module, whole: &Module) -> bool {
    let mut rest = whole.genes.clone();
    rest.retain(|gene| part.genes.binary_search(gene).is_err());
    part.units.iter().any(|&unit| {
        let of = |genes: &[usize]| {
            moments(
                &genes
                    .iter()
                    .map(|&gene| cx.table.labels[[unit, gene]])
                    .collect::<Vec<_>>(),
            )
        };
        let ((mean, sd), (other_mean, other_sd)) = (of(&part.genes), of(&rest));
        let is_own = !whole.units.contains(&unit) && other_sd >= OWN_UNIT_RATIO * sd;
        is_own || (mean - other_mean).abs() > GAP * (sd + other_sd)
    })
}
