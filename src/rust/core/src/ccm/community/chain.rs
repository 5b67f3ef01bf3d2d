//! The chain of one community: its rates, and its passage along a branch of any length.

use super::ladder::Ladder;
use super::series::{Series, Slopes};
use super::states::{States, MAX_GENES};
use super::weights::Cut;
use crate::ccm::likelihood::Accuracy;
use crate::ccm::model::{beta, feature, n_parameters};
use crate::ccm::traversal::Traversal;
use crate::error::{Error, Result};
use crate::run::Run;
use crate::simd::{Simd, V};

/// The series holds this many jumps at a time, which bounds its memory.
const MAX_JUMPS: f64 = 262144.0;
/// Dense matrices are too large beyond this many genes.
const MAX_LADDER_GENES: usize = 10;
const MAX_RUNGS: usize = 60;
/// Without a ladder, the limit on terms × states over the whole tree: about a minute.
const MAX_WORK: f64 = 1e11;

#[derive(Clone, Copy)]
enum Step {
    Series(f64),
    Rung(usize),
}

pub struct Chain<S: Simd> {
    simd: S,
    n_genes: usize,
    /// The rate of gene i in state s is at `s * n_genes + i`.
    rates: Vec<f64>,
    /// μ, the highest rate of leaving a state.
    fastest: f64,
    pub root_pi: States<S>,
    inverse_root_pi: States<S>,
    series: Series<S>,
    ladder: Option<Ladder<S>>,
    /// μh, where h is the length of the lowest rung, or of one stretch of the series.
    stretch: f64,
    slopes: Slopes<S>,
    steps: Vec<Step>,
    stages: Vec<States<S>>,
}

impl<S: Simd> Chain<S> {
    pub fn new(simd: S, n_genes: usize, accuracy: Accuracy) -> Self {
        let zeros = States::zeros(simd, n_genes);
        Self {
            simd,
            n_genes,
            rates: vec![0.0; n_genes << n_genes],
            fastest: 0.0,
            root_pi: zeros.clone(),
            inverse_root_pi: zeros.clone(),
            series: Series::new(simd, n_genes, Cut::new(n_genes, accuracy)),
            ladder: None,
            stretch: MAX_JUMPS,
            slopes: Slopes {
                dwell: zeros,
                flip: [V::splat(simd, 0.0); MAX_GENES],
            },
            steps: Vec::new(),
            stages: Vec::new(),
        }
    }

    /// Sets the parameters, and forgets all derivatives.
    pub fn set(&mut self, theta: &[f64]) -> Result<()> {
        let n = self.n_genes;
        let mut energies = vec![0.0; 1 << n];
        for (s, rates) in self.rates.chunks_exact_mut(n).enumerate() {
            for (i, rate) in rates.iter_mut().enumerate() {
                let field: f64 = (0..n)
                    .map(|h| theta[beta(n, i, h)] * feature(s, i, h))
                    .sum();
                *rate = (theta[i] - field).exp();
                energies[s] += (field + theta[beta(n, i, i)] * feature(s, i, i)) / 2.0;
            }
        }
        let exits = || self.rates.chunks_exact(n).map(|r| r.iter().sum::<f64>());
        self.fastest = exits().fold(f64::MIN_POSITIVE, f64::max);
        let total: f64 = energies.iter().map(|energy| energy.exp()).sum();
        if !self.fastest.is_finite() || energies.iter().any(|energy| energy.abs() > 300.0) {
            return Err(Error::RatesTooHigh);
        }
        for (s, energy) in energies.iter().enumerate() {
            let root_pi = (energy.exp() / total).sqrt();
            *self.root_pi.at(s) = root_pi;
            *self.inverse_root_pi.at(s) = 1.0 / root_pi;
        }
        self.series.set(
            exits().map(|exit| exit / self.fastest),
            theta[..n].iter().map(|alpha| alpha.exp() / self.fastest),
        );
        self.slopes.dwell.clear();
        self.take_flips();
        (self.ladder, self.stretch) = (None, MAX_JUMPS);
        Ok(())
    }

    /// Builds the ladder if that is allowed and saves work on `tree`.
    pub fn plan(&mut self, tree: &Traversal, may_climb: bool, run: &Run) -> Result<()> {
        let states = (1usize << self.n_genes) as f64;
        let jumps = || tree.branches().map(|b| b.length * self.fastest);
        let longest = jumps().fold(0.0, f64::max);
        let cost =
            |jumps: f64| self.series.cost(jumps.min(MAX_JUMPS)) * (jumps / MAX_JUMPS).max(1.0);
        let total: f64 = jumps().map(cost).sum();
        let stretch = (states / 4.0).max(1.0);
        let n_rungs = ((longest / stretch).max(1.0).log2() + 1.5) as usize;
        // In terms of the series: building the ladder, and each branch's remainder and rungs.
        let rungs = |jumps: f64| (1.0 + jumps / stretch).log2() * states / 16.0;
        let climbing = states * (cost(stretch) + n_rungs as f64 * states / 16.0)
            + (jumps().map(|jumps| cost(jumps.min(stretch)) + rungs(jumps))).sum::<f64>();
        let can_climb = may_climb && self.n_genes <= MAX_LADDER_GENES && n_rungs <= MAX_RUNGS;
        if can_climb && total > climbing {
            let root_pi: Vec<f64> = self.root_pi.values().take(1 << self.n_genes).collect();
            let ladder = Ladder::new(
                self.simd,
                &mut self.series,
                (stretch, n_rungs),
                &root_pi,
                run,
            );
            (self.ladder, self.stretch) = (Some(ladder?), stretch);
        } else if total * states.max(1024.0) > MAX_WORK {
            return Err(Error::RatesTooHigh);
        }
        Ok(())
    }

    fn divide(&mut self, length: f64) {
        let jumps = length * self.fastest;
        let whole = (jumps / self.stretch) as u64;
        self.steps.clear();
        self.steps.push(Step::Series(jumps % self.stretch));
        if self.ladder.is_some() {
            let digits = 0..(u64::BITS - whole.leading_zeros()) as usize;
            (self.steps).extend(digits.filter(|j| whole >> j & 1 == 1).map(Step::Rung));
        } else {
            (self.steps).extend((0..whole).map(|_| Step::Series(self.stretch)));
        }
    }

    fn take(series: &mut Series<S>, ladder: &mut Option<Ladder<S>>, step: Step, v: &mut States<S>) {
        match (step, ladder) {
            (Step::Series(jumps), _) => series.advance(jumps, v),
            (Step::Rung(j), ladder) => ladder.as_mut().expect("planned").advance(j, v),
        }
    }

    /// Replaces `v` by exp(Qt) v.
    #[inline(always)]
    pub fn up(&mut self, length: f64, v: &mut States<S>, run: &Run) -> Result<()> {
        if length == 0.0 {
            return Ok(());
        }
        self.divide(length);
        v.multiply(&self.root_pi);
        for &step in &self.steps {
            run.check()?;
            Self::take(&mut self.series, &mut self.ladder, step, v);
        }
        v.multiply(&self.inverse_root_pi);
        Ok(())
    }

    /// Replaces `u` by exp(Qt)ᵀ u, and notes the derivatives of uᵀ exp(Qt) v by S.
    #[inline(always)]
    pub fn down(&mut self, length: f64, u: &mut States<S>, v: &States<S>, run: &Run) -> Result<()> {
        if length == 0.0 {
            return Ok(());
        }
        self.divide(length);
        if self.stages.len() < self.steps.len() {
            self.stages.resize(self.steps.len(), v.clone());
        }
        self.stages[0].copy(v);
        self.stages[0].multiply(&self.root_pi);
        for k in 1..self.steps.len() {
            run.check()?;
            let (done, rest) = self.stages.split_at_mut(k);
            rest[0].copy(&done[k - 1]);
            Self::take(
                &mut self.series,
                &mut self.ladder,
                self.steps[k - 1],
                &mut rest[0],
            );
        }
        u.multiply(&self.inverse_root_pi);
        for (&step, stage) in self.steps.iter().zip(&self.stages).rev() {
            run.check()?;
            match (step, &mut self.ladder) {
                (Step::Series(jumps), _) => self.series.reverse(jumps, u, stage, &mut self.slopes),
                (Step::Rung(j), ladder) => ladder.as_mut().expect("planned").reverse(j, u, stage),
            }
        }
        u.multiply(&self.root_pi);
        Ok(())
    }

    /// Each gene's expected number of flips on the branches passed since the last call, unless a
    /// ladder holds part of them.
    pub fn take_flips(&mut self) -> Vec<f64> {
        let zeros = [V::splat(self.simd, 0.0); MAX_GENES];
        let slopes = std::mem::replace(&mut self.slopes.flip, zeros);
        let flips = std::iter::zip(slopes, self.series.flips()).take(self.n_genes);
        flips
            .map(|(slope, flip)| slope.sum_lanes() * flip)
            .collect()
    }

    /// The gradient, from the derivatives noted on every branch and those by each log π.
    pub fn gradient(&mut self, by_log_pi: &States<S>, run: &Run) -> Result<Vec<f64>> {
        if let Some(ladder) = self.ladder.take() {
            ladder.unwind(&mut self.series, &mut self.slopes, run)?;
        }
        let n = self.n_genes;
        let mut gradient = self.take_flips();
        gradient.resize(n_parameters(n), 0.0);
        let by_state = self.slopes.dwell.values().zip(by_log_pi.values());
        for (s, (rates, (dwell, by_log_pi))) in self.rates.chunks_exact(n).zip(by_state).enumerate()
        {
            let time = dwell / self.fastest;
            for i in 0..n {
                gradient[i] -= time * rates[i];
                for h in 0..=i {
                    let leaving = rates[i] + if h == i { 0.0 } else { rates[h] };
                    gradient[beta(n, i, h)] += feature(s, i, h) * (time * leaving + by_log_pi);
                }
            }
        }
        Ok(gradient)
    }
}
