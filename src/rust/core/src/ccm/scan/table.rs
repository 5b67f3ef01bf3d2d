//! The blocks of a scan gathered into one sorted table, with q-values over all of its tests.
//!
//! A test that is not kept still counts towards every q-value, so it goes into a histogram of
//! bounded size, and is taken to have the largest p in its bin. A bin spans 2⁻¹⁷ of 1 − ln p, so a
//! q-value can be too large by about that share, and never too small.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use statrs::function::harmonic::harmonic;

use super::{Block, PairFit, Pairs};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adjustment {
    BenjaminiHochberg,
    BenjaminiYekutieli,
}

/// Counts of pairs of columns, kept or not.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// The pairs that have a p-value.
    pub tested: u64,
    pub failed: u64,
    pub screened_out: u64,
    /// The pairs in the table.
    pub rows: u64,
    /// The median of all p-values; set by [`Table::finish`].
    pub median_p: f64,
}

/// A pair of columns.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub columns: [usize; 2],
    pub fit: &'a PairFit,
    pub q: f64,
    reversed: bool,
}

impl Row<'_> {
    /// The rate of the first (0) or second (1) column.
    pub fn rate(&self, side: usize) -> f64 {
        self.fit.theta[side ^ usize::from(self.reversed)]
    }

    pub fn bias(&self, side: usize) -> f64 {
        self.fit.theta[2 + (side ^ usize::from(self.reversed))]
    }
}

pub struct Table {
    pairs: Pairs,
    /// The table holds the fits up to this p that involve a `wanted` gene, or all if there is none.
    pub max_p: f64,
    wanted: HashSet<usize>,
    /// Each fit with its p, which [`Self::finish`] turns into its q.
    kept: Vec<(PairFit, f64)>,
    /// For each bin, its largest p and its number of tests.
    others: HashMap<u64, (f64, u64)>,
    pub tally: Tally,
}

impl Table {
    pub fn new(pairs: Pairs, max_p: f64, wanted: &[usize]) -> Self {
        Self {
            pairs,
            max_p,
            wanted: wanted.iter().copied().collect(),
            kept: Vec::new(),
            others: HashMap::new(),
            tally: Tally::default(),
        }
    }

    pub fn add(&mut self, block: Block) {
        self.tally.screened_out += block.screened_out;
        for (p, weight) in block.others {
            self.count(p, weight);
        }
        self.sort_in(block.kept);
    }

    /// Divides `max_p` by ten until the table has at most `max_rows`, or only failures are left.
    pub fn tighten(&mut self, max_rows: u64) {
        while self.tally.rows > max_rows && self.max_p > 0.0 {
            self.max_p /= 10.0;
            let (mut kept, max_p) = (std::mem::take(&mut self.kept), self.max_p);
            kept.retain(|&(fit, p)| {
                if p > max_p {
                    let weight = self.pairs.weight(fit.genes());
                    self.tally.rows -= weight;
                    self.tally.tested -= weight;
                    self.count(p, weight);
                }
                p <= max_p || p.is_nan()
            });
            self.kept = kept;
        }
    }

    fn sort_in(&mut self, fits: Vec<PairFit>) {
        for fit in fits {
            let (p, weight) = (fit.p, self.pairs.weight(fit.genes()));
            let wanted =
                self.wanted.is_empty() || fit.genes().iter().any(|g| self.wanted.contains(g));
            let keep = wanted && (p.is_nan() || p <= self.max_p);
            if keep {
                self.kept.push((fit, p));
                self.tally.rows += weight;
            }
            if p.is_nan() {
                self.tally.failed += weight;
            } else if keep {
                self.tally.tested += weight;
            } else {
                self.count(p, weight);
            }
        }
    }

    fn count(&mut self, p: f64, weight: u64) {
        let bin = self
            .others
            .entry((1.0 - p.ln()).to_bits() >> 35)
            .or_default();
        *bin = (bin.0.max(p), bin.1 + weight);
        self.tally.tested += weight;
    }

    /// Sets the q-values, and sorts by |strength| and then by p. Screened-out pairs count as p = 1.
    pub fn finish(&mut self, adjustment: Adjustment) {
        let by_p = |(fit, p): &(PairFit, f64)| (p.abs().to_bits(), fit.genes);
        self.kept.par_sort_unstable_by_key(by_p);
        let mut others: Vec<(f64, u64)> = self.others.drain().map(|(_, bin)| bin).collect();
        others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let tests = self.tally.tested + self.tally.screened_out;
        let scale = match adjustment {
            Adjustment::BenjaminiHochberg => tests as f64,
            Adjustment::BenjaminiYekutieli => tests as f64 * harmonic(tests),
        };
        let (mut rank, mut q) = (self.tally.tested, 1f64);
        let mut step_down = |p: f64, weight: u64| {
            q = q.min(p * scale / rank as f64);
            if 2 * rank >= self.tally.tested {
                self.tally.median_p = p;
            }
            rank -= weight;
            q
        };
        let mut others = others.into_iter().rev().peekable();
        for (fit, p) in self.kept.iter_mut().rev().filter(|(_, p)| !p.is_nan()) {
            while let Some((p, weight)) = others.next_if(|other| other.0 >= *p) {
                step_down(p, weight);
            }
            *p = step_down(*p, self.pairs.weight(fit.genes()));
        }
        for (p, weight) in others {
            step_down(p, weight);
        }

        self.kept.par_sort_unstable_by_key(|(fit, _)| {
            let size = fit.strength.abs().max(0.0);
            (!size.to_bits(), fit.p.abs().to_bits(), fit.genes)
        });
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.kept.iter().flat_map(|(fit, q)| {
            let pairs = self.pairs.columns(fit.genes());
            pairs.map(move |(columns, reversed)| Row {
                columns,
                fit,
                q: *q,
                reversed,
            })
        })
    }
}
