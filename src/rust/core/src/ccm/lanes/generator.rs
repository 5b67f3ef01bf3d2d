//! The rate matrix Q of a different set of genes in each lane, and its Taylor series.

use super::vectors::dot;
use crate::ccm::model::{beta, feature, n_parameters};
use crate::simd::{Lanes, Number, V};

pub const MAX_GENES: usize = 3;
pub const MAX_PARAMETERS: usize = n_parameters(MAX_GENES);
const MAX_TERMS: usize = 10;

/// A number for each state and each gene that can flip in it.
pub type PerFlip<S, const K: usize> = [[V<S>; MAX_GENES]; K];

pub struct Generator<S: Lanes, const K: usize> {
    rate: PerFlip<S, K>,
    exit: [V<S>; K],
    /// The symmetric form of Q has exp(α_i) at each flip of gene i.
    intrinsic: [V<S>; MAX_GENES],
    pub root_pi: [V<S>; K],
    /// Branches shorter than this take the series.
    pub short: V<S>,
}

impl<S: Lanes, const K: usize> Generator<S, K> {
    pub const N: usize = K.ilog2() as usize;

    /// The eigenvector form cancels when N genes flip on a short branch: its relative error is about
    /// ε / (qt)^(N−1). Below this qt the series takes over, with this many terms. That keeps
    /// about 1e-11 in double precision, and 1e-4 in single.
    const SERIES: (f64, usize) = match (Self::N, S::Number::BITS) {
        (1, _) => (0.0, 0),
        (2, 64) => (1e-3, 5),
        (2, _) => (1e-3, 3),
        (_, 64) => (0.1, MAX_TERMS),
        _ => (0.1, 5),
    };

    #[inline(always)]
    pub fn new(theta: &[V<S>; MAX_PARAMETERS]) -> Self {
        let zero = theta[0].constant(0.0);
        let mut q = Self {
            rate: [[zero; MAX_GENES]; K],
            exit: [zero; K],
            intrinsic: [zero; MAX_GENES],
            root_pi: [zero; K],
            short: zero,
        };
        let mut fastest = zero;
        for s in 0..K {
            let mut energy = zero;
            for i in 0..Self::N {
                let mut log_rate = theta[i];
                for h in 0..Self::N {
                    let term = theta[beta(Self::N, i, h)] * feature(s, i, h);
                    log_rate -= term;
                    if h <= i {
                        energy += term;
                    }
                }
                q.rate[s][i] = log_rate.exp();
                q.exit[s] += q.rate[s][i];
            }
            q.root_pi[s] = (energy * 0.5).exp();
            fastest = fastest.max(q.exit[s]);
        }
        let norm = dot(&q.root_pi, &q.root_pi, 0, zero).sqrt();
        for root_pi in &mut q.root_pi {
            *root_pi = *root_pi / norm;
        }
        for (intrinsic, alpha) in q.intrinsic.iter_mut().zip(&theta[..Self::N]) {
            *intrinsic = alpha.exp();
        }
        q.short = zero.constant(Self::SERIES.0) / fastest;
        q
    }

    /// The product of `v` and the matrix that has −exit on its diagonal and the given flips.
    #[inline(always)]
    fn product(&self, v: &[V<S>; K], flip: impl Fn(usize, usize) -> V<S>) -> [V<S>; K] {
        let mut out = *v;
        for s in 0..K {
            out[s] = -self.exit[s] * v[s];
            for i in 0..Self::N {
                out[s] = flip(s, i).mul_add(v[s ^ (1 << i)], out[s]);
            }
        }
        out
    }

    /// D^½ Q D^−½ v, where D = diag π.
    #[inline(always)]
    pub fn symmetric_times(&self, v: &[V<S>; K]) -> [V<S>; K] {
        self.product(v, |_, i| self.intrinsic[i])
    }

    /// The stages of Horner's rule for exp(Qt) v: stage k is v + t/(k + 1) · Q · stage (k + 1).
    #[inline(always)]
    fn horner(&self, t: V<S>, v: &[V<S>; K], mut stage: impl FnMut(usize, &[V<S>; K])) {
        let mut sum = *v;
        for k in (0..Self::SERIES.1).rev() {
            stage(k + 1, &sum);
            let moved = self.product(&sum, |s, i| self.rate[s][i]);
            let step = t * (1.0 / (k + 1) as f64);
            for s in 0..K {
                sum[s] = step.mul_add(moved[s], v[s]);
            }
        }
        stage(0, &sum);
    }

    /// exp(Qt) v
    #[inline(always)]
    pub fn series_up(&self, t: V<S>, v: &[V<S>; K]) -> [V<S>; K] {
        let mut result = *v;
        self.horner(t, v, |_, sum| result = *sum);
        result
    }

    /// Returns exp(Qt)ᵀ u, and adds the derivative of uᵀ exp(Qt) v by each rate to `by_rate`.
    #[inline(always)]
    pub fn series_down(
        &self,
        t: V<S>,
        u: &[V<S>; K],
        v: &[V<S>; K],
        by_rate: &mut PerFlip<S, K>,
    ) -> [V<S>; K] {
        let mut stages = [*v; MAX_TERMS + 1];
        self.horner(t, v, |k, sum| stages[k] = *sum);
        let (mut term, mut total) = (*u, *u);
        for (k, stage) in stages.iter().enumerate().take(Self::SERIES.1 + 1).skip(1) {
            let step = t * (1.0 / k as f64);
            for s in 0..K {
                term[s] *= step;
                for (i, slope) in by_rate[s][..Self::N].iter_mut().enumerate() {
                    *slope = term[s].mul_add(stage[s ^ (1 << i)] - stage[s], *slope);
                }
            }
            term = self.product(&term, |s, i| self.rate[s ^ (1 << i)][i]);
            for s in 0..K {
                total[s] += term[s];
            }
        }
        total
    }

    /// The chain rule, from the derivatives by each rate and by each log π to the parameters.
    #[inline(always)]
    pub fn gradient(
        &self,
        by_rate: &PerFlip<S, K>,
        by_log_pi: &[V<S>; K],
    ) -> [V<S>; MAX_PARAMETERS] {
        let mut gradient = [self.short.constant(0.0); MAX_PARAMETERS];
        for s in 0..K {
            for i in 0..Self::N {
                let by_log_rate = by_rate[s][i] * self.rate[s][i];
                gradient[i] += by_log_rate;
                for h in 0..Self::N {
                    let slope = if h <= i {
                        by_log_pi[s] - by_log_rate
                    } else {
                        -by_log_rate
                    };
                    gradient[beta(Self::N, i, h)] += slope * feature(s, i, h);
                }
            }
        }
        gradient
    }
}
