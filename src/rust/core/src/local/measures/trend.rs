//! Dc4: on a path, the most labels that one gene must change to be monotone. Every path from
//! ancestor to descendant is tried, in both directions.
//!
//! Units differ, so the orders of labels are not equally likely, as a gene's surprise assumes. A
//! module must therefore also beat the decoys.

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::monotone::{changes, Walk, LONGEST_PATH, MOST_CHANGES};
use super::{mixture, template};
use crate::error::Result;
use crate::local::context::Context;
use crate::local::evidence::{combined, excess, likely_members, ln_choose};
use crate::local::measure::{Criterion, Measure, Series, Start};
use crate::local::module::Module;
use crate::local::rule::{flag, Rule};
use crate::run::Run;

/// A member is among this share of the orders: one in 4! is the least that a path allows.
const LEAST_SURPRISE: f64 = 3.0;
/// Surprises are counted in levels of 1/4 nat.
const LEVELS_PER_NAT: f64 = 4.0;
const LEVELS: usize = 600;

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
    /// the `decoys` reach nearly as often are passed over.
    fn evidence(&self, n_genes: usize, decoys: Option<&Levels>) -> f64 {
        let (mut best, mut count, mut by_chance, mut sum) = (0.0_f64, 0, 0, 0.0);
        for (surprise, real, decoys) in self.descending(decoys) {
            (count, by_chance) = (count + real, by_chance + decoys);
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

    fn of(surprises: &[f64]) -> Self {
        let mut levels = Self::new();
        surprises.iter().for_each(|&surprise| levels.add(surprise));
        levels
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

/// For each unit and direction, the best path that ends there. Its genes are left to the climb.
fn best_paths(cx: Context, run: &Run) -> Result<Vec<Module>> {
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
        let (length, evidence) = best(&levels_by_length(cx.decoys.first(), &upwards, direction))?;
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

/// Each gene's surprise on the module's path.
fn surprises(cx: Context, module: &Module, labels: ArrayView2<f64>) -> Vec<f64> {
    let downwards = cx.layout.downwards(&module.units);
    let (mut walk, mut own) = (Walk::default(), Vec::new());
    let surprise = |gene: usize| {
        own.clear();
        own.extend(downwards.iter().rev().map(|&unit| labels[[unit, gene]]));
        walk.surprise_of(&own, module.variant)
    };
    (0..labels.ncols()).map(surprise).collect()
}

pub struct Trend;

impl Measure for Trend {
    fn seeds(&self, cx: Context, run: &Run) -> Result<Vec<Module>> {
        best_paths(cx, run)
    }

    /// The genes that follow the trend on the path of `seed`.
    fn climb(&self, cx: Context, seed: Module) -> Option<Module> {
        let surprises = surprises(cx, &seed, cx.table.labels.view());
        let n_genes = surprises.len();
        let score = Levels::of(&surprises).evidence(n_genes, None) - cost(cx);
        let surprising = (surprises.into_iter().enumerate()).filter(|&(_, s)| s >= LEAST_SURPRISE);
        let genes = likely_members(surprising.collect(), n_genes);
        Some(Module {
            genes,
            score,
            ..seed
        })
    }

    fn score(&self, cx: Context, module: &Module) -> f64 {
        let everyone: Vec<usize> = (0..cx.table.n_genes()).collect();
        let levels = Levels::of(&surprises(cx, module, cx.table.labels.view()));
        let analytic = levels.evidence(everyone.len(), None);
        if analytic < cost(cx) {
            return analytic - cost(cx);
        }
        let of_decoys = (cx.decoys).values(&everyone, |labels| surprises(cx, module, labels));
        let (mut counted, mut real, mut decoys) = (0.0_f64, 0, 0);
        for (_, more_real, more_decoys) in levels.descending(Some(&Levels::of(&of_decoys))) {
            (real, decoys) = (real + more_real, decoys + more_decoys);
            counted = counted.max(cx.decoys.evidence(real, decoys));
        }
        analytic.min(counted) - cost(cx)
    }

    fn divide(&self, cx: Context, module: &Module) -> Option<(Module, Vec<usize>)> {
        mixture::divide(cx, module, false)
    }

    fn settle(&self, cx: Context, module: &Module) -> Module {
        template::with_stragglers(cx, module, 1.0)
    }

    /// The share of a gene's labels that need no change.
    fn memberships(&self, cx: Context, module: &Module) -> Vec<f64> {
        let units = cx.layout.downwards(&module.units);
        let share = |&gene: &usize| {
            let mut labels: Vec<f64> = units.iter().map(|&u| cx.unmasked[[u, gene]]).collect();
            labels.retain(|x| !x.is_nan());
            1.0 - changes(&labels, module.variant) / labels.len() as f64
        };
        module.genes.iter().map(share).collect()
    }

    fn cost(&self, cx: Context, _: usize) -> f64 {
        cost(cx)
    }
}

impl Criterion for Trend {
    fn start(&self) -> Start {
        Start::Path
    }

    fn worst(&self, gene: &Series, _: &[Series], direction: f64) -> f64 {
        changes(&gene.labels, direction)
    }

    fn deviations(&self, rule: &Rule, genes: &[usize]) -> Vec<f64> {
        rule.by_gene(genes, |labels| {
            changes(labels, rule.module.variant) / (rule.limit + 0.5)
        })
    }

    /// Noise swaps neighbours, so the unit is compared with the units beyond them.
    fn discords(&self, rule: &Rule, unit: usize) -> Vec<f64> {
        let (cx, direction) = (rule.cx, rule.module.variant);
        let mut without: Vec<usize> = rule.units.iter().copied().filter(|&u| u != unit).collect();
        if without.len() > 4 {
            without.retain(|&other| !cx.layout.neighbours(unit).any(|next| next == other));
        }
        let with = cx.layout.downwards(&[&without[..], &[unit]].concat());
        let changes = |gene, units: &[usize]| changes(&cx.labels_of(gene, units), direction);
        (rule.module.genes.iter().zip(rule.members_on(unit)))
            .map(|(&gene, x)| flag(x, changes(gene, &with) > changes(gene, &without)))
            .collect()
    }
}
