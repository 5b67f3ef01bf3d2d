//! Distance and state modules, as boxes: one interval of bins on each unit.

use crate::local::context::Context;
use crate::local::evidence::{excess, ln_choose};
use crate::local::module::Module;
use crate::local::null::Cohort;
use crate::local::observed::is_most;
use crate::local::table::MISSING;

const MAX_STEPS: usize = 24;
/// What a unit adds to the log of the number of connected sets, roughly.
const UNIT_COST: f64 = 1.5;
/// Until the members settle, a gene is forgiven a miss, so that a poor interval can move.
const LENIENT_SHARE: f64 = 0.95;
/// Once they settle, a unit must hold this share of them, and give this share of the usual gain.
const LEAST_SHARE: f64 = 0.7;
const LEAST_GAIN: f64 = 0.2;

/// Where a box's intervals come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intervals {
    /// Each is the one that the members crowd into.
    Fitted,
    /// Each holds the module's state alone.
    Given,
}

/// The interval on one unit.
#[derive(Debug, Clone, Copy)]
pub struct Side {
    pub unit: usize,
    pub first: usize,
    pub last: usize,
    /// Members inside, members observed, and all genes inside.
    inside: f64,
    observed: f64,
    pub all_inside: f64,
    /// The evidence that members are inside more often than their rates explain.
    gain: f64,
    pub cost: f64,
}

impl Side {
    fn fit(
        cx: Context,
        kind: Intervals,
        module: &Module,
        cohort: Cohort,
        unit: usize,
    ) -> Option<Self> {
        let row = &cx.table.rows[unit];
        let mut counts = [0_u32; 256];
        module
            .genes
            .iter()
            .for_each(|&gene| counts[row.codes[gene] as usize] += 1);
        let observed = module.genes.len() as f64 - f64::from(counts[MISSING as usize]);
        if observed == 0.0 {
            return None;
        }
        let n_bins = row.bins.len();
        let (first, last, cost) = if kind == Intervals::Given {
            let bin = row.bin_of(module.variant)?;
            (bin, bin, 0.0)
        } else {
            let chances = cx.table.chances(unit, cohort);
            let surplus = (0..n_bins).map(|bin| f64::from(counts[bin]) - observed * chances[bin]);
            let (first, last) = best_stretch(surplus);
            (first, last, ((n_bins * (n_bins + 1) / 2) as f64).ln())
        };
        let inside = f64::from(counts[first..=last].iter().sum::<u32>());
        let chance = row.chance(first, last, cx.table.fit.rates.of_cohort(unit, cohort));
        Some(Self {
            unit,
            first,
            last,
            inside,
            observed,
            all_inside: row.bins[first..=last]
                .iter()
                .map(|bin| bin.count as f64)
                .sum(),
            gain: excess(inside, observed * chance, observed),
            cost,
        })
    }

    /// The lowest and the highest label inside.
    pub fn range(&self, cx: Context) -> (f64, f64) {
        let bins = &cx.table.rows[self.unit].bins;
        (bins[self.first].low, bins[self.last].high)
    }

    pub fn holds(&self, code: u8) -> bool {
        (self.first..=self.last).contains(&(code as usize))
    }

    /// The gain if all genes were alike.
    fn plain_gain(&self, cx: Context) -> f64 {
        excess(
            self.inside,
            self.observed * self.share_of_all(cx),
            self.observed,
        )
    }

    pub fn share_of_all(&self, cx: Context) -> f64 {
        self.all_inside / cx.table.rows[self.unit].observed as f64
    }

    fn share_of_others(&self, cx: Context) -> f64 {
        let others = cx.table.rows[self.unit].observed as f64 - self.observed;
        (self.all_inside - self.inside + 0.5) / (others + 1.0)
    }

    /// The log likelihood ratios of membership, for a label inside and outside.
    fn weights(&self, cx: Context, misses: Misses) -> (f32, f32) {
        let largest_share = if misses == Misses::Forgiven {
            LENIENT_SHARE
        } else {
            1.0
        };
        let member = ((self.inside + 0.25) / (self.observed + 0.5)).min(largest_share);
        // An interval that only members reach must not outweigh all the other units.
        let other = self
            .share_of_others(cx)
            .max(self.share_of_all(cx) / 5.0)
            .min(member);
        (
            (member / other).ln() as f32,
            ((1.0 - member) / (1.0 - other)).ln() as f32,
        )
    }
}

/// The run of entries with the largest sum.
fn best_stretch(values: impl Iterator<Item = f64>) -> (usize, usize) {
    let (mut best, mut stretch) = (f64::NEG_INFINITY, (0, 0));
    let (mut sum, mut start) = (0.0, 0);
    for (i, value) in values.enumerate() {
        if sum <= 0.0 {
            (sum, start) = (0.0, i);
        }
        sum += value;
        if sum > best {
            (best, stretch) = (sum, (start, i));
        }
    }
    stretch
}

pub fn fit_sides(cx: Context, kind: Intervals, module: &Module, units: &[usize]) -> Vec<Side> {
    let cohort = cx.table.fit.rates.cohort(&module.genes);
    units
        .iter()
        .filter_map(|&unit| Side::fit(cx, kind, module, cohort, unit))
        .collect()
}

/// What a label outside its interval costs a gene.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Misses {
    /// Little, until the members settle.
    Forgiven,
    /// What the members' own misses suggest.
    Weighed,
}

/// Alternates between the best units for the members and the best members for the units.
pub fn climb(
    cx: Context,
    kind: Intervals,
    mut module: Module,
    mut misses: Misses,
) -> Option<Module> {
    for step in 0..MAX_STEPS {
        let settled = misses != Misses::Forgiven;
        let mut sides = fit_sides(cx, kind, &module, &cx.layout.surroundings(&module.units));
        let mut least_gain = 0.0;
        if settled {
            sides.retain(|side| side.inside >= LEAST_SHARE * side.observed);
            let own = sides
                .iter()
                .filter(|side| module.units.contains(&side.unit));
            least_gain =
                LEAST_GAIN * own.map(|side| side.gain).sum::<f64>() / module.units.len() as f64;
        }
        let net = |side: &Side| {
            // Members that do what most other genes do on a unit do not agree there.
            let is_usual = kind == Intervals::Fitted && side.share_of_others(cx) > 0.5;
            let gain = if is_usual { 0.0 } else { side.gain };
            (side.unit, gain - (side.cost + UNIT_COST).max(least_gain))
        };
        let units = cx
            .layout
            .best_connected(&sides.iter().map(net).collect::<Vec<_>>(), 0.0);
        sides.retain(|side| units.binary_search(&side.unit).is_ok());
        if units.len() < 2 {
            return None;
        }

        let genes = members(cx, &sides, module.genes.len(), misses);
        if genes.len() < 2 {
            return None;
        }
        let steady =
            units == module.units && genes.len().abs_diff(module.genes.len()) * 50 <= genes.len();
        let cost = sides.iter().map(|side| side.cost).sum::<f64>() + cx.layout.cost(units.len());
        let evidence: f64 = sides.iter().map(|side| side.plain_gain(cx)).sum();
        let score = evidence - cost - ln_choose(cx.table.n_genes(), module.genes.len());
        let unchanged = steady && genes == module.genes;
        module = Module {
            genes,
            units,
            score,
            ..module
        };
        if settled && (unchanged || (steady && score < 0.0)) {
            break;
        }
        if !settled && (steady || step >= MAX_STEPS / 2) {
            misses = Misses::Weighed;
        }
    }
    Some(module)
}

/// The genes that are likelier members than not.
fn members(cx: Context, sides: &[Side], so_far: usize, misses: Misses) -> Vec<usize> {
    let n_genes = cx.table.n_genes();
    let (mut ratios, mut missing) = (vec![0.0_f32; n_genes], vec![0_u16; n_genes]);
    for side in sides {
        let row = &cx.table.rows[side.unit];
        let (inside, outside) = side.weights(cx, misses);
        let (first, width) = (side.first as u8, (side.last - side.first) as u8);
        // A seed is a slice of its module, and widens only if the next bins are half inside.
        let is_continuous = row.bins.iter().any(|bin| bin.low < bin.high);
        let beside = if misses == Misses::Forgiven && is_continuous {
            inside / 2.0
        } else {
            outside
        };
        for (ratio, &code) in ratios.iter_mut().zip(&row.codes) {
            let place = code.wrapping_sub(first);
            let unless_inside = if place.wrapping_add(1) <= width + 2 {
                beside
            } else {
                outside
            };
            let unless_missing = if place <= width {
                inside
            } else {
                unless_inside
            };
            *ratio += if code == MISSING { 0.0 } else { unless_missing };
        }
        if row.observed < n_genes {
            for (missing, &code) in missing.iter_mut().zip(&row.codes) {
                *missing += u16::from(code == MISSING);
            }
        }
    }
    let odds = ((n_genes - so_far + 1) as f32 / so_far as f32)
        .ln()
        .max(0.0);
    (0..n_genes)
        .filter(|&g| ratios[g] > odds && is_most(sides.len() - missing[g] as usize, sides.len()))
        .collect()
}
