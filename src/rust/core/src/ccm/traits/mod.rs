//! Which genes go with a trait.

mod regression;

use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;

use super::background::{Branches, Brownian};
use crate::ccm::profile::Profile;
use crate::error::Result;
use crate::run::Run;
use regression::Regression;

const BATCH: usize = 64;

/// What one gene says of one trait.
#[derive(Debug, Clone, Copy)]
pub struct Effect {
    pub estimate: f32,
    pub standard_error: f32,
    /// The fewest changes of the gene among the tips where the trait is known.
    pub changes: u32,
}

/// For each gene, its effect on each column of `traits`; and each trait's degrees of freedom.
///
/// `traits` and `covariates` have a row for each tip. A trait is NaN where it or a covariate is unknown.
pub fn effects(
    tree: &Branches,
    genes: &[&Profile],
    traits: ArrayView2<f32>,
    covariates: ArrayView2<f32>,
    run: &Run,
) -> Result<(Vec<Vec<Effect>>, Vec<usize>)> {
    let regression = |k| Regression::new(tree, traits.column(k), covariates);
    let regressions: Vec<Regression> = (0..traits.ncols())
        .into_par_iter()
        .map(regression)
        .collect();
    let known = |values: ArrayView1<f32>| values.iter().map(|value| !value.is_nan()).collect();
    let known: Vec<Vec<bool>> = traits.columns().into_iter().map(known).collect();
    run.expect(genes.len().div_ceil(BATCH));
    let batches = genes.par_chunks(BATCH).map(|genes| {
        let (states, costs) = (states(tree, genes), tip_costs(tree, genes));
        let mut effects = vec![Vec::with_capacity(regressions.len()); genes.len()];
        let mut changes = [0; BATCH];
        for (k, regression) in regressions.iter().enumerate() {
            run.check()?;
            if k == 0 || known[k] != known[k - 1] {
                changes = parsimony(tree, &costs, &known[k]);
            }
            let found = regression.effects(states.view()).into_iter().zip(changes);
            for (gene, ([estimate, standard_error], changes)) in effects.iter_mut().zip(found) {
                gene.push(Effect {
                    estimate,
                    standard_error,
                    changes,
                });
            }
        }
        run.advance(1);
        Ok(effects)
    });
    let effects = batches.collect::<Result<Vec<_>>>()?.concat();
    Ok((
        effects,
        regressions.iter().map(|fitted| fitted.freedom).collect(),
    ))
}

/// For each state of a node and each gene of a batch, the fewest changes below it.
type Costs = [[u32; BATCH]; 2];

fn tip_costs(tree: &Branches, genes: &[&Profile]) -> Vec<Costs> {
    let cost =
        |tip, state, k: usize| u32::from(genes.get(k).is_some_and(|gene| !gene.allows(tip, state)));
    let costs = |tip| [0, 1].map(|state| std::array::from_fn(|k| cost(tip, state, k)));
    (0..tree.n_tips).map(costs).collect()
}

fn parsimony(tree: &Branches, tips: &[Costs], is_known: &[bool]) -> [u32; BATCH] {
    let mut costs = tips.to_vec();
    costs.resize(tree.count() + 1, [[0; BATCH]; 2]);
    for (b, &parent) in tree
        .parent
        .iter()
        .enumerate()
        .filter(|(b, _)| is_known.get(*b) != Some(&false))
    {
        let below = costs[b];
        for (state, above) in costs[parent].iter_mut().enumerate() {
            for (k, above) in above.iter_mut().enumerate() {
                *above += below[state][k].min(below[1 - state][k] + 1);
            }
        }
    }
    let [absent, present] = costs[tree.count()];
    std::array::from_fn(|k| absent[k].min(present[k]))
}

/// A column of 0 and 1 for each gene. An unknown state is filled in from the genome's relatives.
fn states(tree: &Branches, genes: &[&Profile]) -> Array2<f32> {
    let state = |(tip, gene): (usize, usize)| f32::from(u8::from(genes[gene].allows(tip, 1)));
    let mut states = Array2::from_shape_fn((tree.n_tips, genes.len()), state);
    for (k, gene) in genes.iter().enumerate() {
        if gene.counts().iter().sum::<usize>() < tree.n_tips {
            let column = ndarray::s![..tree.n_tips, k..=k];
            let filled = Brownian::new(tree, 0.0, |tip| gene.state(tip).is_some())
                .ancestors(states.slice(column));
            states
                .slice_mut(column)
                .assign(&filled.slice(ndarray::s![..tree.n_tips, ..]));
        }
    }
    states
}
