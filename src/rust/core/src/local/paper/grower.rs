//! Tree Grower: seed on short paths with a stricter threshold, then add the adjacent unit that
//! loses the fewest genes, and repeat.

use rayon::prelude::*;

use super::kmeans::{cluster_count, clusters};
use super::rule::{agreement, Rule, AGREEMENT};
use crate::error::Result;
use crate::local::search::Context;
use crate::local::{Measure, Module};
use crate::rng::{stream, Stream};
use crate::run::Run;

const SEED_SLACK: f64 = 1.0 / 1.3;
const SEEDS_PER_PATH: usize = 4;
const GENES_IN_CLUSTER: usize = 50;

pub fn grow(cx: Context, run: &Run) -> Result<Vec<Module>> {
    let rng = &mut stream(cx.problem.seed, u64::MAX);
    let units = 0..cx.layout.n_units();
    let paths: Vec<Vec<usize>> = match cx.settings.measure {
        Measure::Distance => cx.layout.triples(rng),
        Measure::Correlation => units
            .flat_map(|u| [u; 4])
            .map(|u| cx.layout.grow(u, 5, rng))
            .collect(),
        Measure::State => units.map(|unit| vec![unit]).collect(),
        Measure::Trend => units
            .map(|unit| cx.layout.upwards(unit).take(3).collect())
            .collect(),
    };
    run.expect(paths.len());
    let reached: Vec<Vec<Module>> = (paths.into_par_iter().enumerate())
        .map(|(i, path)| {
            run.check()?;
            let seeds = seeds(cx, path, &mut stream(cx.problem.seed, i as u64));
            run.advance(1);
            Ok(seeds
                .into_iter()
                .flat_map(|seed| stages(cx, seed))
                .collect())
        })
        .collect::<Result<_>>()?;
    Ok(reached.concat())
}

/// The largest clusters on `path`. A state or a trend is its own centre, and needs no k-means.
fn seeds(cx: Context, path: Vec<usize>, rng: &mut Stream) -> Vec<Module> {
    let everyone = || (0..cx.table.n_genes()).collect();
    let mut seeds: Vec<Module> = match cx.settings.measure {
        Measure::State | Measure::Trend => cx
            .settings
            .variants
            .iter()
            .map(|&variant| Module::new(everyone(), path.clone(), variant))
            .collect(),
        _ => (clusters(cx, &path, cluster_count(cx, GENES_IN_CLUSTER), rng).into_iter())
            .map(|genes| Module::new(genes, path.clone(), 0.0))
            .collect(),
    };
    for seed in &mut seeds {
        seed.genes = Rule::new(cx, seed).passing(&seed.genes, SEED_SLACK);
    }
    seeds.sort_by_key(|seed| std::cmp::Reverse(seed.genes.len()));
    seeds.truncate(SEEDS_PER_PATH.max(cx.settings.variants.len()));
    seeds
}

/// The modules on the way, each taken just before a unit that costs many genes.
fn stages(cx: Context, mut module: Module) -> Vec<Module> {
    let mut stages = Vec::new();
    while module.genes.len() >= cx.settings.min_genes {
        let adjacent = match cx.settings.measure {
            Measure::Trend => cx.layout.path_ends(&module.units),
            _ => cx.layout.frontier(&module.units),
        };
        let rule = Rule::new(cx, &module);
        let best = (adjacent.into_iter().map(|unit| (unit, rule.discords(unit))))
            .max_by(|a, b| agreement(&a.1).total_cmp(&agreement(&b.1)));
        let Some((unit, discords)) = best else {
            stages.push(module);
            break;
        };
        let mut genes = module.genes.clone();
        if agreement(&discords) < AGREEMENT {
            let agreeing = genes
                .iter()
                .zip(discords)
                .filter(|(_, discord)| discord.is_nan() || *discord <= 1.0);
            genes = agreeing.map(|(&gene, _)| gene).collect();
            stages.push(module.clone());
        }
        module.units.push(unit);
        module = Module::new(genes, module.units, module.variant);
        module.genes = Rule::new(cx, &module).passing(&module.genes, 1.0);
    }
    stages
}
