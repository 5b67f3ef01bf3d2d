//! Dc1: the largest L1 distance between two genes. A distance over fewer units, because labels
//! are missing, is scaled up to all of them.

use super::boxes::{self, Intervals, Misses};
use super::{anchors, box_score, grid, sharpen, split};
use crate::error::Result;
use crate::local::context::Context;
use crate::local::measure::{Criterion, Measure, Series, Start};
use crate::local::module::Module;
use crate::local::observed::{median, moments};
use crate::local::rule::{Rule, RADIUS};
use crate::run::Run;

/// A part replaces a module only if it scores this much more for each gene.
const PURER: f64 = 1.15;

pub struct Distance;

impl Measure for Distance {
    fn seeds(&self, cx: Context, run: &Run) -> Result<Vec<Module>> {
        Ok([grid::dense_cells(cx, run)?, anchors::in_pieces(cx, run)?].concat())
    }

    fn climb(&self, cx: Context, seed: Module) -> Option<Module> {
        boxes::climb(cx, Intervals::Fitted, seed, Misses::Forgiven)
    }

    fn score(&self, cx: Context, module: &Module) -> f64 {
        box_score::score(cx, Intervals::Fitted, module)
    }

    fn divide(&self, cx: Context, module: &Module) -> Option<(Module, Vec<usize>)> {
        let part = split::best_part(cx, module)?;
        let per_gene = self.score(cx, &part) / part.genes.len() as f64;
        (per_gene >= PURER * module.score / module.genes.len() as f64).then(|| (part, Vec::new()))
    }

    fn settle(&self, cx: Context, core: &Module) -> Module {
        let mut module = core.clone();
        module.units = sharpen::units(cx, core);
        module.genes = sharpen::members(cx, &module).unwrap_or(module.genes);
        module
    }

    /// One less a gene's distance from the members' median, as a share of the average gene's.
    fn memberships(&self, cx: Context, module: &Module) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; cx.table.n_genes()];
        for &unit in &module.units {
            let labels = cx.unmasked.row(unit).to_vec();
            let centre = median(module.genes.iter().map(|&gene| labels[gene]));
            let sd = moments(&labels).1.max(1e-300);
            for (sum, x) in sums.iter_mut().zip(labels).filter(|(_, x)| !x.is_nan()) {
                *sum = [sum[0] + (x - centre).abs() / sd, sum[1] + 1.0];
            }
        }
        let gaps: Vec<f64> = sums.iter().map(|[sum, n]| sum / n).collect();
        let usual = moments(&gaps).0.max(1e-300);
        (module.genes.iter())
            .map(|&gene| 1.0 - gaps[gene] / usual)
            .collect()
    }

    fn cost(&self, cx: Context, n_units: usize) -> f64 {
        let n_bins = median(cx.table.rows.iter().map(|row| row.bins.len().max(1) as f64));
        n_units as f64 * (n_bins * (n_bins + 1.0) / 2.0).ln() + cx.layout.cost(n_units)
    }
}

impl Criterion for Distance {
    fn start(&self) -> Start {
        Start::Clusters {
            n_units: 3,
            scaled: false,
        }
    }

    fn worst(&self, gene: &Series, others: &[Series], _: f64) -> f64 {
        let distance = |other: &Series| {
            let gaps = std::iter::zip(&gene.labels, &other.labels).map(|(x, y)| (x - y).abs());
            let (sum, n) = (gaps.filter(|gap| !gap.is_nan()))
                .fold((0.0, 0.0), |(sum, n), gap| (sum + gap, n + 1.0));
            sum * (gene.labels.len() as f64 / n)
        };
        others.iter().map(distance).fold(f64::NAN, f64::max)
    }

    fn limit(&self, threshold: f64, n_units: f64) -> f64 {
        threshold * n_units
    }

    fn deviations(&self, rule: &Rule, genes: &[usize]) -> Vec<f64> {
        let allowed = (RADIUS * rule.limit).max(1e-300) / rule.units.len() as f64;
        let centre = rule.centre();
        let gap = |unit: usize, x: f64| (x - centre[unit]).abs();
        rule.summed(genes, gap, |sum, observed| sum / observed / allowed)
    }

    fn discords(&self, rule: &Rule, unit: usize) -> Vec<f64> {
        rule.gaps(unit, rule.limit / rule.units.len() as f64)
    }
}
