//! Genes as draws from a mixture of classes, on a grid of rates and biases.
//!
//! A rate and a bias fitted to each gene soak up part of what the branches should explain, and with
//! few changes in each gene that error does not shrink as genes are added. Summing over classes, whose
//! weights are fitted to all genes, avoids it (Kiefer and Wolfowitz 1956).

use rayon::prelude::*;

use super::likelihood::Accuracy;
use super::study::{Gene, Study};
use crate::error::Result;
use crate::run::Run;

const RATES: usize = 9;
/// Outsize branches spread the genes' rates, which then get a class at each unit, up to this many.
const MAX_RATES: usize = 80;
const BIASES: [f64; 7] = [-1.8, -1.1, -0.5, 0.0, 0.5, 1.1, 1.8];
const WEIGHT_ROUNDS: usize = 5;

pub struct RateClasses {
    /// The rate and the bias of each class.
    pub classes: Vec<[f64; 2]>,
    weights: Vec<f64>,
}

impl RateClasses {
    /// Rates that span those of the genes alone.
    pub fn new(study: &Study) -> Self {
        let rates = || study.genes.iter().map(|gene| gene.alone[0]);
        let (low, high) = (
            rates().fold(f64::MAX, f64::min),
            rates().fold(f64::MIN, f64::max),
        );
        let n_rates = if study.setting.tree.gaps.is_empty() {
            RATES
        } else {
            ((high - low) as usize).clamp(RATES, MAX_RATES)
        };
        let rate = |k: usize| low + (high - low) * k as f64 / (n_rates - 1) as f64;
        let classes: Vec<[f64; 2]> = (0..n_rates)
            .flat_map(|k| BIASES.map(|bias| [rate(k), bias]))
            .collect();
        Self {
            weights: vec![1.0; classes.len()],
            classes,
        }
    }

    /// Refits the weights to the genes, each of which has `copies`, and returns each gene's posterior.
    pub fn update(&mut self, study: &Study, copies: &[f64], run: &Run) -> Result<Vec<Vec<f64>>> {
        let batches = study
            .genes
            .par_chunks(32)
            .map(|genes| self.likelihoods(study, genes, run));
        let likelihoods = batches.collect::<Result<Vec<_>>>()?.concat();
        for _ in 0..WEIGHT_ROUNDS {
            let mut weights = vec![1e-6; self.classes.len()];
            for (likelihoods, copies) in likelihoods.iter().zip(copies) {
                for (weight, share) in weights.iter_mut().zip(self.posterior(likelihoods)) {
                    *weight += copies * share;
                }
            }
            self.weights = weights;
        }
        Ok(likelihoods
            .iter()
            .map(|gene| self.posterior(gene).collect())
            .collect())
    }

    fn posterior<'a>(&'a self, likelihoods: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let joint = likelihoods.iter().zip(&self.weights).map(|(l, w)| l * w);
        let total: f64 = joint.clone().sum();
        joint.map(move |joint| joint / total)
    }

    /// Each gene's likelihood in each class, relative to its best.
    fn likelihoods(&self, study: &Study, genes: &[Gene], run: &Run) -> Result<Vec<Vec<f64>>> {
        let mut kernel = study.setting.kernel(1, Accuracy::Rough);
        let mut all = Vec::with_capacity(genes.len());
        for gene in genes {
            (0..kernel.lanes()).for_each(|lane| kernel.set_genes(lane, &[&gene.profile]));
            let mut logs = Vec::with_capacity(self.classes.len());
            for classes in self.classes.chunks(kernel.lanes()) {
                for (lane, class) in classes.iter().enumerate() {
                    kernel.set_parameters(lane, class);
                }
                kernel.evaluate(run)?;
                logs.extend(
                    (0..classes.len()).map(|lane| kernel.result(lane, &mut []).max(f64::MIN)),
                );
            }
            let best = logs.iter().copied().fold(f64::MIN, f64::max);
            all.push(logs.iter().map(|log| (log - best).exp()).collect());
        }
        Ok(all)
    }
}
