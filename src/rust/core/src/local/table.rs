//! Labels made ready for the search: binned on each unit, with their null model.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::links::{self, Link};
use super::measure::moments;
use super::module::Module;
use super::normal::{cdf, quantile};
use super::rates::{Cohort, Rates};
use super::Problem;
use crate::error::Result;
use crate::rng::stream;
use crate::run::Run;

pub const MISSING: u8 = u8::MAX;
/// Continuous labels fall in about this many bins of equal count.
const BINS: usize = 32;
/// Residuals are clipped here, so that one wild label cannot make a correlation.
const LARGEST_RESIDUAL: f32 = 3.0;

#[derive(Debug, Clone, Copy)]
pub struct Bin {
    pub low: f64,
    pub high: f64,
    pub count: usize,
}

/// The labels of one unit. Ties share a bin, and few distinct values have a bin each.
#[derive(Debug, Clone)]
pub struct Row {
    pub codes: Vec<u8>,
    pub bins: Vec<Bin>,
    /// The normal scores between the bins, from -∞ to ∞.
    cuts: Vec<f32>,
    pub observed: usize,
}

impl Row {
    fn new(labels: ArrayView1<f64>, order: &[u32]) -> Self {
        let groups = || order.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]);
        let full = if groups().count() <= BINS {
            1
        } else {
            order.len().div_ceil(BINS)
        };
        let mut codes = vec![MISSING; labels.len()];
        let mut bins: Vec<Bin> = Vec::new();
        for genes in groups() {
            let (label, count) = (labels[genes[0] as usize], genes.len());
            match bins.last_mut() {
                Some(bin) if bin.count < full && count < full => {
                    (bin.high, bin.count) = (label, bin.count + count);
                }
                _ => bins.push(Bin {
                    low: label,
                    high: label,
                    count,
                }),
            }
            genes
                .iter()
                .for_each(|&gene| codes[gene as usize] = bins.len() as u8 - 1);
        }
        let mut cuts = vec![f32::NEG_INFINITY];
        let mut below = 0;
        for bin in &bins {
            below += bin.count;
            let share = below as f32 / order.len() as f32;
            cuts.push(if below < order.len() {
                quantile(share)
            } else {
                f32::INFINITY
            });
        }
        Self {
            codes,
            bins,
            cuts,
            observed: order.len(),
        }
    }

    /// The bin that holds `label` alone.
    pub fn bin_of(&self, label: f64) -> Option<usize> {
        self.bins
            .iter()
            .position(|bin| bin.low == label && bin.high == label)
    }

    /// The chance of bins `first..=last` for a normal score with this mean and standard deviation.
    pub fn chance(&self, first: usize, last: usize, (mean, sd): (f32, f32)) -> f64 {
        let below = |cut: usize| cdf((self.cuts[cut] - mean) / sd);
        f64::from(below(last + 1) - below(first)).max(1e-6)
    }
}

pub struct Table {
    pub labels: Array2<f64>,
    pub rows: Vec<Row>,
    pub rates: Rates,
    /// Empty if the units are independent, or if simulated genes stand for their dependence.
    pub links: Vec<Link>,
    /// Standard normal and independent under the null.
    pub residuals: Array2<f32>,
}

impl Table {
    pub fn new(problem: &Problem, run: &Run) -> Result<Self> {
        Self::fit(
            problem.labels.as_standard_layout().into_owned(),
            problem,
            run,
        )
    }

    /// The table with its null fitted anew, to the labels that are not masked.
    pub fn refit(self, problem: &Problem, run: &Run) -> Result<Self> {
        drop((self.rows, self.residuals));
        Self::fit(self.labels, problem, run)
    }

    fn fit(labels: Array2<f64>, problem: &Problem, run: &Run) -> Result<Self> {
        let own_rates = problem.settings.own_rates;
        let (rows, orders): (Vec<Row>, Vec<Vec<u32>>) = (0..labels.nrows())
            .into_par_iter()
            .map(|unit| {
                let order = ascending(labels.row(unit));
                (Row::new(labels.row(unit), &order), order)
            })
            .unzip();
        let (rates, residuals) = Rates::fit(labels.view(), &orders, own_rates, run)?;
        let may_be_linked = own_rates && problem.simulated.is_empty();
        let links = if may_be_linked && links::are_general(&residuals, problem.layout) {
            links::fit(&residuals.drawn, problem.layout)
        } else {
            Vec::new()
        };
        let mut residuals = residuals.drawn;
        if problem.layout.is_of_nodes() && !links.is_empty() {
            // A node inherits its parent's whole score. Without the level, it would be no chain.
            for ((unit, gene), residual) in residuals.indexed_iter_mut() {
                let (mean, sd) = rates.of_gene(unit, gene);
                *residual = mean + sd * *residual;
            }
            links::whiten(&links::fit(&residuals, problem.layout), &mut residuals);
        } else {
            links::whiten(&links, &mut residuals);
        }
        let extremes = rates.extremes();
        for mut row in residuals.rows_mut() {
            extremes.iter().for_each(|genes| centre(&mut row, genes));
            standardise(row);
        }
        Ok(Self {
            labels,
            rows,
            rates,
            links,
            residuals,
        })
    }

    pub fn n_genes(&self) -> usize {
        self.labels.ncols()
    }

    /// Hides the labels of an accepted module, so that it explains nothing twice.
    pub fn mask(&mut self, module: &Module) {
        for &unit in &module.units {
            for &gene in &module.genes {
                self.labels[[unit, gene]] = f64::NAN;
                self.residuals[[unit, gene]] = f32::NAN;
            }
            let labels = self.labels.row(unit);
            self.rows[unit] = Row::new(labels, &ascending(labels));
            standardise(self.residuals.row_mut(unit));
        }
    }

    /// The chance of each bin of `unit` for a gene of `cohort`.
    pub fn chances(&self, unit: usize, cohort: Cohort) -> Vec<f64> {
        let (row, normal) = (&self.rows[unit], self.rates.of_cohort(unit, cohort));
        (0..row.bins.len())
            .map(|bin| row.chance(bin, bin, normal))
            .collect()
    }

    /// The labels of `units`, dealt out again to each one's observed genes as the null would deal
    /// them. They are the rows of the result, in this order.
    pub fn permuted(&self, units: &[usize], seed: u64) -> Array2<f64> {
        let n_genes = self.n_genes();
        let draw = |unit: usize| -> Vec<f32> {
            let rng = stream(seed, unit as u64);
            rng.sample_iter(StandardNormal).take(n_genes).collect()
        };
        let linked = links::draws(&self.links, units, draw);
        let mut dealt = Array2::from_elem((units.len(), n_genes), f64::NAN);
        let cells = dealt.as_slice_mut().expect("standard layout");
        (cells.par_chunks_mut(n_genes).zip(units)).for_each(|(dealt, &unit)| {
            let errors = linked.get(&unit).cloned().unwrap_or_else(|| draw(unit));
            let labels = self.labels.row(unit);
            let order = ascending(labels);
            let mut drawn: Vec<(f32, u32)> = (order.iter())
                .map(|&gene| {
                    let (mean, sd) = self.rates.of_gene(unit, gene as usize);
                    (mean + sd * errors[gene as usize], gene)
                })
                .collect();
            drawn.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for ((_, to), from) in drawn.into_iter().zip(order) {
                dealt[to as usize] = labels[from as usize];
            }
        });
        dealt
    }

    pub fn all_permuted(&self, seed: u64) -> Array2<f64> {
        self.permuted(&(0..self.rows.len()).collect::<Vec<_>>(), seed)
    }
}

/// The observed genes, by ascending label.
fn ascending(labels: ArrayView1<f64>) -> Vec<u32> {
    let mut pairs: Vec<(f64, u32)> = (labels.iter().copied().zip(0..))
        .filter(|(x, _)| !x.is_nan())
        .collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|(_, gene)| gene).collect()
}

fn standardise(mut row: ArrayViewMut1<f32>) {
    let (mut n, mut sum, mut squares) = (1.0, 0.0, 1.0);
    for x in row.iter_mut().filter(|x| !x.is_nan()) {
        *x = x.clamp(-LARGEST_RESIDUAL, LARGEST_RESIDUAL);
        (n, sum, squares) = (n + 1.0, sum + f64::from(*x), squares + f64::from(*x * *x));
    }
    let mean = sum / n;
    let sd = (squares / n - mean * mean).sqrt();
    row.mapv_inplace(|x| (x - mean as f32) / sd as f32);
}

/// The model is least exact for the genes of extreme rate, so what they share is taken out.
fn centre(row: &mut ArrayViewMut1<f32>, genes: &[usize]) {
    let values: Vec<f64> = genes.iter().map(|&gene| f64::from(row[gene])).collect();
    let mean = moments(&values).0 as f32;
    genes.iter().for_each(|&gene| row[gene] -= mean);
}
