//! A threshold, as a test of one gene against a module's centre. The measures compare pairs of
//! genes, which is too slow for every step, so only [`within_threshold`] applies them exactly.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::local::measure::{is_constant, is_most, median, moments, Profile};
use crate::local::search::Context;
use crate::local::{Measure, Module};

/// Two genes this share of the threshold from the centre are seldom further than it apart.
const RADIUS: f64 = 0.7;
/// A unit belongs to a module when this share of the members agree on it.
pub const AGREEMENT: f64 = 0.8;

/// The largest Dc that the threshold allows on `n_units` units.
fn limit(cx: Context, n_units: usize) -> f64 {
    let (threshold, k) = (
        cx.settings.threshold.expect("R supplies one"),
        n_units as f64,
    );
    match cx.settings.measure {
        Measure::Distance => threshold * k,
        Measure::State | Measure::Trend => (threshold * k + 1e-9).floor(),
        Measure::Correlation => {
            let degrees = (k - 2.0).max(1.0);
            let student = StudentsT::new(0.0, 1.0, degrees).expect("positive degrees");
            let t = -student.inverse_cdf(threshold);
            1.0 - t / (degrees + t * t).sqrt()
        }
    }
}

pub struct Rule<'a, 'p> {
    cx: Context<'a, 'p>,
    module: &'a Module,
    /// From ancestor to descendant.
    units: Vec<usize>,
    limit: f64,
    /// For a correlation, each member's mean and standard deviation; otherwise (0, 1).
    scales: Vec<(f64, f64)>,
}

impl<'a, 'p> Rule<'a, 'p> {
    pub fn new(cx: Context<'a, 'p>, module: &'a Module) -> Self {
        let units = cx.layout.downwards(&module.units);
        let scale = |&gene: &usize| match cx.settings.measure {
            Measure::Correlation => moments(&cx.labels_of(gene, &units)),
            _ => (0.0, 1.0),
        };
        let scales = module.genes.iter().map(scale).collect();
        Self {
            cx,
            module,
            limit: limit(cx, units.len()),
            units,
            scales,
        }
    }

    fn members_on(&self, unit: usize) -> impl Iterator<Item = f64> + '_ {
        let members = self.module.genes.iter().zip(&self.scales);
        let labels = self.cx.table.labels.row(unit);
        members.map(move |(&gene, (mean, sd))| (labels[gene] - mean) / sd)
    }

    /// How far each of `genes` is from the module, where 1 is the threshold; ∞ if it cannot join.
    pub fn deviations(&self, genes: &[usize]) -> Vec<f64> {
        let (measure, n_units) = (self.cx.settings.measure, self.units.len());
        let mut centre: Vec<f64> = self
            .units
            .iter()
            .map(|&unit| median(self.members_on(unit)))
            .collect();
        match measure {
            Measure::Distance => {
                let allowed = (RADIUS * self.limit).max(1e-300) / n_units as f64;
                let gap = |unit: usize, x: f64| (x - centre[unit]).abs();
                return self.summed(genes, gap, |sum, observed| sum / observed / allowed);
            }
            Measure::State => {
                let miss = |_, x: f64| f64::from(x != self.module.variant && !x.is_nan());
                return self.summed(genes, miss, |sum, _| sum / (self.limit + 0.5));
            }
            Measure::Trend => {}
            Measure::Correlation => {
                let (mean, sd) = moments(&centre);
                centre.iter_mut().for_each(|x| *x = (*x - mean) / sd);
            }
        }
        let rows: Vec<_> = self
            .units
            .iter()
            .map(|&unit| self.cx.table.labels.row(unit))
            .collect();
        let mut labels = vec![0.0; n_units];
        let deviation = |&gene: &usize| {
            labels
                .iter_mut()
                .zip(&rows)
                .for_each(|(label, row)| *label = row[gene]);
            let observed = labels.iter().filter(|x| !x.is_nan()).count();
            let ratio = match measure {
                _ if !is_most(observed, n_units) => f64::NAN,
                Measure::Correlation if is_constant(&labels) => f64::NAN,
                Measure::Correlation => {
                    let (mean, sd) = moments(&labels);
                    let gaps = labels
                        .iter()
                        .zip(&centre)
                        .map(|(x, c)| ((x - mean) / sd - c).powi(2));
                    gaps.filter(|gap| !gap.is_nan()).sum::<f64>()
                        / observed as f64
                        / (2.0 * RADIUS * RADIUS * self.limit)
                }
                _ => measure.changes(&labels, self.module.variant) / (self.limit + 0.5),
            };
            if ratio.is_nan() {
                f64::INFINITY
            } else {
                ratio
            }
        };
        genes.iter().map(deviation).collect()
    }

    /// Deviations that `finish` makes of a sum of gaps and the number of labels. The labels are
    /// read unit by unit, as they are stored.
    fn summed(
        &self,
        genes: &[usize],
        gap: impl Fn(usize, f64) -> f64,
        finish: impl Fn(f64, f64) -> f64,
    ) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; genes.len()];
        for (place, &unit) in self.units.iter().enumerate() {
            let row = self.cx.table.labels.row(unit);
            let row = row.to_slice().expect("standard layout");
            for ([sum, observed], &gene) in sums.iter_mut().zip(genes) {
                // `max` turns the NaN of a missing label into 0.
                *sum += gap(place, row[gene]).max(0.0);
                *observed += f64::from(!row[gene].is_nan());
            }
        }
        let deviation = |[sum, observed]: [f64; 2]| {
            if is_most(observed as usize, self.units.len()) {
                finish(sum, observed)
            } else {
                f64::INFINITY
            }
        };
        sums.into_iter().map(deviation).collect()
    }

    /// Those of `genes` within `slack` times the threshold.
    pub fn passing(&self, genes: &[usize], slack: f64) -> Vec<usize> {
        let deviations = genes.iter().zip(self.deviations(genes));
        deviations
            .filter(|&(_, deviation)| deviation <= slack)
            .map(|(&gene, _)| gene)
            .collect()
    }

    /// How much each member strays on one unit, in or beside the module: above 1, it disagrees.
    /// NaN where it is not observed.
    pub fn discords(&self, unit: usize) -> Vec<f64> {
        let (cx, variant) = (self.cx, self.module.variant);
        let from_centre = |allowed: f64| {
            let centre = median(self.members_on(unit));
            self.members_on(unit)
                .map(|x| (x - centre).abs() / allowed.max(1e-300))
                .collect()
        };
        let flag = |label: f64, strays: bool| {
            if label.is_nan() {
                label
            } else {
                2.0 * f64::from(strays)
            }
        };
        match cx.settings.measure {
            Measure::Distance => from_centre(self.limit / self.units.len() as f64),
            Measure::Correlation => from_centre((2.0 * self.limit).sqrt().min(0.6)),
            Measure::State => self
                .members_on(unit)
                .map(|x| flag(x, x != variant))
                .collect(),
            Measure::Trend => {
                // Noise swaps neighbours, so the unit is compared with the units beyond them.
                let mut without: Vec<usize> =
                    self.units.iter().copied().filter(|&u| u != unit).collect();
                if without.len() > 4 {
                    without.retain(|&other| !cx.layout.neighbours(unit).any(|next| next == other));
                }
                let with = cx.layout.downwards(&[&without[..], &[unit]].concat());
                let changes = |gene, units: &[usize]| {
                    Measure::Trend.changes(&cx.labels_of(gene, units), variant)
                };
                (self.module.genes.iter().zip(self.members_on(unit)))
                    .map(|(&gene, x)| flag(x, changes(gene, &with) > changes(gene, &without)))
                    .collect()
            }
        }
    }
}

/// The share of the observed members that agree.
pub fn agreement(discords: &[f64]) -> f64 {
    let observed = discords.iter().filter(|x| !x.is_nan()).count();
    discords.iter().filter(|&&x| x <= 1.0).count() as f64 / observed.max(1) as f64
}

/// Takes genes from the centre outwards while the measure stays within the threshold.
pub fn within_threshold(cx: Context, module: Module) -> Module {
    let (measure, rule) = (cx.settings.measure, Rule::new(cx, &module));
    let mut order: Vec<(f64, usize)> = rule
        .deviations(&module.genes)
        .into_iter()
        .zip(module.genes.clone())
        .collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut kept: Vec<(usize, Profile)> = Vec::new();
    for (_, gene) in order {
        let own = measure.profile(
            rule.units
                .iter()
                .map(|&unit| cx.problem.labels[[unit, gene]])
                .collect(),
        );
        let fits = match measure {
            Measure::State | Measure::Trend => {
                measure.changes(&own.labels, module.variant) <= rule.limit
            }
            _ => !kept
                .iter()
                .any(|(_, other)| measure.between(&own, other) > rule.limit),
        };
        if fits {
            kept.push((gene, own));
        }
    }
    let genes = kept.into_iter().map(|(gene, _)| gene).collect();
    Module::new(genes, module.units.clone(), module.variant).scored(module.score)
}
