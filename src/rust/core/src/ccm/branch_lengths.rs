//! Branch lengths in units of gene turnover, by expectation–maximisation.
//!
//! Every gene evolves alone at the rates of its class, and each branch multiplies all. Given the
//! histories, a branch's multiplier is its number of flips over the number that its rates predict.

use std::iter::zip;

use rayon::prelude::*;

use super::likelihood::Setting;
use super::rate_classes::RateClasses;
use super::study::Study;
use crate::error::Result;
use crate::run::Run;
use crate::tree::{Edge, Tree};

/// One flip, seen and predicted, is added to each branch: a gamma prior that keeps its length near
/// the given one where the genes say little, and above zero.
const PRIOR: f64 = 1.0;
/// No given length counts as less than this share of the mean, since genomes that the tree calls
/// identical still differ. The prior would hold their branches down, and their genes would seem fast.
const SHORTEST: f64 = 0.01;
/// The rounds end when the lengths change by less than this share, as a root mean square.
const TOLERANCE: f64 = 4e-3;
const MAX_ROUNDS: usize = 200;
/// The quantiles of all genes together, though each gene has at least one.
const QUANTILES: f64 = 2048.0;
const GOLDEN: f64 = 0.618_033_988_749_895;
/// Genes are summed in fixed groups, so that the sums do not depend on the threads.
const GROUP: usize = 64;

pub struct Lengths {
    /// One for each edge, with the total of the given lengths.
    pub lengths: Vec<f64>,
    /// How much the penalised log-likelihood of all genes rose.
    pub gain: f64,
    pub converged: bool,
}

/// Refits the lengths of `tree`, on which `study` was made.
pub fn branch_lengths(mut study: Study, tree: &Tree, run: &Run) -> Result<Lengths> {
    let mut weights = vec![0.0; study.genes.len()];
    study
        .gene_of_column
        .iter()
        .for_each(|&gene| weights[gene] += 1.0);
    let objective = |study: &Study| -> f64 {
        study
            .genes
            .iter()
            .zip(&weights)
            .map(|(gene, weight)| weight * gene.objective)
            .sum()
    };
    let before = objective(&study);
    let mut given = study.setting.tree.edge_lengths();
    let shortest = SHORTEST * study.setting.tree.unit;
    let mut short = given
        .iter_mut()
        .filter(|t| 0.0 < **t && **t < shortest)
        .peekable();
    let has_short = short.peek().is_some();
    short.for_each(|length| *length = shortest);
    let mut multipliers = vec![1.0; given.len()];
    let stretch = |study: &mut Study, multipliers: &[f64]| -> Result<Vec<f64>> {
        let lengths: Vec<f64> = zip(multipliers, &given)
            .map(|(m, length)| m * length)
            .collect();
        let edges = zip(tree.edges(), &lengths).map(|(&edge, &length)| Edge { length, ..edge });
        let stretched = Tree::new(tree.n_tips(), edges.collect())?;
        study.setting = Setting::new(&stretched, study.setting.root, study.setting.width);
        Ok(lengths)
    };
    let mut lengths = stretch(&mut study, &multipliers)?;
    if has_short {
        study.fit_alone(run)?;
    }
    let mut mixture = RateClasses::new(&study);
    let mut converged = false;
    for _ in 0..MAX_ROUNDS {
        let posteriors = mixture.update(&study, &weights, run)?;
        let counts = expected_counts(&study, &mixture.classes, &posteriors, &weights, run)?;
        let update = |(old, [flips, predicted]): (&f64, [f64; 2])| {
            (flips + PRIOR) / (predicted / old + PRIOR)
        };
        let mut next: Vec<f64> = multipliers.iter().zip(counts).map(update).collect();
        let total: f64 = next.iter().zip(&given).map(|(m, length)| m * length).sum();
        next.iter_mut()
            .for_each(|m| *m *= tree.total_length() / total);
        let change: f64 = next
            .iter()
            .zip(&multipliers)
            .map(|(a, b)| (a / b).ln().powi(2))
            .sum();
        multipliers = next;
        lengths = stretch(&mut study, &multipliers)?;
        run.advance(1);
        converged = (change / given.len() as f64).sqrt() < TOLERANCE;
        if converged {
            break;
        }
    }
    study.fit_alone(run)?;
    Ok(Lengths {
        lengths,
        gain: before - objective(&study),
        converged,
    })
}

/// For each edge, the expected flips of all genes and the flips that their rates predict.
///
/// The sum over a gene's classes is taken at a few quantiles, staggered from gene to gene.
fn expected_counts(
    study: &Study,
    classes: &[[f64; 2]],
    posteriors: &[Vec<f64>],
    weights: &[f64],
    run: &Run,
) -> Result<Vec<[f64; 2]>> {
    let zeros = || vec![[0.0; 2]; study.setting.tree.n_edges];
    let total: f64 = weights.iter().sum();
    let genes: Vec<usize> = (0..weights.len()).collect();
    let groups = genes
        .par_chunks(GROUP.max(genes.len().div_ceil(GROUP)))
        .map(|genes| {
            let mut counts = zeros();
            for &gene in genes {
                run.check()?;
                let draws = (QUANTILES * weights[gene] / total).ceil();
                let mut passed = (gene as f64 * GOLDEN).fract();
                for (&class, share) in classes.iter().zip(&posteriors[gene]) {
                    let before = passed.floor();
                    passed += share * draws;
                    let weight = (passed.floor() - before) * weights[gene] / draws;
                    if weight > 0.0 {
                        study.bridges(&study.genes[gene].profile, class, |edge, bridge| {
                            counts[edge][0] += weight * bridge.flips().iter().sum::<f64>();
                            counts[edge][1] +=
                                weight * bridge.predicted_flips().iter().sum::<f64>();
                        });
                    }
                }
            }
            Ok(counts)
        });
    let mut sums = zeros();
    for counts in groups.collect::<Result<Vec<_>>>()? {
        for (sum, count) in sums.iter_mut().zip(counts) {
            *sum = [sum[0] + count[0], sum[1] + count[1]];
        }
    }
    Ok(sums)
}
