//! The search that needs no threshold: seed, climb, score, and mask what is accepted.
//!
//! A large module distorts the null of every unit that it lies on. So each round accepts only
//! modules that come near its best, or that are clear and lie elsewhere, and the next round fits
//! the null again without them.

mod anchors;
mod box_score;
mod boxes;
mod correlation;
mod lifts;
mod mixture;
mod monotone;
mod seeds;
mod sharpen;
mod split;
mod template;
mod trend;

use rayon::prelude::*;

use super::module::{distinct, shared};
use super::search::Context;
use super::table::Table;
use super::{paper, Measure, Module, Problem};
use crate::error::Result;
use crate::run::Run;

const SHARE_OF_BEST: f64 = 0.25;
const CLEAR_SCORE: f64 = 50.0;
/// A part replaces a module only if it scores this much more for each gene.
const PURER: f64 = 1.15;
const MAX_ROUNDS: u64 = 40;

/// With `best_only`, stops at the first round.
pub(super) fn search(
    problem: &Problem,
    mut table: Table,
    best_only: bool,
    run: &Run,
) -> Result<Vec<Module>> {
    let settings = problem.settings;
    let mut accepted: Vec<Module> = Vec::new();
    for round in 0..MAX_ROUNDS {
        let candidates = candidates(Context::new(problem, &table), round, run)?;
        let Some(best) = candidates
            .iter()
            .map(|module| module.score)
            .reduce(f64::max)
        else {
            break;
        };
        let near_best = settings.min_score.max(best * SHARE_OF_BEST);
        let mut is_distorted = vec![false; problem.layout.n_units()];
        for module in candidates.iter().filter(|module| module.score >= near_best) {
            module
                .units
                .iter()
                .for_each(|&unit| is_distorted[unit] = true);
        }
        let is_accepted = |module: &Module| {
            module.score >= near_best
                || (module.score >= settings.min_score.max(CLEAR_SCORE)
                    && !module.units.iter().any(|&unit| is_distorted[unit]))
        };

        let mut masked_units: Vec<usize> = Vec::new();
        for candidate in candidates {
            run.check()?;
            let cx = Context::new(problem, &table);
            let current = if masked_units.is_empty() {
                Some(candidate)
            } else if settings.measure == Measure::Trend
                && shared(&masked_units, &candidate.units) > 0
            {
                // A climb keeps a trend's path, which the masked module may have chosen.
                None
            } else {
                climb(cx, candidate).map(|module| with_score(cx, module))
            };
            if let Some(core) = current.filter(is_accepted) {
                let (core, rivals) = purest_part(cx, core);
                let module = finish(cx, &core, &rivals);
                table.mask(&core);
                masked_units.extend(&core.units);
                if let Some(module) = module {
                    table.mask(&module);
                    add(problem, &mut accepted, module);
                }
            }
        }
        if best_only {
            break;
        }
        table = table.refit(problem, run)?;
    }
    if settings.measure == Measure::State && settings.min_units == 1 {
        accepted.extend(box_score::single_units(Context::new(problem, &table)));
    }
    Ok(distinct(accepted))
}

/// Accepts `module`, or merges it into a correlation module of which it is a remnant.
fn add(problem: &Problem, accepted: &mut Vec<Module>, module: Module) {
    let is_host = |host: &&mut Module| {
        problem.settings.measure == Measure::Correlation
            && problem.settings.threshold.is_none()
            && correlation::is_remnant(problem.labels, &module, host)
    };
    match accepted.iter_mut().find(is_host) {
        Some(host) => {
            host.genes.extend(module.genes);
            host.genes.sort_unstable();
            host.genes.dedup();
        }
        None => accepted.push(module),
    }
}

/// The significant modules that this round's seeds lead to. They are in the order of their quick
/// scores, which still tell modules apart when no permuted or simulated gene matches either.
fn candidates(cx: Context, round: u64, run: &Run) -> Result<Vec<Module>> {
    let seeds = match cx.settings.measure {
        Measure::Distance => [
            seeds::dense_cells(cx, round, run)?,
            anchors::neighbourhoods(cx, round, run)?,
        ]
        .concat(),
        Measure::Correlation => anchors::neighbourhoods(cx, round, run)?,
        Measure::State => seeds::shared_states(cx, round),
        Measure::Trend => trend::best_paths(cx, round, run)?,
    };
    run.expect(seeds.len());
    let climbed: Vec<Option<Module>> = (seeds.into_par_iter())
        .map(|seed| {
            run.advance(1);
            run.check().map(|()| climb(cx, seed))
        })
        .collect::<Result<_>>()?;
    let mut modules: Vec<Module> = (distinct(climbed.into_iter().flatten().collect())
        .into_par_iter())
    .map(|module| run.check().map(|()| with_score(cx, module)))
    .collect::<Result<_>>()?;
    modules.retain(|module| module.score >= cx.settings.min_score);
    Ok(modules)
}

/// The module near `seed`, with a quick and generous score, if it holds any promise.
fn climb(cx: Context, seed: Module) -> Option<Module> {
    match cx.settings.measure {
        Measure::Distance | Measure::State => boxes::climb(cx, seed, boxes::Misses::Forgiven),
        Measure::Correlation => correlation::climb(cx, seed),
        Measure::Trend => trend::gather(cx, seed),
    }
    .filter(|module| cx.is_large_enough(module) && module.score > 0.0)
}

/// The module with its score: -log of a bound on the chance that the null gives any as good.
pub(super) fn with_score(cx: Context, module: Module) -> Module {
    let score = match cx.settings.measure {
        Measure::State if module.units.len() == 1 => box_score::single_score(cx, &module),
        Measure::Distance | Measure::State => box_score::score(cx, &module),
        Measure::Correlation => correlation::score(cx, &module),
        Measure::Trend => trend::score(cx, &module),
    };
    module.scored(score - (cx.settings.variants.len() as f64).ln())
}

/// Two modules that agree on the units that they share climb to their union. This takes one of
/// them out again, if it is significant; the other is found once that one is masked. Also returns
/// the genes that are known to be the other's.
fn purest_part(cx: Context, mut module: Module) -> (Module, Vec<usize>) {
    let mut rivals = Vec::new();
    match cx.settings.measure {
        Measure::Distance => {
            while let Some(part) = split::best_part(cx, &module) {
                let part = with_score(cx, part);
                let per_gene = |module: &Module| module.score / module.genes.len() as f64;
                if part.score < cx.settings.min_score || per_gene(&part) < PURER * per_gene(&module)
                {
                    break;
                }
                module = part;
            }
        }
        Measure::State | Measure::Trend => {
            while let Some([part, other]) = mixture::divide(cx, &module) {
                let part = with_score(cx, part);
                if part.score < cx.settings.min_score || part.genes.len() >= module.genes.len() {
                    break;
                }
                rivals.extend(other.genes);
                module = part;
            }
        }
        Measure::Correlation => {}
    }
    rivals.retain(|gene| module.genes.binary_search(gene).is_err());
    rivals.sort_unstable();
    (module, rivals)
}

/// Settles the members of a significant module, and holds them to the user's threshold.
fn finish(cx: Context, core: &Module, rivals: &[usize]) -> Option<Module> {
    let mut module = core.clone();
    let sharpened = match cx.settings.measure {
        Measure::Distance => {
            module.units = sharpen::units(cx, core);
            sharpen::members(cx, &module)
        }
        Measure::Correlation | Measure::Trend => correlation::with_stragglers(cx, core),
        Measure::State => None,
    };
    module.genes = sharpened.unwrap_or(module.genes);
    module
        .genes
        .retain(|gene| rivals.binary_search(gene).is_err());
    if cx.settings.threshold.is_some() {
        module = paper::within_threshold(cx, module);
    }
    cx.is_large_enough(&module).then_some(module)
}
