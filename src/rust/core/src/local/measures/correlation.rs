//! Dc2: one less the smallest Spearman correlation between two genes.
//!
//! The search looks for genes whose residuals follow one template, up to shift and scale. Under the
//! null, each member's correlation with the mean of the members before it is independent of those
//! members. With S the sum of the n - 1 values of -log p,
//!
//! score = (Fisher's combination of S) - log C(m, n) - cost of the units.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::anchors;
use super::template::{with_stragglers, Pattern, Sums, Template};
use crate::error::Result;
use crate::local::context::Context;
use crate::local::evidence::{combined, likely_members, ln_choose, surprise};
use crate::local::measure::{Criterion, Measure, Series, Start};
use crate::local::module::Module;
use crate::local::observed::{evenly, is_constant, is_most, median, moments};
use crate::local::residuals::{effective_units, normal_score, FEWEST_UNITS};
use crate::local::rule::{Rule, RADIUS};
use crate::run::Run;

const MAX_STEPS: usize = 12;
/// The nats that a module pays for each place where it ends. A clade has one, the whole tree none.
const CUT: f64 = 3.0;
/// A member's correlation with the template has at least this normal score.
const LEAST_Z: f64 = 2.3;
/// The nats that it takes to name a template's value on one unit.
const TEMPLATE_COST: f64 = 2.0;
/// The score bounds the chance of a module loosely, so one a little below 0 may beat the decoys.
const LEAST_SCORE: f64 = -3.0;
/// No gene counts for more than this times the usual member, nor the best for more than the
/// second, so that two copies make no module.
const MOST_TIMES_USUAL: f64 = 3.0;
/// A member is observed on most of a module's units, or on most of this many.
const ENOUGH_UNITS: usize = 40;
/// A member is compared one by one with at most this many others.
const COMPARED: usize = 9;
/// Its median correlation with them is at least this share of the usual member's.
const COHESION: f64 = 2.0 / 3.0;
/// The genes of the module that [`Measure::reach`] speaks of.
const REACH_GENES: usize = 10;

pub struct Correlation;

/// A module's residuals and weights, on its units.
struct Block {
    genes: Vec<Vec<f64>>,
    /// For each gene, the weighted sum of its ties' variances.
    doubts: Vec<f64>,
    weights: Vec<f64>,
    template: Template,
}

impl Block {
    fn new(cx: Context, module: &Module) -> Self {
        let (units, residuals) = (&module.units, &cx.table.fit.residuals);
        let of_gene = |&g: &usize| {
            units
                .iter()
                .map(|&u| f64::from(residuals.means[[u, g]]))
                .collect()
        };
        let doubt = |&g: &usize| {
            units
                .iter()
                .map(|&u| f64::from(residuals.doubts[[u, g]]) * cx.weights[u])
                .sum()
        };
        let genes: Vec<Vec<f64>> = module.genes.iter().map(of_gene).collect();
        Self {
            doubts: module.genes.iter().map(doubt).collect(),
            weights: units.iter().map(|&unit| cx.weights[unit]).collect(),
            template: Template::of(&genes, units.len()),
            genes,
        }
    }

    /// Each member's regression on the others, and their template.
    fn fits(&mut self) -> Vec<(Sums, Vec<f64>)> {
        let fit = |(gene, &doubt): (&Vec<f64>, &f64)| {
            let (sums, others) = self.template.against_others(gene, &self.weights);
            (sums.doubting(doubt), others)
        };
        self.genes.iter().zip(&self.doubts).map(fit).collect()
    }
}

impl Measure for Correlation {
    fn seeds(&self, cx: Context, run: &Run) -> Result<Vec<Module>> {
        Ok([
            anchors::in_small_windows(cx, run)?,
            anchors::in_pieces(cx, run)?,
        ]
        .concat())
    }

    /// Alternates between the best members for the units and the best units for the members.
    fn climb(&self, cx: Context, mut module: Module) -> Option<Module> {
        let mut last: Option<Module> = None;
        for step in 0..MAX_STEPS {
            let before = module.clone();
            module.genes = members(cx, &module);
            module.genes = cohesive(cx, &module);
            if module.genes.len() < 2 {
                break;
            }
            if step > 0 && cx.is_large_enough(&module) {
                let score = analytic_score(cx, &module);
                let has_stalled = last.as_ref().is_some_and(|last| score <= last.score);
                if has_stalled && score < LEAST_SCORE {
                    break;
                }
                last = Some(module.clone().scored(score));
            }
            module.units = cx.layout.best_connected(&unit_gains(cx, &module), CUT);
            let is_steady = module.genes == before.genes && module.units == before.units;
            if module.units.len() < FEWEST_UNITS || (is_steady && step > 0) {
                break;
            }
        }
        last
    }

    fn least_score(&self, cx: Context) -> f64 {
        if cx.table.null.has_independent_residuals() {
            LEAST_SCORE
        } else {
            0.0
        }
    }

    fn score(&self, cx: Context, module: &Module) -> f64 {
        let analytic = analytic_score(cx, module);
        if analytic < 0.0 || cx.table.null.has_independent_residuals() {
            return analytic;
        }
        let (pattern, n_units) = (Pattern::of(cx, module, 0.25), module.units.len());
        let everyone: Vec<usize> = (0..cx.table.n_genes()).collect();
        let count = |matches: Vec<bool>| matches.into_iter().filter(|&is| is).count();
        let real = count(pattern.matches(cx.table.labels.view()));
        let decoys = count(
            cx.decoys
                .values(&everyone, |labels| pattern.matches(labels)),
        );
        analytic.min(cx.decoys.evidence(real, decoys) - self.cost(cx, n_units))
    }

    fn settle(&self, cx: Context, module: &Module) -> Module {
        // The members that vary least are the ones that the null absorbs, and the noisiest too.
        with_stragglers(cx, module, 2.0)
    }

    /// Each gene's correlation with the mean of the others.
    fn memberships(&self, cx: Context, module: &Module) -> Vec<f64> {
        let fits = Block::new(cx, module).fits();
        fits.iter().map(|(sums, _)| sums.correlation()).collect()
    }

    fn cost(&self, cx: Context, n_units: usize) -> f64 {
        TEMPLATE_COST * (n_units + 1) as f64 + cx.layout.cost(n_units)
    }

    /// The correlation that a few genes need with each other, over the whole tree.
    fn reach(&self, cx: Context, bar: f64) -> f64 {
        let (total, weights) = (cx.table.n_genes(), cx.weights.iter());
        let observed: usize = cx.table.rows.iter().map(|row| row.observed).sum();
        let n_units =
            effective_units(weights.copied()) * (observed as f64 / cx.table.labels.len() as f64);
        let is_enough = |&r: &f64| {
            let with_mean = |k: f64| r * (k / (1.0 + (k - 1.0) * r)).sqrt();
            let of_gene = |k: usize| surprise(normal_score(with_mean(k as f64), n_units));
            let evidence = combined((1..REACH_GENES).map(of_gene).sum(), REACH_GENES - 1);
            total >= REACH_GENES && evidence - ln_choose(total, REACH_GENES) > bar
        };
        let least = (1..100).map(|r| f64::from(r) / 100.0).find(is_enough);
        least
            .filter(|_| cx.table.null.has_independent_residuals())
            .unwrap_or(f64::NAN)
    }
}

/// For each unit, the log likelihood ratio of two accounts of the members' residuals there: that
/// each follows its own line through a shared normal value, or that they are independent. No line
/// is fitted to the label that it predicts.
fn unit_gains(cx: Context, module: &Module) -> Vec<(usize, f64)> {
    let mut block = Block::new(cx, module);
    let (fits, spread) = (block.fits(), moments(&block.template.values()).1);
    let residuals = &cx.table.fit.residuals;
    let mean_weight = moments(&block.weights).0;
    // For each unit: the regression of what the intercepts leave on the slopes, and the squares.
    let of_unit = |unit: usize| {
        let (mut rest, mut squares) = (Sums::default(), 0.0);
        let place = module.units.binary_search(&unit).ok();
        for (&gene, (sums, others)) in module.genes.iter().zip(&fits) {
            let (mut sums, y) = (*sums, f64::from(residuals.means[[unit, gene]]));
            if let Some(place) = place {
                sums.add(others[place], y, -cx.weights[unit]);
            }
            if sums.count >= 2.0 && !y.is_nan() {
                let (intercept, slope) = sums.line();
                let doubt = f64::from(residuals.doubts[[unit, gene]]);
                rest.add(slope * spread, y - intercept, 1.0);
                rest = rest.doubting(doubt);
                squares += y * y + doubt;
            }
        }
        (rest, squares)
    };
    let units: Vec<(Sums, f64)> = (0..cx.layout.n_units()).map(of_unit).collect();
    let noise = |rest: &Sums| (rest.yy - rest.ty * rest.ty / rest.tt.max(1e-9)) / (rest.n - 1.0);
    let own = module.units.iter().map(|&unit| &units[unit].0);
    let usual = median(own.filter(|rest| rest.n > 1.0).map(noise)).max(1e-3);
    let gain = |(unit, (rest, squares)): (usize, &(Sums, f64))| {
        if rest.n < 2.0 {
            return (unit, 0.0);
        }
        let (n, shared) = (rest.n, cx.weights[unit] / mean_weight);
        // The shared value has variance `shared`, and is integrated out.
        let signal = shared * rest.tt / usual;
        let left = rest.yy - rest.ty * rest.ty * shared / usual / (1.0 + signal);
        // Each account fits its own noise, but a tight module must stay nearly as tight.
        let variance = (left / n).clamp(1e-3, 3.0 * usual);
        let together = left / variance + n * variance.ln() + signal.ln_1p();
        (
            unit,
            (n + n * (squares / n).max(1e-3).ln() - together) / 2.0,
        )
    };
    units.iter().enumerate().map(gain).collect()
}

/// The genes that follow the template more closely than the other genes do. Real genes all
/// correlate a little, so those others set the scale, if it is wider than the null's.
fn members(cx: Context, module: &Module) -> Vec<usize> {
    let (mut block, n_units) = (Block::new(cx, module), module.units.len());
    let residuals = &cx.table.fit.residuals;
    let (means, doubts) = (residuals.means.view(), Some(&residuals.doubts));
    let mut all = Sums::of_all(
        &block.template.values(),
        means,
        doubts,
        &module.units,
        &block.weights,
    );
    for (&gene, (sums, _)) in module.genes.iter().zip(block.fits()) {
        all[gene] = sums;
    }
    let is_eligible = |&gene: &usize| is_most(all[gene].count as usize, n_units.min(ENOUGH_UNITS));
    let eligible: Vec<usize> = (0..all.len()).filter(is_eligible).collect();
    let is_member = |gene: &usize| module.genes.binary_search(gene).is_ok();
    let sample = eligible.iter().step_by(eligible.len().div_ceil(500).max(1));
    let others: Vec<f64> = sample
        .filter(|gene| !is_member(gene))
        .map(|&g| all[g].z())
        .collect();
    let centre = median(others.iter().copied()).max(0.0);
    let scale = (1.4826 * median(others.iter().map(|z| (z - centre).abs()))).max(1.0);
    // A member is nearer to the usual member than to a gene that does not follow at all.
    let usual = median(module.genes.iter().map(|&gene| all[gene].correlation()));
    let least = usual / 2.0;
    let surprises = eligible.iter().filter_map(|&gene| {
        let (r, n) = (all[gene].correlation(), all[gene].count);
        let is_near = r > least && r * r * n > LEAST_Z * LEAST_Z * (1.0 - r * r);
        let z = is_near
            .then(|| (all[gene].z() - centre) / scale)
            .filter(|&z| z > LEAST_Z)?;
        (!is_constant(&cx.labels_of(gene, &module.units))).then(|| (gene, surprise(z)))
    });
    likely_members(surprises.collect(), eligible.len())
}

/// The members that correlate with most others, nearly as well as is usual. A few genes of
/// another module would otherwise hold each other in, through the template.
fn cohesive(cx: Context, module: &Module) -> Vec<usize> {
    let (block, n) = (Block::new(cx, module), module.genes.len());
    let others = evenly(n, COMPARED);
    let of_gene = |i: usize| {
        let with = |&j: &usize| Sums::of(&block.genes[j], &block.genes[i], &block.weights);
        let pairs = others.iter().filter(|&&j| j != i).map(with);
        median(
            pairs
                .filter(|sums| sums.count >= FEWEST_UNITS as f64)
                .map(|sums| sums.correlation()),
        )
    };
    let likeness: Vec<f64> = (0..n).map(of_gene).collect();
    let least = median(likeness.iter().copied()) * COHESION;
    let kept = (module.genes.iter().zip(likeness)).filter(|&(_, own)| own >= least);
    kept.map(|(&gene, _)| gene).collect()
}

fn analytic_score(cx: Context, module: &Module) -> f64 {
    let block = Block::new(cx, module);
    let (mut before, mut surprises) = (Template::empty(module.units.len()), Vec::new());
    for (i, (gene, &doubt)) in block.genes.iter().zip(&block.doubts).enumerate() {
        if i > 0 {
            let sums = Sums::of(&before.values(), gene, &block.weights);
            surprises.push(surprise(sums.doubting(doubt).z()));
        }
        before.add(gene, 1.0);
    }
    surprises.sort_by(f64::total_cmp);
    let second = surprises[surprises.len().saturating_sub(2)];
    let most = second.min(MOST_TIMES_USUAL * median(surprises.iter().copied()));
    let sum = surprises.iter().map(|surprise| surprise.min(most)).sum();
    let (n, cuts) = (module.genes.len(), cx.layout.frontier(&module.units).len());
    let cost = (CUT * cuts as f64).min(cx.layout.cost(module.units.len()));
    combined(sum, n - 1) - ln_choose(cx.table.n_genes(), n) - cost
}

/// Mid-ranks, centred and of length 1. NaN for a constant.
fn unit_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let centred = (2 * before + tied.len()) as f64 - values.len() as f64;
        tied.iter().for_each(|&i| ranks[i] = centred);
        before += tied.len();
    }
    let length = ranks.iter().map(|r| r * r).sum::<f64>().sqrt();
    ranks.iter().map(|r| r / length).collect()
}

impl Criterion for Correlation {
    fn start(&self) -> Start {
        Start::Clusters {
            n_units: 5,
            scaled: true,
        }
    }

    fn series(&self, labels: Vec<f64>) -> Series {
        let prepared = (!labels.iter().any(|x| x.is_nan())).then(|| unit_ranks(&labels));
        Series { labels, prepared }
    }

    fn worst(&self, gene: &Series, others: &[Series], _: f64) -> f64 {
        let dot = |x: &[f64], y: &[f64]| std::iter::zip(x, y).map(|(x, y)| x * y).sum::<f64>();
        let spearman = |other: &Series| {
            if let (Some(x), Some(y)) = (&gene.prepared, &other.prepared) {
                return dot(x, y);
            }
            let pairs = std::iter::zip(&gene.labels, &other.labels);
            let (x, y): (Vec<f64>, Vec<f64>) = pairs.filter(|(x, y)| !(*x - *y).is_nan()).unzip();
            if x.len() < 3 {
                return f64::NAN;
            }
            dot(&unit_ranks(&x), &unit_ranks(&y))
        };
        (1.0 - others.iter().map(spearman).fold(f64::NAN, f64::min)).clamp(0.0, 2.0)
    }

    fn limit(&self, threshold: f64, n_units: f64) -> f64 {
        let degrees = (n_units - 2.0).max(1.0);
        let student = StudentsT::new(0.0, 1.0, degrees).expect("positive degrees");
        let t = -student.inverse_cdf(threshold);
        1.0 - t / (degrees + t * t).sqrt()
    }

    fn deviations(&self, rule: &Rule, genes: &[usize]) -> Vec<f64> {
        let centre = rule.centre();
        let (centre_mean, centre_sd) = moments(&centre);
        rule.by_gene(genes, |labels| {
            if is_constant(labels) {
                return f64::NAN;
            }
            let (mean, sd) = moments(labels);
            let gap =
                |(x, c): (&f64, &f64)| ((x - mean) / sd - (c - centre_mean) / centre_sd).powi(2);
            let gaps = labels
                .iter()
                .zip(&centre)
                .map(gap)
                .filter(|gap| !gap.is_nan());
            let observed = labels.iter().filter(|x| !x.is_nan()).count() as f64;
            gaps.sum::<f64>() / observed / (2.0 * RADIUS * RADIUS * rule.limit)
        })
    }

    fn discords(&self, rule: &Rule, unit: usize) -> Vec<f64> {
        rule.gaps(unit, (2.0 * rule.limit).sqrt().min(0.6))
    }
}
