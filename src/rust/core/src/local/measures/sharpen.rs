//! The last word on who belongs to a distance module. Intervals clip the tails of the members'
//! noise, so genes are assigned once more, by the ratio of a normal density around the module's
//! centre to the density of the other genes there.

use crate::local::context::Context;
use crate::local::module::jaccard;
use crate::local::module::Module;
use crate::local::observed::{is_most, median, moments};

const STEPS: usize = 4;
/// The others' density is measured within this many standard deviations of the centre.
const WINDOW: f64 = 3.0;
/// Below this agreement with the significant core, the labels are too far from normal.
const LEAST_AGREEMENT: f64 = 0.5;
/// Members vary on a loose unit at least this share as much as all genes do, and this many times
/// more than on their usual unit.
const LOOSE_SHARE: f64 = 0.5;
const LOOSE_FACTOR: f64 = 3.0;

/// The core's units without the loose ones. Where other modules crowd a unit, the rest of the
/// genes are confined to the remaining ranks, and can seem to agree there.
pub fn units(cx: Context, core: &Module) -> Vec<usize> {
    let looseness = |&unit: &usize| {
        let labels = cx.unmasked.row(unit).to_vec();
        let own: Vec<f64> = core.genes.iter().map(|&gene| labels[gene]).collect();
        (moments(&own).1 / moments(&labels).1).min(f64::MAX)
    };
    let shares: Vec<f64> = core.units.iter().map(looseness).collect();
    let limit = LOOSE_SHARE.max(LOOSE_FACTOR * median(shares.iter().copied()));
    let gain = |(&unit, &share): (&usize, &f64)| (unit, if share > limit { -0.5 } else { 1.0 });
    let units = cx.layout.best_connected(
        &core.units.iter().zip(&shares).map(gain).collect::<Vec<_>>(),
        0.0,
    );
    if units.len() >= cx.settings.min_units {
        units
    } else {
        core.units.clone()
    }
}

/// `None` where a normal density does not describe the members, as with discrete labels.
pub fn members(cx: Context, core: &Module) -> Option<Vec<usize>> {
    let n_genes = cx.table.n_genes();
    let mut genes = core.genes.clone();
    for _ in 0..STEPS {
        let (mut ratios, mut observed) = (vec![0.0; n_genes], vec![0; n_genes]);
        for &unit in &core.units {
            let labels = cx.unmasked.row(unit).to_vec();
            let own: Vec<f64> = genes
                .iter()
                .map(|&g| labels[g])
                .filter(|x| !x.is_nan())
                .collect();
            let n = own.len() as f64;
            let (mean, sd) = moments(&own);
            let sd = sd * ((n + 1.0) / (n - 1.0)).sqrt();
            if !sd.is_normal()
                || cx.table.rows[unit]
                    .bins
                    .iter()
                    .all(|bin| bin.low == bin.high)
            {
                return None;
            }
            let near = |labels: &[f64]| {
                labels
                    .iter()
                    .filter(|&x| (x - mean).abs() < WINDOW * sd)
                    .count()
            };
            let others = labels.iter().filter(|x| !x.is_nan()).count() as f64 - n;
            let density =
                ((near(&labels) - near(&own)) as f64 + 1.0) / (others + 1.0) / (2.0 * WINDOW);
            let at_centre = -(density * std::f64::consts::TAU.sqrt()).ln();
            for (gene, x) in labels.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
                ratios[gene] += at_centre - ((x - mean) / sd).powi(2) / 2.0;
                observed[gene] += 1;
            }
        }
        let odds = ((n_genes - genes.len() + 1) as f64 / genes.len() as f64).ln();
        genes = (0..n_genes)
            .filter(|&gene| ratios[gene] > odds && is_most(observed[gene], core.units.len()))
            .collect();
    }
    (jaccard(&genes, &core.genes) >= LEAST_AGREEMENT).then_some(genes)
}
