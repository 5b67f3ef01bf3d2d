//! The likelihood of one to three genes, with a different set in each vector lane.
//!
//! One walk up the tree (Felsenstein's pruning) gives the likelihood, and one walk down its gradient.

mod generator;
mod spectrum;

use std::f64::consts::LN_2;

use super::likelihood::{Likelihood, Setting};
use super::model::{n_parameters, Root};
use crate::ctmc::{Below, Branch};
use crate::data::Profile;
use crate::error::Result;
use crate::run::Run;
use crate::simd::{vectorize, Bits, Simd, V};
use generator::Generator;
use spectrum::Spectrum;

pub const MAX_GENES: usize = 3;
const MAX_PARAMETERS: usize = n_parameters(MAX_GENES);

/// What the walk down needs to know of a fork.
#[derive(Clone, Copy)]
struct Record<S: Simd, const K: usize> {
    /// The likelihood below each branch, given the state at the fork. The first is rescaled.
    message: [[V<S>; K]; 2],
    /// The decay of each mode. Mode 0 has none, so `decay[0][0]` holds the factor of the rescaling.
    decay: [[V<S>; K]; 2],
}

/// The kernel for `K` states, that is log₂ K genes.
pub struct LaneKernel<'a, S: Simd, const K: usize> {
    simd: S,
    setting: &'a Setting,
    /// For each word of slots and each state, the slots that allow the state.
    allowed: Vec<[Bits<S>; K]>,
    theta: [V<S>; MAX_PARAMETERS],
    records: Vec<Record<S, K>>,
    /// The likelihood outside each fork that the walk down has yet to visit.
    pending: Vec<[V<S>; K]>,
    log_likelihood: V<S>,
    gradient: [V<S>; MAX_PARAMETERS],
}

/// How the lanes divide a branch between the series and the eigenvectors.
struct Split<S: Simd> {
    short: V<S>,
    all_short: f64,
    any_short: f64,
}

impl<S: Simd> Split<S> {
    /// The time that each lane spends in the series, unless that is zero in all.
    #[inline(always)]
    fn series(&self, length: f64) -> Option<V<S>> {
        let t = self.short.constant(length);
        let time = t.less_than(self.short).select(t, t.constant(0.0));
        (length < self.any_short && length > 0.0).then_some(time)
    }

    /// The same for the eigenvectors.
    #[inline(always)]
    fn spectral(&self, length: f64) -> Option<V<S>> {
        let t = self.short.constant(length);
        let time = t.less_than(self.short).select(t.constant(0.0), t);
        (length >= self.all_short && length > 0.0).then_some(time)
    }
}

/// The model of each lane, ready for a walk.
struct Chain<S: Simd, const K: usize> {
    generator: Generator<S, K>,
    spectrum: Spectrum<S, K>,
    split: Split<S>,
}

impl<'a, S: Simd, const K: usize> LaneKernel<'a, S, K> {
    pub fn new(simd: S, setting: &'a Setting) -> Self {
        let zero = V::splat(simd, 0.0);
        Self {
            simd,
            setting,
            allowed: vec![[Bits::splat(simd, u64::MAX); K]; Profile::words(setting.tree.n_tips)],
            theta: [zero; MAX_PARAMETERS],
            records: Vec::with_capacity(setting.tree.forks.len()),
            pending: Vec::new(),
            log_likelihood: zero,
            gradient: [zero; MAX_PARAMETERS],
        }
    }

    /// The likelihood of what lies below, given the state there.
    #[inline(always)]
    fn inside(&self, below: Below) -> [V<S>; K] {
        match below {
            Below::Fork(fork) => {
                let [left, right] = &self.records[fork].message;
                product(left, right)
            }
            Below::Tip(slot) => {
                let mut inside = [self.log_likelihood; K];
                for (inside, allowed) in inside.iter_mut().zip(&self.allowed[slot / 64]) {
                    *inside = allowed.indicator(slot % 64);
                }
                inside
            }
        }
    }

    /// The message that `branch` sends up, and its decay.
    #[inline(always)]
    fn climb(&self, chain: &Chain<S, K>, branch: &Branch) -> ([V<S>; K], [V<S>; K]) {
        let inside = self.inside(branch.below);
        let mut message = inside;
        let mut decay = inside;
        if let Some(t) = chain.split.series(branch.length) {
            message = chain.generator.series_up(t, &inside);
        }
        if let Some(t) = chain.split.spectral(branch.length) {
            decay = chain.spectrum.decay(t);
            chain.spectrum.up(&decay, &inside, &mut message);
        }
        (message, decay)
    }

    /// Returns the power of two that the rescaling took out of the likelihood.
    #[inline(always)]
    fn walk_up(&mut self, chain: &Chain<S, K>) -> V<S> {
        let mut exponent = V::splat(self.simd, 0.0);
        self.records.clear();
        for fork in &self.setting.tree.forks {
            let (mut left, mut left_decay) = self.climb(chain, &fork[0]);
            let (right, right_decay) = self.climb(chain, &fork[1]);
            let size = dot(&left, &right, 1, left[0] * right[0]);
            let scale = size.unit_scale();
            exponent += size.exponent();
            for left in &mut left {
                *left *= scale;
            }
            left_decay[0] = scale;
            self.records.push(Record {
                message: [left, right],
                decay: [left_decay, right_decay],
            });
        }
        exponent
    }

    /// `outside` is the likelihood outside the root, divided by the whole likelihood.
    #[inline(always)]
    fn walk_down(&mut self, chain: &Chain<S, K>, outside: [V<S>; K]) -> generator::PerFlip<S, K> {
        let zero = V::splat(self.simd, 0.0);
        let mut by_rate = [[zero; MAX_GENES]; K];
        let mut by_mode = [[zero; K]; K];
        let mut pending = std::mem::take(&mut self.pending);
        pending.push(outside);
        for (fork, record) in std::iter::zip(&self.setting.tree.forks, &self.records).rev() {
            let outside = pending.pop().expect("a fork's parent comes before it");
            for (side, branch) in fork.iter().enumerate() {
                let mut above = product(&outside, &record.message[1 - side]);
                if side == 0 {
                    above = product(&above, &[record.decay[0][0]; K]);
                }
                let inside = self.inside(branch.below);
                let is_fork = matches!(branch.below, Below::Fork(_));
                let mut below = above;
                if let Some(t) = chain.split.series(branch.length) {
                    below = (chain.generator).series_down(t, &above, &inside, &mut by_rate);
                }
                if let Some(t) = chain.split.spectral(branch.length) {
                    let (spectrum, decay) = (&chain.spectrum, &record.decay[side]);
                    let modes = spectrum.differentiate((t, decay), &above, &inside, &mut by_mode);
                    if is_fork {
                        spectrum.down(decay, &modes, &mut below);
                    }
                }
                if is_fork {
                    pending.push(below);
                }
            }
        }
        self.pending = pending;
        chain.spectrum.add_by_rate(by_mode, &mut by_rate);
        by_rate
    }

    #[inline(always)]
    fn walk(&mut self) {
        let generator = Generator::<S, K>::new(&self.theta);
        let short = generator.short;
        let chain = Chain {
            spectrum: Spectrum::new(&generator),
            split: Split {
                short,
                all_short: -(-short).max_lane(),
                any_short: short.max_lane(),
            },
            generator,
        };
        let exponent = self.walk_up(&chain);

        let zero = short.constant(0.0);
        let stationary = self.setting.root == Root::Stationary;
        let prior = if stationary {
            product(&chain.generator.root_pi, &chain.generator.root_pi)
        } else {
            self.inside(Below::Tip(self.setting.tree.root_slot()))
        };
        let inside = self.inside(Below::Fork(self.records.len() - 1));
        let likelihood = dot(&prior, &inside, 0, zero);
        let log_likelihood = exponent * LN_2 + (likelihood / sum(&prior)).ln();
        let positive = (zero + f64::MIN_POSITIVE).less_than(likelihood);
        self.log_likelihood = positive.select(log_likelihood, zero + f64::NAN);

        let outside = product(&prior, &[(zero + 1.0) / likelihood; K]);
        let mut by_log_pi = [zero; K];
        if stationary {
            for s in 0..K {
                by_log_pi[s] = outside[s] * inside[s] - prior[s];
            }
        }
        let by_rate = self.walk_down(&chain, outside);
        self.gradient = chain.generator.gradient(&by_rate, &by_log_pi);
    }
}

impl<S: Simd, const K: usize> Likelihood for LaneKernel<'_, S, K> {
    fn lanes(&self) -> usize {
        V::<S>::LANES
    }

    fn set_genes(&mut self, lane: usize, profiles: &[&Profile]) {
        let profiles = &profiles[..Generator::<S, K>::N];
        for (word, allowed) in self.allowed.iter_mut().enumerate() {
            for (state, allowed) in allowed.iter_mut().enumerate() {
                let genes = profiles.iter().enumerate();
                allowed.lanes_mut()[lane] = genes.fold(u64::MAX, |slots, (i, profile)| {
                    slots & profile.allowing(state >> i & 1)[word]
                });
            }
        }
    }

    fn set_parameters(&mut self, lane: usize, theta: &[f64]) {
        for (parameter, &value) in self.theta.iter_mut().zip(theta) {
            parameter.lanes_mut()[lane] = value;
        }
    }

    fn evaluate(&mut self, run: &Run) -> Result<()> {
        vectorize(
            self.simd,
            #[inline(always)]
            || self.walk(),
        );
        run.check()
    }

    fn result(&self, lane: usize, gradient: &mut [f64]) -> f64 {
        for (slope, lanes) in gradient.iter_mut().zip(&self.gradient) {
            *slope = lanes.lanes()[lane];
        }
        self.log_likelihood.lanes()[lane]
    }
}

/// `start` + Σ a_s b_s, over the states from `first` on.
#[inline(always)]
fn dot<S: Simd, const K: usize>(a: &[V<S>; K], b: &[V<S>; K], first: usize, start: V<S>) -> V<S> {
    let mut total = start;
    for s in first..K {
        total = a[s].mul_add(b[s], total);
    }
    total
}

#[inline(always)]
fn sum<S: Simd, const K: usize>(v: &[V<S>; K]) -> V<S> {
    let mut total = v[0];
    for &term in &v[1..] {
        total += term;
    }
    total
}

#[inline(always)]
fn product<S: Simd, const K: usize>(a: &[V<S>; K], b: &[V<S>; K]) -> [V<S>; K] {
    let mut out = *a;
    for s in 0..K {
        out[s] *= b[s];
    }
    out
}
