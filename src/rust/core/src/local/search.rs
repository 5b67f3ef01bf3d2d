//! The search: find the best modules, learn from decoys what chance gives, then accept and mask
//! modules until none is left above that.
//!
//! A large module distorts the fit on every unit that it lies on. So each round accepts only
//! modules that come near its best, or that lie elsewhere, and the next round fits again.

use ndarray::Array2;
use rayon::prelude::*;

use super::context::{Context, Settings};
use super::decoys::Decoys;
use super::measure::{Measure, Start};
use super::module::{distinct, shared, Module};
use super::null::Null;
use super::paper;
use super::problem::Problem;
use super::table::Table;
use super::threshold::Threshold;
use crate::error::Result;
use crate::run::Run;

const SHARE_OF_BEST: f64 = 0.25;
const MAX_ROUNDS: usize = 40;
/// Decoy data sets are searched in batches, up to `DECOY_SETS`, or half as many if that is slow.
const BATCH: u64 = 4;
const DECOY_SETS: u64 = 16;
const MANY_LABELS: usize = 2_000_000;
/// No more are searched once the best module has a p-value above this.
const HOPELESS: f64 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Auto,
    Grower,
    Splitter,
}

pub struct Search<'a> {
    pub problem: &'a Problem,
    pub measure: &'a dyn Measure,
    pub method: Method,
    pub settings: &'a Settings,
}

pub struct Found {
    /// Best first, with the p-value of each and the memberships of its genes.
    pub modules: Vec<Module>,
    pub p: Vec<f64>,
    pub memberships: Vec<Vec<f64>>,
    /// The name of the null, and the best score in each of its decoy data sets.
    pub null: &'static str,
    pub decoy_scores: Vec<f64>,
    /// The score that a module needed, and [`Measure::reach`] of that.
    pub bar: f64,
    pub reach: f64,
}

impl Search<'_> {
    /// The modules whose p-value is at most `alpha`.
    pub fn modules(&self, alpha: f64, run: &Run) -> Result<Found> {
        let table = self.problem.table(run)?;
        let decoys = Decoys::of(self.problem, &table, run)?;
        let (null, labels) = (table.null, &self.problem.labels);
        let cx = self.context(&table, labels, &decoys, &[]);
        let (first, singles) = (self.candidates(cx, run)?, self.measure.single_units(cx));
        let best = best_score(&first).max(best_score(&singles));
        let is_slow = labels.len() > MANY_LABELS || self.method != Method::Auto;
        let most = if is_slow { DECOY_SETS / 2 } else { DECOY_SETS };
        run.expect(most as usize);
        let (least, mut decoy_scores) = (self.measure.least_score(cx), Vec::new());
        for start in (0..most)
            .step_by(BATCH as usize)
            .take_while(|_| best > least)
        {
            let indices: Vec<u64> = (start..start + BATCH).collect();
            decoy_scores.extend(self.search_decoys(&decoys, null, &indices, run)?);
            if Threshold::fit(&decoy_scores).p(best) > HOPELESS.max(alpha) {
                break;
            }
        }
        // If the real genes hold nothing at all, no decoys are searched and the bar is the lowest.
        let unsearched = [least; DECOY_SETS as usize];
        let threshold = Threshold::fit(if best > least {
            &decoy_scores
        } else {
            &unsearched
        });
        let bar = threshold.score(alpha).max(least);
        let reach = self.measure.reach(cx, bar);
        let mut kept: Vec<(Module, Vec<f64>)> = (singles.into_iter())
            .filter(|module| module.score > bar)
            .map(|module| self.with_memberships(cx, module))
            .collect();
        if self.method == Method::Auto {
            kept.extend(self.accept(table, first, &decoys, bar, run)?);
        } else {
            let is_listed = |module: &Module| module.score > bar || alpha == 1.0;
            let listed = first.into_iter().filter(is_listed).collect();
            let modules = paper::without_fragments(cx, self.measure, listed, run)?;
            kept.extend(modules.into_iter().map(|m| self.with_memberships(cx, m)));
        }
        kept.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let (modules, memberships): (Vec<Module>, _) = kept.into_iter().unzip();
        Ok(Found {
            p: modules.iter().map(|m| threshold.p(m.score)).collect(),
            modules,
            memberships,
            null: null.name(),
            decoy_scores,
            bar,
            reach,
        })
    }

    /// The best score in each of the decoy data sets `indices` (section 4.3.1 of the paper).
    pub fn decoy_scores(&self, indices: &[u64], run: &Run) -> Result<Vec<f64>> {
        let table = self.problem.table(run)?;
        self.search_decoys(
            &Decoys::of(self.problem, &table, run)?,
            table.null,
            indices,
            run,
        )
    }

    fn search_decoys(
        &self,
        decoys: &Decoys,
        null: Null,
        indices: &[u64],
        run: &Run,
    ) -> Result<Vec<f64>> {
        let search = |&index: &u64| {
            let (labels, taken) = decoys.data_set(index);
            let table = Table::new(labels, &self.problem.layout, null, run)?;
            let cx = self.context(&table, &table.labels, decoys, &taken);
            let best = best_score(&self.candidates(cx, run)?).max(self.measure.least_score(cx));
            run.advance(1);
            Ok(best)
        };
        // Two data sets at a time bound the memory; the search of each is parallel too.
        let pairs = (indices.chunks(2)).map(|pair| pair.par_iter().map(search).collect());
        Ok(pairs.collect::<Result<Vec<Vec<f64>>>>()?.concat())
    }

    fn context<'a>(
        &'a self,
        table: &'a Table,
        unmasked: &'a Array2<f64>,
        decoys: &'a Decoys,
        taken: &'a [usize],
    ) -> Context<'a> {
        Context {
            table,
            unmasked,
            decoys: decoys.without(taken),
            layout: &self.problem.searched,
            weights: self.problem.searched_weights(),
            settings: self.settings,
        }
    }

    /// Scored modules, in the order of their quick scores, which still tell modules apart when no
    /// decoy matches either.
    fn candidates(&self, cx: Context, run: &Run) -> Result<Vec<Module>> {
        let reached = match self.method {
            Method::Grower => paper::grow(cx, self.measure, run)?,
            Method::Splitter => paper::split(cx, self.measure, run)?,
            Method::Auto => {
                let climbed: Vec<Option<Module>> = (self.measure.seeds(cx, run)?.into_par_iter())
                    .map(|seed| run.check().map(|()| self.climb(cx, seed)))
                    .collect::<Result<_>>()?;
                distinct(climbed.into_iter().flatten().collect())
            }
        };
        (reached.into_par_iter())
            .map(|module| run.check().map(|()| self.scored(cx, module)))
            .collect()
    }

    fn climb(&self, cx: Context, seed: Module) -> Option<Module> {
        let holds_promise = |module: &Module| {
            cx.is_large_enough(module) && module.score > self.measure.least_score(cx)
        };
        self.measure.climb(cx, seed).filter(holds_promise)
    }

    fn scored(&self, cx: Context, module: Module) -> Module {
        let score = self.measure.score(cx, &module);
        module.scored(score - (self.settings.variants.len() as f64).ln())
    }

    fn with_memberships(&self, cx: Context, module: Module) -> (Module, Vec<f64>) {
        let memberships = self.measure.memberships(cx, &module);
        (module, memberships)
    }

    /// The modules that score above `bar`, from the first round's `candidates` on.
    fn accept(
        &self,
        mut table: Table,
        mut candidates: Vec<Module>,
        decoys: &Decoys,
        bar: f64,
        run: &Run,
    ) -> Result<Vec<(Module, Vec<f64>)>> {
        let (labels, layout) = (&self.problem.labels, &self.problem.layout);
        let mut accepted: Vec<(Module, Vec<f64>)> = Vec::new();
        for _ in 0..MAX_ROUNDS {
            candidates.retain(|module| module.score > bar);
            let near_best = bar + SHARE_OF_BEST * (best_score(&candidates) - bar);
            let mut is_distorted = vec![false; layout.n_units()];
            for module in candidates.iter().filter(|m| m.score >= near_best) {
                (module.units.iter()).for_each(|&unit| is_distorted[unit] = true);
            }
            let is_accepted = |module: &Module| {
                let is_elsewhere = || !module.units.iter().any(|&unit| is_distorted[unit]);
                module.score > bar && (module.score >= near_best || is_elsewhere())
            };
            let mut masked: Vec<usize> = Vec::new();
            for candidate in candidates {
                run.check()?;
                let cx = self.context(&table, labels, decoys, &[]);
                let current = if shared(&masked, &candidate.units) == 0 {
                    Some(candidate)
                } else if self.measure.start() == Start::Path {
                    // A climb keeps its path, which the masked module may have chosen.
                    None
                } else {
                    self.climb(cx, candidate).map(|m| self.scored(cx, m))
                };
                let Some(core) = current.filter(is_accepted) else {
                    continue;
                };
                let (core, module) = self.finish(cx, core, bar);
                let is_new = !accepted.iter().any(|(other, _)| other.same_as(&module));
                if cx.is_large_enough(&module) && is_new {
                    accepted.push(self.with_memberships(cx, module.clone()));
                }
                table.mask(&[&core, &module]);
                masked.extend(core.units);
            }
            if masked.is_empty() {
                break;
            }
            table = table.refit(layout, run)?;
            candidates = self.candidates(self.context(&table, labels, decoys, &[]), run)?;
        }
        Ok(accepted)
    }

    /// Two modules that agree on the units that they share climb to their union. This takes one of
    /// them out again, and returns it as scored and as settled. The other is found later.
    fn finish(&self, cx: Context, mut core: Module, bar: f64) -> (Module, Module) {
        let mut rivals = Vec::new();
        while let Some((part, others)) = self.measure.divide(cx, &core) {
            let part = self.scored(cx, part);
            if part.score <= bar || part.genes.len() >= core.genes.len() {
                break;
            }
            rivals.extend(others);
            core = part;
        }
        rivals.sort_unstable();
        let mut module = self.measure.settle(cx, &core);
        let is_in = |genes: &[usize], gene: &usize| genes.binary_search(gene).is_ok();
        (module.genes).retain(|gene| is_in(&core.genes, gene) || !is_in(&rivals, gene));
        if self.settings.threshold.is_some() {
            module = self.measure.within_threshold(cx, module);
        }
        (core, module)
    }
}

fn best_score(modules: &[Module]) -> f64 {
    modules
        .iter()
        .map(|m| m.score)
        .fold(f64::NEG_INFINITY, f64::max)
}
