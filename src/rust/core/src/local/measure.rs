//! What a search needs of a measure. Each is in a file of its own, under `measures`.

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::context::Context;
use super::evidence::beyond_chance;
use super::module::Module;
use super::rule::Rule;
use crate::error::Result;
use crate::run::Run;

/// The size of the module that [`Measure::reach`] speaks of, and the chance of its pattern.
const REACH_UNITS: usize = 5;
const REACH_CHANCE: f64 = 1e-3;

/// The search that needs no threshold.
pub trait Measure: Criterion {
    /// Where the climbs start.
    fn seeds(&self, cx: Context, run: &Run) -> Result<Vec<Module>>;

    /// The module near `seed`, with a quick and generous score.
    fn climb(&self, cx: Context, seed: Module) -> Option<Module>;

    /// The evidence against the null, in nats, less what it takes to name the pattern.
    fn score(&self, cx: Context, module: &Module) -> f64;

    /// A module that scores no more than this is not worth comparing with the decoys'.
    fn least_score(&self, _: Context) -> f64 {
        0.0
    }

    /// If `module` is the union of two: one of them, and genes that are known to be the other's.
    fn divide(&self, _: Context, _: &Module) -> Option<(Module, Vec<usize>)> {
        None
    }

    /// The last word on the members and units of a significant module.
    fn settle(&self, _: Context, module: &Module) -> Module {
        module.clone()
    }

    /// How closely each member follows the module, where 1 is perfectly.
    fn memberships(&self, cx: Context, module: &Module) -> Vec<f64>;

    /// Modules of one unit. Decoys keep each unit's labels, so they say nothing of these.
    fn single_units(&self, _: Context) -> Vec<Module> {
        Vec::new()
    }

    /// What it takes to name a pattern on so many units.
    fn cost(&self, cx: Context, n_units: usize) -> f64;

    /// What it takes to score `bar`: the genes that must share a rare pattern on a few units.
    fn reach(&self, cx: Context, bar: f64) -> f64 {
        let total = cx.table.n_genes();
        let needed = bar + self.cost(cx, REACH_UNITS.min(cx.layout.n_units()));
        let expected = REACH_CHANCE * total as f64;
        let is_enough = |&n: &usize| {
            let analytic = beyond_chance(n, expected, total);
            let counted = cx.decoys.evidence(n, (10.0 * expected) as usize);
            analytic >= needed && (cx.table.null.is_independent() || counted >= needed)
        };
        let fewest = (cx.settings.min_genes..=total).find(is_enough);
        fewest.map_or(f64::NAN, |n| n as f64)
    }
}

/// How Grower and Splitter start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// From k-means on so many units. With `scaled`, each gene is standardised first.
    Clusters { n_units: usize, scaled: bool },
    /// From all genes on one unit.
    Unit,
    /// From all genes on a path from ancestor to descendant, which the module stays.
    Path,
}

/// One gene's labels on the units of a module, from ancestor to descendant.
pub struct Series {
    pub labels: Vec<f64>,
    /// Whatever the measure would otherwise work out again for each pair.
    pub prepared: Option<Vec<f64>>,
}

/// The measure as the paper defines it (Dc, in its section 2), and a threshold on that.
pub trait Criterion: Sync {
    fn start(&self) -> Start;

    fn series(&self, labels: Vec<f64>) -> Series {
        let prepared = None;
        Series { labels, prepared }
    }

    /// The largest Dc that `gene` has, alone or with one of `others`. NaN if it has none.
    fn worst(&self, gene: &Series, others: &[Series], variant: f64) -> f64;

    /// The largest Dc that `threshold` allows on so many units.
    fn limit(&self, threshold: f64, n_units: f64) -> f64 {
        (threshold * n_units + 1e-9).floor()
    }

    /// How far each of `genes` is from the module, where 1 is the threshold; ∞ if it cannot join.
    fn deviations(&self, rule: &Rule, genes: &[usize]) -> Vec<f64>;

    /// How much each member strays on one unit, in or beside the module: above 1, it disagrees.
    /// NaN where it is not observed.
    fn discords(&self, rule: &Rule, unit: usize) -> Vec<f64>;

    /// Dc of the columns of `labels`.
    fn value(&self, labels: ArrayView2<f64>, variant: f64, run: &Run) -> Result<f64> {
        let genes: Vec<Series> = (labels.columns().into_iter())
            .map(|gene| self.series(gene.to_vec()))
            .collect();
        (genes.par_iter().enumerate())
            .map(|(i, gene)| run.check().map(|()| self.worst(gene, &genes[..i], variant)))
            .try_reduce(|| f64::NAN, |a, b| Ok(a.max(b)))
    }

    fn rule<'a>(&self, cx: Context<'a>, module: &'a Module) -> Rule<'a> {
        let threshold = cx.settings.threshold.expect("R supplies one");
        let scaled = matches!(self.start(), Start::Clusters { scaled: true, .. });
        let limit = self.limit(threshold, module.units.len() as f64);
        Rule::new(cx, module, limit, scaled)
    }

    /// Those of `genes` within `slack` times the threshold of the module's centre.
    fn passing(&self, cx: Context, module: &Module, genes: &[usize], slack: f64) -> Vec<usize> {
        let deviations = self.deviations(&self.rule(cx, module), genes);
        let passes = |(&gene, deviation): (&usize, f64)| (deviation <= slack).then_some(gene);
        genes.iter().zip(deviations).filter_map(passes).collect()
    }

    /// Takes genes from the centre outwards while Dc stays within the threshold.
    fn within_threshold(&self, cx: Context, module: Module) -> Module {
        let rule = self.rule(cx, &module);
        let deviations = self.deviations(&rule, &module.genes).into_iter();
        let mut order: Vec<(f64, usize)> = deviations.zip(module.genes.clone()).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut genes, mut kept) = (Vec::new(), Vec::new());
        for (_, gene) in order {
            let labels = rule.units.iter().map(|&unit| cx.unmasked[[unit, gene]]);
            let own = self.series(labels.collect());
            if self.worst(&own, &kept, module.variant).max(0.0) <= rule.limit {
                genes.push(gene);
                kept.push(own);
            }
        }
        Module::new(genes, module.units.clone(), module.variant).scored(module.score)
    }
}
