//! Which genes go with a trait.

mod regression;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::background::{Branches, Brownian};
use crate::ccm::profile::Profile;
use crate::error::Result;
use crate::run::Run;
pub use regression::Effect;
use regression::Regression;

const BATCH: usize = 64;

/// For each gene, its effect on each column of `traits`; and each trait's degrees of freedom.
///
/// `traits` and `covariates` have a row for each tip, with NaN for what is unknown.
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
    run.expect(genes.len().div_ceil(BATCH));
    let batches = genes.par_chunks(BATCH).map(|genes| {
        let states = states(tree, genes);
        let mut effects = vec![Vec::with_capacity(regressions.len()); genes.len()];
        for regression in &regressions {
            run.check()?;
            for (gene, effect) in effects.iter_mut().zip(regression.effects(states.view())) {
                gene.push(effect);
            }
        }
        run.advance(1);
        Ok(effects)
    });
    let effects = batches.collect::<Result<Vec<_>>>()?.concat();
    Ok((
        effects,
        regressions.iter().map(Regression::freedom).collect(),
    ))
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
