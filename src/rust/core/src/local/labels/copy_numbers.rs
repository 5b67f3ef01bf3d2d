//! Ancestral copy numbers, and families simulated like the real ones.
//!
//! Each family has its own birth–death process, from a grid of rates, present at the root or not.
//! The grid's weights are fitted to all families by maximum likelihood (EM). A family is then
//! reconstructed under its likeliest process. Its simulated copies draw their process and root
//! from its posterior, and pass through the same reconstruction.

use std::collections::HashMap;

use rand::distributions::{Distribution, WeightedIndex};
use rayon::prelude::*;

use super::birth_death::{n_states, Family, Process};
use crate::ctmc::pruning::largest;
use crate::error::Result;
use crate::rng::stream;
use crate::run::Run;
use crate::tree::Tree;

const RATES: usize = 12;
const EM_STEPS: usize = 60;
/// Processes with less weight than this many families are dropped.
const LEAST_FAMILIES: f64 = 0.05;
/// A batch holds about this many states, summed over its families.
const BATCH_STATES: usize = 512;
const SIMULATION_TRIES: usize = 50;

/// The counts at every node, for each family.
pub type Counts = Vec<Vec<u16>>;

pub struct Reconstruction {
    pub counts: Counts,
    /// Each family's posterior mean of λ.
    pub rates: Vec<f64>,
    pub simulated: Vec<Counts>,
}

/// The distinct families, from small to large, and which of them each family is.
fn distinct(families: &[Vec<Option<u16>>]) -> (Vec<&Family>, Vec<usize>) {
    let mut patterns: Vec<(usize, &Family)> =
        families.iter().map(|f| (n_states(f), &f[..])).collect();
    patterns.par_sort_unstable();
    patterns.dedup();
    let places: HashMap<&Family, usize> =
        patterns.iter().enumerate().map(|(i, p)| (p.1, i)).collect();
    let which = families.iter().map(|family| places[&family[..]]).collect();
    (
        patterns.into_iter().map(|(_, pattern)| pattern).collect(),
        which,
    )
}

/// `work` on batches of `patterns`, joined in order.
fn in_batches<T: Send>(
    patterns: &[&Family],
    run: &Run,
    work: impl Fn(&[&Family]) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let (mut batches, mut rest) = (Vec::new(), patterns);
    while let Some(first) = rest.first() {
        let size = (BATCH_STATES / n_states(first)).clamp(1, rest.len());
        batches.push(&rest[..size]);
        rest = &rest[size..];
    }
    let done: Vec<Vec<T>> = batches
        .into_par_iter()
        .map(|batch| run.check().map(|()| work(batch)))
        .collect::<Result<_>>()?;
    Ok(done.into_iter().flatten().collect())
}

struct Mixture<'a> {
    tree: &'a Tree,
    processes: Vec<Process>,
    weights: Vec<f64>,
}

impl<'a> Mixture<'a> {
    /// From a change in fifty on the whole tree, to ten along each lineage.
    fn grid(tree: &'a Tree) -> Self {
        let mut depths = vec![0.0; tree.n_nodes()];
        for edge in tree.preorder().iter().map(|&e| tree.edges()[e]) {
            depths[edge.child] = depths[edge.parent] + edge.length;
        }
        let total = tree.total_length();
        let (slowest, fastest) = (0.01 / total, 5.0 / largest(depths.into_iter()).1);
        let rate = |i| slowest * (fastest / slowest).powf(i as f64 / (RATES - 1) as f64);
        let ancient = (0..RATES).map(|i| Process {
            rate: rate(i),
            origin: 0.0,
        });
        let young = (1..RATES).step_by(3).map(|i| Process {
            rate: rate(i),
            origin: 1.0 / total,
        });
        let processes: Vec<Process> = ancient.chain(young).collect();
        Self {
            tree,
            weights: vec![1.0; processes.len()],
            processes,
        }
    }

    /// Each pattern's likelihood under each process, relative to its best.
    fn likelihoods(&self, patterns: &[&Family], run: &Run) -> Result<Vec<Vec<f64>>> {
        in_batches(patterns, run, |batch| {
            let mut rows = vec![Vec::new(); batch.len()];
            for process in self.processes.iter().take_while(|_| run.check().is_ok()) {
                for (row, roots) in rows.iter_mut().zip(process.roots(self.tree, batch)) {
                    row.push(roots.ln_likelihood().max(f64::MIN));
                }
            }
            for row in &mut rows {
                let best = largest(row.iter().copied()).1;
                row.iter_mut()
                    .for_each(|x| *x = (*x - best).max(-200.0).exp());
            }
            rows
        })
        .and_then(|rows| run.check().map(|()| rows))
    }

    fn posterior(&self, likelihoods: &[f64]) -> Vec<f64> {
        let joint = || likelihoods.iter().zip(&self.weights).map(|(l, w)| l * w);
        let total: f64 = joint().sum();
        joint().map(|x| x / total).collect()
    }

    /// Fits the weights, and drops the unused processes from `likelihoods` too.
    fn fit(&mut self, likelihoods: &mut [Vec<f64>], which: &[usize]) {
        let mut copies = vec![0.0; likelihoods.len()];
        which.iter().for_each(|&pattern| copies[pattern] += 1.0);
        for _ in 0..EM_STEPS {
            let mut weights = vec![1e-9; self.weights.len()];
            for (row, copies) in likelihoods.iter().zip(&copies) {
                weights
                    .iter_mut()
                    .zip(self.posterior(row))
                    .for_each(|(w, p)| *w += copies * p);
            }
            self.weights = weights;
        }
        for unused in (0..self.weights.len()).rev() {
            if self.weights[unused] < LEAST_FAMILIES {
                self.weights.remove(unused);
                self.processes.remove(unused);
                for row in likelihoods.iter_mut() {
                    row.remove(unused);
                }
            }
        }
    }

    fn reconstruct(
        &self,
        patterns: &[&Family],
        likelihoods: &[Vec<f64>],
        run: &Run,
    ) -> Result<Counts> {
        let best: Vec<usize> = likelihoods
            .iter()
            .map(|row| largest(self.posterior(row).into_iter()).0)
            .collect();
        let mut counts = vec![Vec::new(); patterns.len()];
        for (p, process) in self.processes.iter().enumerate() {
            let places: Vec<usize> = (0..patterns.len()).filter(|&i| best[i] == p).collect();
            let own: Vec<&Family> = places.iter().map(|&i| patterns[i]).collect();
            let done = in_batches(&own, run, |batch| process.reconstruct(self.tree, batch))?;
            places
                .into_iter()
                .zip(done)
                .for_each(|(i, nodes)| counts[i] = nodes);
        }
        Ok(counts)
    }
}

/// Reconstructs `families`, and `copies` simulated sets of them in which no count passes `most`.
/// Those evolve on the `stretched` tree, and are reconstructed on the given one.
pub fn reconstruct(
    [tree, stretched]: [&Tree; 2],
    families: &[Vec<Option<u16>>],
    copies: usize,
    most: u16,
    seed: u64,
    run: &Run,
) -> Result<Reconstruction> {
    run.expect(copies + 1);
    let mut mixture = Mixture::grid(tree);
    let (patterns, which) = distinct(families);
    let mut likelihoods = mixture.likelihoods(&patterns, run)?;
    mixture.fit(&mut likelihoods, &which);
    let spread =
        |counts: Counts, which: &[usize]| which.iter().map(|&p| counts[p].clone()).collect();
    let counts = spread(mixture.reconstruct(&patterns, &likelihoods, run)?, &which);
    let posteriors: Vec<Vec<f64>> = likelihoods
        .iter()
        .map(|row| mixture.posterior(row))
        .collect();
    let mean_rate = |&p: &usize| {
        posteriors[p]
            .iter()
            .zip(&mixture.processes)
            .map(|(w, x)| w * x.rate)
            .sum()
    };
    run.advance(1);
    let roots = (mixture
        .processes
        .iter()
        .take(if copies > 0 { usize::MAX } else { 0 }))
    .map(|process| in_batches(&patterns, run, |batch| process.roots(tree, batch)))
    .collect::<Result<Vec<_>>>()?;
    let mut simulated = Vec::new();
    for copy in 0..copies {
        let draw = |(f, family): (usize, &Vec<Option<u16>>)| {
            let rng = &mut stream(seed, (copy * families.len() + f) as u64);
            let mut pick =
                |weights: &[f64]| WeightedIndex::new(weights).map_or(0, |index| index.sample(rng));
            let process = pick(&posteriors[which[f]]);
            let root = pick(&roots[process][which[f]].weights) as u16;
            let is_seen = |tips: &Family| tips.iter().flatten().any(|&count| count > 0);
            let mut tips = Vec::new();
            // A family that no genome has would not be in the table.
            for _ in 0..SIMULATION_TRIES {
                let nodes = mixture.processes[process].simulate(stretched, root, most, rng);
                tips = family
                    .iter()
                    .zip(nodes)
                    .map(|(known, count)| known.map(|_| count))
                    .collect();
                if is_seen(&tips) == is_seen(family) {
                    break;
                }
            }
            tips
        };
        let drawn: Vec<Vec<Option<u16>>> = families.par_iter().enumerate().map(draw).collect();
        let (patterns, which) = distinct(&drawn);
        let likelihoods = mixture.likelihoods(&patterns, run)?;
        simulated.push(spread(
            mixture.reconstruct(&patterns, &likelihoods, run)?,
            &which,
        ));
        run.advance(1);
    }
    Ok(Reconstruction {
        counts,
        rates: which.iter().map(mean_rate).collect(),
        simulated,
    })
}
