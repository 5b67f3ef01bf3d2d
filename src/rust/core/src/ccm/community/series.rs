//! exp(St) v by uniformisation, where S = D^½ Q D^−½ is the symmetric form of Q.
//!
//! S has exp(α_i) at each flip of gene i, so it is never stored. Every term is positive, and the
//! smallest probabilities are as accurate as the largest.

use super::states::{for_each_flip, States, Tile, MAX_GENES};
use super::weights::poisson_weights;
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
                    step(&self.stay.0, &self.flip, &power.0, &mut next.0);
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
                    step(&self.stay.0, &self.flip, &done[k - 1].0, &mut rest[0].0);
                }
                // Horner's rule on u meets each power of v with the rest of the series.
                let [mut sum, mut next] = self.spare.each_mut();
                sum.copy(u);
                sum.scale(self.weights[last]);
                for (power, &weight) in self.powers.iter().zip(&self.weights[..last]).rev() {
                    step_back(
                        &self.stay.0,
                        &self.flip,
                        &sum.0,
                        &power.0,
                        &mut next.0,
                        slopes,
                    );
                    next.add_scaled(weight, u);
                    std::mem::swap(&mut sum, &mut next);
                }
                u.copy(sum);
            },
        );
    }
}

/// One tile of (I + S/μ) v. `meet` sees each gene's flipped values on the way.
#[inline(always)]
fn tile_step<S: Simd>(
    stay: &Tile<S>,
    flip: &[f64; MAX_GENES],
    (v, tile): (&[Tile<S>], usize),
    mut meet: impl FnMut(usize, Tile<S>),
) -> Tile<S> {
    let mut sum = v[tile];
    for (sum, &stay) in sum.iter_mut().zip(stay) {
        *sum *= stay;
    }
    for_each_flip(
        v,
        tile,
        #[inline(always)]
        |gene, flipped| {
            for (sum, flipped) in sum.iter_mut().zip(flipped) {
                *sum = flipped.mul_add(flipped.constant(flip[gene]), *sum);
            }
            meet(gene, flipped);
        },
    );
    sum
}

/// `out` = (I + S/μ) v
#[inline(always)]
fn step<S: Simd>(stay: &[Tile<S>], flip: &[f64; MAX_GENES], v: &[Tile<S>], out: &mut [Tile<S>]) {
    for (tile, (out, stay)) in out.iter_mut().zip(stay).enumerate() {
        *out = tile_step(stay, flip, (v, tile), |_, _| ());
    }
}

/// `out` = (I + S/μ) u, adding the derivatives of uᵀ (I + S/μ) v to `slopes`.
#[inline(always)]
fn step_back<S: Simd>(
    stay: &[Tile<S>],
    flip: &[f64; MAX_GENES],
    u: &[Tile<S>],
    v: &[Tile<S>],
    out: &mut [Tile<S>],
    slopes: &mut Slopes<S>,
) {
    let tiles = out.iter_mut().zip(stay).zip(v).zip(&mut slopes.dwell.0);
    for (tile, (((out, stay), &v), dwell)) in tiles.enumerate() {
        *out = tile_step(
            stay,
            flip,
            (u, tile),
            #[inline(always)]
            |gene, [a, b, c, d]| {
                let half = c.mul_add(v[2], d * v[3]);
                slopes.flip[gene] += a.mul_add(v[0], b.mul_add(v[1], half));
            },
        );
        for (dwell, (u, v)) in dwell.iter_mut().zip(u[tile].into_iter().zip(v)) {
            *dwell = u.mul_add(v, *dwell);
        }
    }
}
