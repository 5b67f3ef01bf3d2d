//! Tree Grower and Tree Splitter (section 4.1 of the paper), which work to a given threshold.
//!
//! The paper's pseudo-code was not to hand, so the details are rebuilt from its prose.

mod grower;
mod kmeans;
mod rule;
mod splitter;

use rayon::prelude::*;

use super::auto::with_score;
use super::module::{distinct, shared, sort_best_first};
use super::search::Context;
use super::{Measure, Method, Module};
use crate::error::Result;
use crate::run::Run;
pub(super) use rule::within_threshold;
use rule::Rule;

/// Both algorithms reach many fragments of each module. One is dropped when better modules
/// already hold this share of its labels.
const REDUNDANT_SHARE: f64 = 0.25;

pub(super) fn search(cx: Context, run: &Run) -> Result<Vec<Module>> {
    let mut reached = match cx.settings.method {
        Method::Splitter => splitter::split(cx, run)?,
        _ => grower::grow(cx, run)?,
    };
    reached.retain(|module| module.units.len() >= cx.settings.min_units);
    let by_area = |module: Module| {
        let area = module.genes.len() * module.units.len();
        module.scored(area as f64)
    };
    let complete = |mut module: Module| {
        run.check()?;
        let everyone: Vec<usize> = (0..cx.table.n_genes()).collect();
        for _ in 0..2 {
            module.genes = Rule::new(cx, &module).passing(&everyone, 1.0);
        }
        Ok(cx.is_large_enough(&module).then(|| with_score(cx, module)))
    };
    let scored: Vec<Option<Module>> = (distinct(reached.into_iter().map(by_area).collect())
        .into_par_iter())
    .map(complete)
    .collect::<Result<_>>()?;
    let mut candidates: Vec<Module> = scored.into_iter().flatten().collect();
    candidates.retain(|module| module.score >= cx.settings.min_score);
    sort_best_first(&mut candidates);
    if cx.settings.measure == Measure::Trend {
        // A trend's score stops growing with its length once no permuted gene matches it.
        candidates.sort_by_key(|module| {
            std::cmp::Reverse(module.genes.len() * module.units.len().pow(2))
        });
    }
    let mut kept: Vec<Module> = Vec::new();
    for module in candidates {
        run.check()?;
        let in_common = |other: &Module| {
            shared(&module.units, &other.units) * shared(&module.genes, &other.genes)
        };
        let covered: usize = kept.iter().map(in_common).sum();
        if (covered as f64) < REDUNDANT_SHARE * (module.genes.len() * module.units.len()) as f64 {
            kept.extend(
                Some(within_threshold(cx, module)).filter(|module| cx.is_large_enough(module)),
            );
        }
    }
    sort_best_first(&mut kept);
    Ok(kept)
}
