//! exp(Qt) = I + Σ_a expm1(λ_a t) right_a left_aᵀ, and its derivative (Daleckii and Krein):
//! d exp(Qt) = Σ_ab right_a (left_aᵀ dQ right_b) left_bᵀ · (e^(λ_a t) − e^(λ_b t)) / (λ_a − λ_b).
//!
//! Mode 0 is the stationary one: λ_0 = 0, right_0 = 1 and left_0 = π.

use super::generator::{Generator, PerFlip};
use super::vectors::dot;
use crate::simd::{Lanes, Mask, Number, V};

const MAX_SWEEPS: usize = 20;
/// Eigenvalues within this share of each other cancel in the divided difference.
const CLOSE: f64 = 1e-3;

pub type Matrix<S, const K: usize> = [[V<S>; K]; K];

pub struct Spectrum<S: Lanes, const K: usize> {
    value: [V<S>; K],
    right: Matrix<S, K>,
    left: Matrix<S, K>,
    /// Whether modes a and b are close in some lane.
    any_close: [[bool; K]; K],
}

impl<S: Lanes, const K: usize> Spectrum<S, K> {
    #[inline(always)]
    pub fn new(q: &Generator<S, K>) -> Self {
        let zero = q.short.constant(0.0);
        // A Householder reflection gives a basis of the space orthogonal to √π.
        let mut axis = q.root_pi;
        axis[0] = axis[0] + 1.0;
        let mut basis = [q.root_pi; K];
        for a in 1..K {
            let along = -axis[a] / axis[0];
            for s in 0..K {
                basis[a][s] = along * axis[s] + f64::from(u8::from(a == s));
            }
        }
        let mut matrix = [[zero; K]; K];
        for a in 1..K {
            let image = q.symmetric_times(&basis[a]);
            for b in 1..=a {
                matrix[a][b] = dot(&image, &basis[b], 0, zero);
                matrix[b][a] = matrix[a][b];
            }
        }
        diagonalise(&mut matrix, &mut basis);

        let mut spectrum = Self {
            value: [zero; K],
            right: basis,
            left: basis,
            any_close: [[false; K]; K],
        };
        for (s, &root_pi) in q.root_pi.iter().enumerate() {
            let inverse = zero.constant(1.0) / root_pi;
            for a in 0..K {
                spectrum.right[a][s] *= inverse;
                spectrum.left[a][s] *= root_pi;
            }
        }
        for (a, row) in matrix.iter().enumerate().skip(1) {
            spectrum.value[a] = row[a];
            for b in 1..a {
                let close = spectrum.close(a, b).select(zero + 1.0, zero);
                spectrum.any_close[a][b] = close.max_lane() > 0.0;
            }
        }
        spectrum
    }

    #[inline(always)]
    fn close(&self, a: usize, b: usize) -> Mask<S> {
        let (a, b) = (self.value[a], self.value[b]);
        (a - b).abs().less_than((a + b).abs() * CLOSE)
    }

    /// expm1(λ_a t) for each mode.
    #[inline(always)]
    pub fn decay(&self, t: V<S>) -> [V<S>; K] {
        let mut decay = self.value;
        for decay in &mut decay[1..] {
            *decay = (*decay * t).exp_m1();
        }
        decay
    }

    /// Adds (exp(Qt) − I) v to `sum`.
    #[inline(always)]
    pub fn up(&self, decay: &[V<S>; K], v: &[V<S>; K], sum: &mut [V<S>; K]) {
        spread(&self.right, decay, &project(&self.left, v), sum);
    }

    /// Adds the branch's share of the derivative of uᵀ exp(Qt) v to `by_mode`, short of its division
    /// by λ_a − λ_b. Returns `u` in the modes, for [`Self::down`].
    #[inline(always)]
    pub fn differentiate(
        &self,
        (t, decay): (V<S>, &[V<S>; K]),
        u: &[V<S>; K],
        v: &[V<S>; K],
        by_mode: &mut Matrix<S, K>,
    ) -> [V<S>; K] {
        let (x, y) = (project(&self.right, u), project(&self.left, v));
        let x_stationary = super::sum(u);
        for a in 1..K {
            by_mode[0][a] = (x_stationary * decay[a]).mul_add(y[a], by_mode[0][a]);
            by_mode[a][a] = (x[a] * decay[a].mul_add(t, t)).mul_add(y[a], by_mode[a][a]);
            for b in 1..a {
                let mut difference = decay[a] - decay[b];
                if self.any_close[a][b] {
                    // The divided difference is t · mean(e^(λt)) · tanh(z) / z.
                    let z = (self.value[a] - self.value[b]) * t * 0.5;
                    let mean = (decay[a] + decay[b]) * 0.5 + 1.0;
                    let divided = t * mean * (z * z * (-1.0 / 3.0) + 1.0);
                    difference = self.close(a, b).select(divided, difference);
                }
                by_mode[a][b] = (x[a] * difference).mul_add(y[b], by_mode[a][b]);
                by_mode[b][a] = (x[b] * difference).mul_add(y[a], by_mode[b][a]);
            }
        }
        x
    }

    /// Adds (exp(Qt) − I)ᵀ u to `sum`, where `x` is `u` in the modes.
    #[inline(always)]
    pub fn down(&self, decay: &[V<S>; K], x: &[V<S>; K], sum: &mut [V<S>; K]) {
        spread(&self.left, decay, x, sum);
    }

    /// Turns what [`Self::differentiate`] summed into derivatives by each rate.
    #[inline(always)]
    pub fn add_by_rate(&self, mut by_mode: Matrix<S, K>, by_rate: &mut PerFlip<S, K>) {
        let zero = self.value[0];
        for (a, &value) in self.value.iter().enumerate().skip(1) {
            by_mode[0][a] = by_mode[0][a] / value;
            for (b, &other) in self.value.iter().enumerate().take(a).skip(1) {
                let inverse = zero.constant(1.0) / (value - other);
                let inverse = self.close(a, b).select(zero + 1.0, inverse);
                by_mode[a][b] *= inverse;
                by_mode[b][a] *= inverse;
            }
        }
        for (s, by_rate) in by_rate.iter_mut().enumerate() {
            for b in 1..K {
                let mut weight = zero;
                for (left, row) in self.left.iter().zip(&by_mode) {
                    weight = left[s].mul_add(row[b], weight);
                }
                for (i, slope) in by_rate[..Generator::<S, K>::N].iter_mut().enumerate() {
                    *slope = weight.mul_add(self.right[b][s ^ (1 << i)] - self.right[b][s], *slope);
                }
            }
        }
    }
}

/// The coordinates of `v` in modes 1 and up.
#[inline(always)]
fn project<S: Lanes, const K: usize>(modes: &Matrix<S, K>, v: &[V<S>; K]) -> [V<S>; K] {
    let mut coordinates = *v;
    for a in 1..K {
        coordinates[a] = dot(&modes[a], v, 1, modes[a][0] * v[0]);
    }
    coordinates
}

#[inline(always)]
fn spread<S: Lanes, const K: usize>(
    modes: &Matrix<S, K>,
    decay: &[V<S>; K],
    coordinates: &[V<S>; K],
    sum: &mut [V<S>; K],
) {
    for a in 1..K {
        let weight = decay[a] * coordinates[a];
        for s in 0..K {
            sum[s] = weight.mul_add(modes[a][s], sum[s]);
        }
    }
}

/// Jacobi's method on rows and columns 1 and up. A lane that has converged rotates by exactly zero.
#[inline(always)]
fn diagonalise<S: Lanes, const K: usize>(matrix: &mut Matrix<S, K>, vectors: &mut Matrix<S, K>) {
    let zero = matrix[0][0];
    let one = zero + 1.0;
    for _ in 0..MAX_SWEEPS {
        let mut rotated = false;
        for p in 1..K {
            for q in p + 1..K {
                let off = matrix[p][q];
                let negligible = (matrix[p][p] + matrix[q][q]).abs() * (S::Number::EPSILON / 8.0);
                let needed = negligible.less_than(off.abs());
                if needed.select(one, zero).max_lane() == 0.0 {
                    continue;
                }
                rotated = true;
                let gap = (matrix[q][q] - matrix[p][p]) * 0.5;
                let reach = gap.mul_add(gap, off * off).sqrt();
                let tan = off / (gap + gap.less_than(zero).select(-reach, reach));
                let tan = needed.select(tan, zero);
                let cos = one / tan.mul_add(tan, one).sqrt();
                let sin = tan * cos;
                let rotate = |x: V<S>, y: V<S>| (cos * x - sin * y, sin.mul_add(x, cos * y));
                matrix[p][p] -= tan * off;
                matrix[q][q] += tan * off;
                (matrix[p][q], matrix[q][p]) = (needed.select(zero, off), needed.select(zero, off));
                for r in 0..K {
                    (vectors[p][r], vectors[q][r]) = rotate(vectors[p][r], vectors[q][r]);
                    if r != 0 && r != p && r != q {
                        (matrix[p][r], matrix[q][r]) = rotate(matrix[p][r], matrix[q][r]);
                        (matrix[r][p], matrix[r][q]) = (matrix[p][r], matrix[q][r]);
                    }
                }
            }
        }
        if !rotated {
            return;
        }
    }
}
