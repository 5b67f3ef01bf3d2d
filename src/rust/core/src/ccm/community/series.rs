//! exp(St) v by uniformisation, where S = D^½ Q D^−½ is the symmetric form of Q.
//!
//! S has exp(α_i) at each flip of gene i, so it is never stored. Every term is positive, and the
//! smallest probabilities are as accurate as the largest.

use super::states::States;
use super::MAX_GENES;
use crate::ctmc::poisson_weights;
use crate::simd::{vectorize, Simd, V};

/// Derivatives of the log-likelihood by the entries of S.
pub struct Slopes<S: Simd> {
    /// By the diagonal, times μ: μ times the expected time in each state.
    pub dwell: States<S>,
    /// By each gene's entry in I + S/μ, spread over the lanes.
    pub flip: [V<S>; MAX_GENES],
}

pub struct Series<S: Simd> {
    simd: S,
    n_genes: usize,
    /// The diagonal of I + S/μ.
    pub stay: States<S>,
    /// Its entry for each gene's flips.
    pub flip: [f64; MAX_GENES],
    weights: Vec<f64>,
    powers: Vec<States<S>>,
    spare: [States<S>; 2],
}

impl<S: Simd> Series<S> {
    pub fn new(simd: S, n_genes: usize) -> Self {
        let zeros = States::zeros(simd, n_genes);
        Self {
            simd,
            n_genes,
            stay: zeros.clone(),
            flip: [0.0; MAX_GENES],
            weights: Vec::new(),
            powers: Vec::new(),
            spare: [zeros.clone(), zeros],
        }
    }

    /// Replaces `v` by exp(St) v, where `jumps` is μt.
    pub fn advance(&mut self, jumps: f64, v: &mut States<S>) {
        poisson_weights(jumps, self.n_genes, &mut self.weights);
        vectorize(
            self.simd,
            #[inline(always)]
            || {
                let [mut power, mut next] = self.spare.each_mut();
                power.copy(v);
                v.scale(self.weights[0]);
                for &weight in &self.weights[1..] {
                    step(&self.stay, &self.flip, power, next);
                    v.add_scaled(weight, next);
                    std::mem::swap(&mut power, &mut next);
                }
            },
        );
    }

    /// Replaces `u` by exp(St) u, and adds the derivatives of uᵀ exp(St) v to `slopes`.
    pub fn reverse(
        &mut self,
        jumps: f64,
        u: &mut States<S>,
        v: &States<S>,
        slopes: &mut Slopes<S>,
    ) {
        poisson_weights(jumps, self.n_genes, &mut self.weights);
        let last = self.weights.len() - 1;
        if self.powers.len() < last {
            self.powers.resize(last, v.clone());
        }
        vectorize(
            self.simd,
            #[inline(always)]
            || {
                self.powers[0].copy(v);
                for k in 1..last {
                    let (done, rest) = self.powers.split_at_mut(k);
                    step(&self.stay, &self.flip, &done[k - 1], &mut rest[0]);
                }
                // Horner's rule on u meets each power of v with the rest of the series.
                let [mut sum, mut next] = self.spare.each_mut();
                sum.copy(u);
                sum.scale(self.weights[last]);
                let mut by_flip = slopes.flip;
                for (power, &weight) in self.powers.iter().zip(&self.weights[..last]).rev() {
                    for (tile, power) in power.0.iter().enumerate() {
                        let mut out = u.0[tile];
                        for (j, out) in out.iter_mut().enumerate() {
                            let (own, dwell) = (sum.0[tile][j], &mut slopes.dwell.0[tile][j]);
                            *out = self.stay.0[tile][j].mul_add(own, *out * weight);
                            *dwell = own.mul_add(power[j], *dwell);
                        }
                        sum.for_each_flip(
                            tile,
                            #[inline(always)]
                            |gene, flipped| {
                                let rate = power[0].constant(self.flip[gene]);
                                let mut slope = flipped[0] * power[0];
                                for j in 0..4 {
                                    out[j] = flipped[j].mul_add(rate, out[j]);
                                    if j > 0 {
                                        slope = flipped[j].mul_add(power[j], slope);
                                    }
                                }
                                by_flip[gene] += slope;
                            },
                        );
                        next.0[tile] = out;
                    }
                    std::mem::swap(&mut sum, &mut next);
                }
                slopes.flip = by_flip;
                u.copy(sum);
            },
        );
    }
}

/// `out` = (I + S/μ) v
#[inline(always)]
fn step<S: Simd>(stay: &States<S>, flip: &[f64; MAX_GENES], v: &States<S>, out: &mut States<S>) {
    for (tile, (out, stay)) in out.0.iter_mut().zip(&stay.0).enumerate() {
        let mut sum = v.0[tile];
        for (sum, &stay) in sum.iter_mut().zip(stay) {
            *sum *= stay;
        }
        v.for_each_flip(
            tile,
            #[inline(always)]
            |gene, flipped| {
                for (sum, flipped) in sum.iter_mut().zip(flipped) {
                    *sum = flipped.mul_add(flipped.constant(flip[gene]), *sum);
                }
            },
        );
        *out = sum;
    }
}
