//! Tree Grower and Tree Splitter (section 4.1 of the paper), which work to a given threshold.
//!
//! The paper's pseudo-code was not to hand, so the details are rebuilt from its prose.

mod agreement;
mod grower;
mod kmeans;
mod splitter;

use rayon::prelude::*;

use super::context::Context;
use super::measure::{Measure, Start};
use super::module::{distinct, shared, sort_best_first, Module};
use crate::error::Result;
use crate::run::Run;

/// Both algorithms reach many fragments of each module. One is dropped when better modules
/// already hold this share of its labels.
const REDUNDANT_SHARE: f64 = 0.25;

pub fn grow(cx: Context, measure: &dyn Measure, run: &Run) -> Result<Vec<Module>> {
    completed(cx, measure, grower::grow(cx, measure, run)?, run)
}

pub fn split(cx: Context, measure: &dyn Measure, run: &Run) -> Result<Vec<Module>> {
    completed(cx, measure, splitter::split(cx, measure, run)?, run)
}

/// The distinct modules among those `reached`, each with all the genes that fit it.
fn completed(
    cx: Context,
    measure: &dyn Measure,
    mut reached: Vec<Module>,
    run: &Run,
) -> Result<Vec<Module>> {
    reached.retain(|module| module.units.len() >= cx.settings.min_units);
    for module in &mut reached {
        module.score = (module.genes.len() * module.units.len()) as f64;
    }
    let everyone: Vec<usize> = (0..cx.table.n_genes()).collect();
    let mut modules = distinct(reached);
    modules.par_iter_mut().try_for_each(|module| {
        for _ in 0..2 {
            module.genes = measure.passing(cx, module, &everyone, 1.0);
        }
        run.check()
    })?;
    modules.retain(|module| cx.is_large_enough(module));
    Ok(modules)
}

/// The best of the scored `modules`, held to the threshold.
pub fn without_fragments(
    cx: Context,
    measure: &dyn Measure,
    mut modules: Vec<Module>,
    run: &Run,
) -> Result<Vec<Module>> {
    sort_best_first(&mut modules);
    if measure.start() == Start::Path {
        // A path's score stops growing with its length once no decoy matches it.
        modules.sort_by_key(|m| std::cmp::Reverse(m.genes.len() * m.units.len().pow(2)));
    }
    let mut kept: Vec<Module> = Vec::new();
    for module in modules {
        run.check()?;
        let in_common = |other: &Module| {
            shared(&module.units, &other.units) * shared(&module.genes, &other.genes)
        };
        let covered: usize = kept.iter().map(in_common).sum();
        if (covered as f64) < REDUNDANT_SHARE * (module.genes.len() * module.units.len()) as f64 {
            let module = measure.within_threshold(cx, module);
            kept.extend(cx.is_large_enough(&module).then_some(module));
        }
    }
    Ok(kept)
}
