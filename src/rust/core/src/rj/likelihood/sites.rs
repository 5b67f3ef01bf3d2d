//! The kernels for single sites: four states, with one site pattern in each vector lane.
//!
//! A unit holds a row for each category and state. `C`, the number of categories, is 4 under
//! GTR+Γ and 1 under Jukes–Cantor, whose matrices have only two distinct entries.

use super::columns::{exp_m1, Branch, Columns, Partial, Row, Slope, SlopeSum, RAREST};
use crate::rj::alignment::{Alignment, ANY_BASE};
use crate::rj::model::Process;
use crate::simd::{Simd, V};

#[repr(align(64))]
struct BitRows([Row; 256]);

/// The bits of each byte, as numbers. Tips are stored as bits and expanded through this.
static BIT_ROWS: BitRows = {
    let mut rows = [[0.0; 8]; 256];
    let mut bit = 0;
    while bit < 256 * 8 {
        rows[bit / 8][bit % 8] = (((bit / 8) >> (bit % 8)) & 1) as f64;
        bit += 1;
    }
    BitRows(rows)
};

pub struct Sites {
    pub process: Process<4>,
    /// For each taxon, unit and base, the lanes in which the taxon allows the base.
    tips: Vec<[u8; 4]>,
    weights: Vec<f64>,
    /// The units from this one on have only weights of 1.
    first_plain: usize,
}

/// A subtree's entries for one unit.
#[derive(Clone, Copy)]
enum Entries<'a> {
    Tip([u8; 4]),
    Inner(&'a [Row]),
}

impl Entries<'_> {
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, category: usize, lane: usize) -> [V<S>; 4] {
        let mut x = [V::splat(simd, 0.0); 4];
        for (state, x) in x.iter_mut().enumerate() {
            let row = match self {
                Entries::Tip(bits) => &BIT_ROWS.0[usize::from(bits[state])],
                Entries::Inner(rows) => &rows[4 * category + state],
            };
            *x = V::load(simd, &row[lane..]);
        }
        x
    }
}

#[inline(always)]
fn dot<S: Simd>(x: &[V<S>; 4], weights: [f64; 4]) -> V<S> {
    let mut sum = x[0] * weights[0];
    for state in 1..4 {
        sum = x[state].mul_add(sum.constant(weights[state]), sum);
    }
    sum
}

/// `P x` for one category.
#[inline(always)]
fn propagate<S: Simd, const C: usize>(matrix: &[Row], category: usize, x: [V<S>; 4]) -> [V<S>; 4] {
    let p = matrix[2 * category..][..2].as_flattened();
    let mut y = x;
    let spread = ((x[0] + x[1]) + (x[2] + x[3])) * p[1];
    for (i, y) in y.iter_mut().enumerate() {
        *y = match C {
            1 => x[i].mul_add(spread.constant(p[0]), spread),
            _ => dot(&x, [p[4 * i], p[4 * i + 1], p[4 * i + 2], p[4 * i + 3]]),
        };
    }
    y
}

impl Sites {
    /// `patterns` holds each pattern and its weight, the heavier first.
    pub fn new(alignment: &Alignment, patterns: &[(usize, usize)], process: Process<4>) -> Self {
        let (n_taxa, n_units) = (alignment.n_taxa(), patterns.len().div_ceil(8));
        let padding = vec![ANY_BASE; n_taxa];
        let mut tips = vec![[0; 4]; n_taxa * n_units];
        let mut words = vec![0u32; n_taxa];
        for (u, unit) in patterns.chunks(8).enumerate() {
            words.fill(0);
            for lane in 0..8 {
                let column = unit.get(lane).map_or(&*padding, |p| alignment.pattern(p.0));
                for (word, &bases) in words.iter_mut().zip(column) {
                    // Moves bit `b` to the foot of byte `b`.
                    *word |= ((u32::from(bases) * 0x0020_4081) & 0x0101_0101) << lane;
                }
            }
            for (taxon, word) in words.iter().enumerate() {
                tips[taxon * n_units + u] = word.to_le_bytes();
            }
        }
        let mut weights: Vec<f64> = patterns.iter().map(|p| p.1 as f64).collect();
        weights.resize(8 * n_units, 1.0);
        let heavy = weights.iter().rposition(|&weight| weight != 1.0);
        Self {
            process,
            tips,
            weights,
            first_plain: heavy.map_or(0, |column| column / 8 + 1),
        }
    }

    fn is_jukes_cantor(&self) -> bool {
        self.process.rates.len() == 1
    }

    /// `λ_k r_c` at `4c + k`.
    #[inline(always)]
    fn exponents(&self) -> [f64; 16] {
        let mut exponents = [0.0; 16];
        for (row, rate) in exponents.chunks_exact_mut(4).zip(&self.process.rates) {
            for (exponent, value) in row.iter_mut().zip(&self.process.eigenvalues) {
                *exponent = value * rate;
            }
        }
        exponents
    }

    #[inline(always)]
    fn entries<'a, const C: usize>(&self, of: Partial<'a>, first: usize, u: usize) -> Entries<'a> {
        match of {
            Partial::Tip(taxon) => Entries::Tip(self.tips[taxon * self.n_units() + first + u]),
            Partial::Inner(rows) => Entries::Inner(&rows[4 * C * u..][..4 * C]),
        }
    }

    #[inline(always)]
    fn combine_in<S: Simd, const C: usize>(
        &self,
        simd: S,
        first: usize,
        [(a, above_a), (b, above_b)]: [Branch; 2],
        out: &mut [Row],
    ) -> f64 {
        let (above_a, above_b) = (&above_a[..2 * C], &above_b[..2 * C]);
        let mut lowest = V::splat(simd, 1.0);
        for (u, out) in out.chunks_exact_mut(4 * C).enumerate() {
            let (a, b) = (
                self.entries::<C>(a, first, u),
                self.entries::<C>(b, first, u),
            );
            for lane in (0..8).step_by(V::<S>::LANES) {
                let mut peak = V::splat(simd, 0.0);
                for c in 0..C {
                    let x = propagate::<S, C>(above_a, c, a.load(simd, c, lane));
                    let y = propagate::<S, C>(above_b, c, b.load(simd, c, lane));
                    for state in 0..4 {
                        let product = x[state] * y[state];
                        product.store(&mut out[4 * c + state][lane..]);
                        peak = peak.max(product);
                    }
                }
                lowest = lowest.min(peak);
            }
        }
        -(-lowest).max_lane()
    }

    /// Row 0 of a unit gets `L(0)`, and row `4c + k` the coefficient of eigenvalue `k > 0`.
    /// Jukes–Cantor has one such eigenvalue.
    #[inline(always)]
    fn project_in<S: Simd, const C: usize>(&self, simd: S, ends: [Partial; 2], curve: &mut [Row]) {
        let Process { left, freqs, .. } = &self.process;
        for (u, out) in curve.chunks_exact_mut(4 * C).enumerate() {
            let (a, b) = (
                self.entries::<C>(ends[0], 0, u),
                self.entries::<C>(ends[1], 0, u),
            );
            for lane in (0..8).step_by(V::<S>::LANES) {
                let mut both = [V::splat(simd, 0.0); 4];
                for c in 0..C {
                    let (x, y) = (a.load(simd, c, lane), b.load(simd, c, lane));
                    for state in 0..4 {
                        both[state] = x[state].mul_add(y[state], both[state]);
                    }
                    if C == 1 {
                        let apart = dot(&x, *freqs) * dot(&y, *freqs);
                        (dot(&both, *freqs) - apart).store(&mut out[1][lane..]);
                        continue;
                    }
                    for k in 1..4 {
                        let vector = [left[0][k], left[1][k], left[2][k], left[3][k]];
                        (dot(&x, vector) * dot(&y, vector)).store(&mut out[4 * c + k][lane..]);
                    }
                }
                dot(&both, *freqs).store(&mut out[0][lane..]);
            }
        }
    }

    #[inline(always)]
    fn evaluate_in<S: Simd, const C: usize>(&self, simd: S, curve: &[Row], t: f64) -> Slope {
        let exponents = self.exponents();
        let mut decay = exponents.map(|exponent| exponent * t);
        exp_m1(simd, &mut decay);
        let share = 1.0 / C as f64;
        let mut factors = [[0.0; 3]; 16];
        for (k, factors) in factors.iter_mut().enumerate() {
            let first = exponents[k] * (decay[k] + 1.0) * share;
            *factors = [decay[k] * share, first, first * exponents[k]];
        }
        let mut sum = SlopeSum::new(simd);
        let zero = V::splat(simd, 0.0);
        for (u, rows) in curve.chunks_exact(4 * C).enumerate() {
            for lane in (0..8).step_by(V::<S>::LANES) {
                let mut l = [V::load(simd, &rows[0][lane..]) * share, zero, zero];
                for c in 0..C {
                    for k in 4 * c + 1..4 * c + if C == 1 { 2 } else { 4 } {
                        let coefficient = V::load(simd, &rows[k][lane..]);
                        for (l, &factor) in l.iter_mut().zip(&factors[k]) {
                            *l = coefficient.mul_add(zero.constant(factor), *l);
                        }
                    }
                }
                if u < self.first_plain {
                    sum.add(l, Some(V::load(simd, &self.weights[8 * u + lane..])));
                } else {
                    sum.add(l, None);
                }
            }
        }
        sum.total()
    }
}

impl Columns for Sites {
    const UNIT: usize = 8;

    #[inline(always)]
    fn weights(&self) -> &[f64] {
        &self.weights
    }

    #[inline(always)]
    fn unit_rows(&self) -> usize {
        4 * self.process.rates.len()
    }

    #[inline(always)]
    fn matrix_rows(&self) -> usize {
        2 * self.process.rates.len()
    }

    #[inline(always)]
    fn transition<S: Simd>(&self, simd: S, t: f64, out: &mut [Row]) {
        let mut decay = self.exponents().map(|exponent| exponent * t);
        exp_m1(simd, &mut decay);
        let out = out.as_flattened_mut();
        if self.is_jukes_cantor() {
            (out[0], out[1]) = (1.0 + decay[1], (-0.25 * decay[1]).max(RAREST));
            return;
        }
        let Process { left, right, .. } = &self.process;
        for (matrix, decay) in out.chunks_exact_mut(16).zip(decay.chunks_exact(4)) {
            for (cell, entry) in matrix.iter_mut().enumerate() {
                let (i, j) = (cell / 4, cell % 4);
                let mut change = 0.0;
                for k in 1..4 {
                    change += right[k][i] * left[j][k] * decay[k];
                }
                *entry = (f64::from(i == j) + change).max(RAREST);
            }
        }
    }

    #[inline(always)]
    fn combine<S: Simd>(&self, simd: S, first: usize, below: [Branch; 2], out: &mut [Row]) -> f64 {
        match self.is_jukes_cantor() {
            true => self.combine_in::<S, 1>(simd, first, below, out),
            false => self.combine_in::<S, 4>(simd, first, below, out),
        }
    }

    #[inline(always)]
    fn at_root(&self, unit: &[Row]) -> Row {
        let mut likelihoods = [0.0; 8];
        for (r, row) in unit.iter().enumerate() {
            let weight = self.process.freqs[r % 4] / self.process.rates.len() as f64;
            for (likelihood, x) in likelihoods.iter_mut().zip(row) {
                *likelihood += weight * x;
            }
        }
        likelihoods
    }

    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, ends: [Partial; 2], curve: &mut [Row]) {
        match self.is_jukes_cantor() {
            true => self.project_in::<S, 1>(simd, ends, curve),
            false => self.project_in::<S, 4>(simd, ends, curve),
        }
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&self, simd: S, curve: &[Row], t: f64) -> Slope {
        match self.is_jukes_cantor() {
            true => self.evaluate_in::<S, 1>(simd, curve, t),
            false => self.evaluate_in::<S, 4>(simd, curve, t),
        }
    }
}
