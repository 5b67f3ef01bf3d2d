//! Tree Grower and Tree Splitter (section 4.1 of the paper), which work to a given threshold.
//!
//! The paper's pseudo-code was not to hand, so the details are rebuilt from its prose.

mod grower;
mod kmeans;
mod splitter;

use rayon::prelude::*;

use super::context::Context;
use super::measure::Measure;
use super::module::{distinct, shared, sort_best_first, Module};
use crate::error::Result;
use crate::run::Run;
pub use grower::grow;
pub use splitter::split;

/// Both algorithms reach many fragments of each module. One is dropped when better modules
/// already hold this share of its labels.
const REDUNDANT_SHARE: f64 = 0.25;

/// The distinct modules among those `reached`, best first, each with all the genes that fit it.
pub fn completed(
    cx: Context,
    measure: &dyn Measure,
    mut reached: Vec<Module>,
    run: &Run,
) -> Result<Vec<Module>> {
    reached.retain(|module| module.units.len() >= cx.settings.min_units);
    for module in &mut reached {
        module.rank = (module.genes.len() * module.units.len()) as f64;
    }
    let everyone: Vec<usize> = (0..cx.table.n_genes()).collect();
    let mut modules = distinct(reached);
    modules.par_iter_mut().try_for_each(|module| {
        for _ in 0..2 {
            module.genes = measure.passing(cx, module, &everyone, 1.0);
        }
        module.rank = measure.plain_score(cx, module);
        run.check()
    })?;
    modules.retain(|module| cx.is_large_enough(module));
    sort_best_first(&mut modules);
    Ok(modules)
}

/// Those of `modules`, which come best first, that are no fragments; held to the threshold.
pub fn without_fragments(
    cx: Context,
    measure: &dyn Measure,
    modules: Vec<Module>,
    run: &Run,
) -> Result<Vec<Module>> {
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
