//! Trend modules. Every path from ancestor to descendant is tried, in both directions.
//!
//! Units differ, so the orders of labels are not equally likely, as a gene's surprise assumes. A
//! module must therefore also beat permuted labels.

use ndarray::ArrayView2;
use rand::RngCore;
use rayon::prelude::*;

use super::monotone::{Walk, LONGEST_PATH, MOST_CHANGES};
use crate::error::Result;
use crate::local::evidence::{combined, excess, excess_over_simulated, likely_members, ln_choose};
use crate::local::search::Context;
use crate::local::Module;
use crate::rng::stream;
use crate::run::Run;

/// A member is among this share of the orders: one in 4! is the least that a path allows.
const LEAST_SURPRISE: f64 = 3.0;
/// Surprises are counted in levels of 1/4 nat.
const LEVELS_PER_NAT: f64 = 4.0;
const LEVELS: usize = 600;
/// Permuted genes to compare with, at least, and the most copies of each gene.
const PERMUTED_GENES: usize = 20_000;
const MOST_COPIES: usize = 200;

/// How many genes have each level of surprise.
#[derive(Clone)]
struct Levels(Vec<usize>);

impl Levels {
    fn new() -> Self {
        Self(vec![0; LEVELS])
    }

    fn add(&mut self, surprise: f64) {
        self.0[((surprise * LEVELS_PER_NAT) as usize).min(LEVELS - 1)] += 1;
    }

    /// From the top down: a surprise, and how many genes have just that, here and in `other`.
    fn descending<'a>(
        &'a self,
        other: Option<&'a Levels>,
    ) -> impl Iterator<Item = (f64, usize, usize)> + 'a {
        ((LEAST_SURPRISE * LEVELS_PER_NAT) as usize..LEVELS)
            .rev()
            .map(move |level| {
                (
                    level as f64 / LEVELS_PER_NAT,
                    self.0[level],
                    other.map_or(0, |other| other.0[level]),
                )
            })
    }

    /// The evidence in the most surprising genes, by their number or by their sum. Levels that
    /// `permuted` labels reach nearly as often are passed over.
    fn evidence(&self, n_genes: usize, permuted: Option<&Levels>) -> f64 {
        let (mut best, mut count, mut by_chance, mut sum) = (0.0_f64, 0, 0, 0.0);
        for (surprise, real, permuted) in self.descending(permuted) {
            (count, by_chance) = (count + real, by_chance + permuted);
            sum += real as f64 * surprise;
            if real > 0 && 2 * count > 3 * by_chance {
                let by_number = excess(
                    count as f64,
                    n_genes as f64 * (-surprise).exp(),
                    n_genes as f64,
                );
                best = best
                    .max(by_number)
                    .max(combined(sum, count) - ln_choose(n_genes, count));
            }
        }
        best
    }

    /// The best evidence against `copies` of each gene permuted, and the surprise that gives it.
    fn over_permuted(&self, permuted: &Levels, copies: usize) -> (f64, f64) {
        let (mut best, mut count, mut by_chance) = ((0.0, f64::INFINITY), 0, 0);
        for (surprise, real, permuted) in self.descending(Some(permuted)) {
            (count, by_chance) = (count + real, by_chance + permuted);
            let evidence = excess_over_simulated(count, by_chance, copies);
            if evidence > best.0 {
                best = (evidence, surprise);
            }
        }
        best
    }
}

/// The nats that it takes to name a path and a level.
fn cost(cx: Context) -> f64 {
    let n_units = cx.layout.n_units();
    ((n_units * n_units.min(LONGEST_PATH) * 2 * LEVELS) as f64).ln()
}

/// The levels of each path that starts as `upwards` does, by its length less one.
fn levels_by_length(labels: ArrayView2<f64>, upwards: &[usize], direction: f64) -> Vec<Levels> {
    let mut levels = vec![Levels::new(); upwards.len()];
    let rows: Vec<_> = upwards.iter().map(|&unit| labels.row(unit)).collect();
    let mut walk = Walk::default();
    for gene in 0..labels.ncols() {
        walk.clear();
        for (i, row) in rows.iter().enumerate() {
            walk.step(row[gene], direction);
            if walk.run.changes() > MOST_CHANGES {
                break;
            }
            levels[i].add(walk.surprise(i + 1));
        }
    }
    levels
}

/// For each unit and direction, the best path that ends there. Its genes are left to [`gather`].
pub fn best_paths(cx: Context, round: u64, run: &Run) -> Result<Vec<Module>> {
    let permuted = cx.table.all_permuted(cx.problem.seed ^ round);
    let best_path = |bottom: usize, direction: f64| {
        let upwards: Vec<usize> = cx.layout.upwards(bottom).take(LONGEST_PATH).collect();
        let lengths = cx.settings.min_units..=upwards.len();
        if lengths.is_empty() {
            return None;
        }
        let real = levels_by_length(cx.table.labels.view(), &upwards, direction);
        let best = |by_chance: &[Levels]| {
            let evidence = |length: usize| {
                real[length - 1].evidence(cx.table.n_genes(), by_chance.get(length - 1))
            };
            let scored = lengths.clone().map(|length| (length, evidence(length)));
            scored
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .filter(|(_, evidence)| *evidence > cost(cx))
        };
        best(&[])?;
        let (length, evidence) = best(&levels_by_length(permuted.view(), &upwards, direction))?;
        Some(Module::new(Vec::new(), upwards[..length].to_vec(), direction).scored(evidence))
    };
    let paths: Vec<Vec<Module>> = (0..cx.layout.n_units())
        .into_par_iter()
        .map(|bottom| {
            run.check()?;
            Ok(cx
                .settings
                .variants
                .iter()
                .filter_map(|&way| best_path(bottom, way))
                .collect())
        })
        .collect::<Result<_>>()?;
    Ok(paths.concat())
}

/// The module's units from the bottom up, and each gene's surprise on them.
fn surprises(cx: Context, module: &Module) -> (Vec<usize>, Vec<f64>, Levels) {
    let mut upwards = cx.layout.downwards(&module.units);
    upwards.reverse();
    let (mut walk, mut levels) = (Walk::default(), Levels::new());
    let surprises: Vec<f64> = (0..cx.table.n_genes())
        .map(|gene| walk.surprise_of(&cx.labels_of(gene, &upwards), module.variant))
        .collect();
    surprises.iter().for_each(|&surprise| levels.add(surprise));
    (upwards, surprises, levels)
}

/// The genes that follow the trend on the path of `seed`.
pub fn gather(cx: Context, seed: Module) -> Option<Module> {
    let (_, surprises, levels) = surprises(cx, &seed);
    let n_genes = surprises.len();
    let surprising = surprises
        .into_iter()
        .enumerate()
        .filter(|&(_, s)| s >= LEAST_SURPRISE);
    Some(Module {
        genes: likely_members(surprising.collect(), n_genes),
        score: levels.evidence(n_genes, None) - cost(cx),
        ..seed
    })
}

pub fn score(cx: Context, module: &Module) -> f64 {
    let (upwards, surprises, levels) = surprises(cx, module);
    let n_genes = surprises.len();
    let analytic = levels.evidence(n_genes, None);
    if analytic < cost(cx) {
        return analytic - cost(cx);
    }
    let (mut walk, mut by_chance) = (Walk::default(), Levels::new());
    let copies = (PERMUTED_GENES / n_genes).clamp(4, MOST_COPIES);
    let rng = &mut stream(cx.problem.seed, u64::MAX);
    for _ in 0..copies {
        for labels in cx.table.permuted(&upwards, rng.next_u64()).columns() {
            by_chance.add(walk.surprise_of(&labels.to_vec(), module.variant));
        }
    }
    let (permuted, least) = levels.over_permuted(&by_chance, copies);
    let simulated = cx.against_simulated(&upwards, |labels| {
        walk.surprise_of(labels, module.variant) >= least
    });
    analytic.min(permuted).min(simulated) - cost(cx)
}
