//! What Felsenstein's pruning needs of a group of columns that share one process.

use std::iter::Sum;
use std::ops::{Deref, DerefMut};

use crate::simd::{Simd, V};

/// One cache line: a whole number of vectors under every instruction set.
pub type Row = [f64; 8];

/// No transition is rarer than this, so rounding never makes a likelihood zero or negative.
pub const RAREST: f64 = 1e-30;

/// A partial likelihood below this (about 2^-200) triggers rescaling.
pub const SMALL: f64 = 1e-60;

#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct Line(Row);

// SAFETY: a `Line` is exactly eight `f64`, without padding.
unsafe impl bytemuck::Zeroable for Line {}
unsafe impl bytemuck::Pod for Line {}

/// Rows that start on cache lines.
#[derive(Debug, Default)]
pub struct Rows(Vec<Line>);

impl Rows {
    #[inline(always)]
    pub fn resize(&mut self, rows: usize) {
        if rows > self.0.capacity() {
            // The contents are never kept, and doubling would waste half of the largest arrays.
            self.0 = Vec::with_capacity(rows);
        }
        self.0.resize(rows, Line([0.0; 8]));
    }
}

impl Deref for Rows {
    type Target = [Row];
    #[inline(always)]
    fn deref(&self) -> &[Row] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Rows {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// The likelihood of a subtree, given each state at its top.
#[derive(Clone, Copy)]
pub enum Partial<'a> {
    Tip(usize),
    Inner(&'a [Row]),
}

/// A subtree, and the transition matrices of the branch above it.
pub type Branch<'a> = (Partial<'a>, &'a [Row]);

/// A log-likelihood, and its first two derivatives in the length of one branch.
#[derive(Debug, Clone, Copy, Default)]
pub struct Slope {
    pub value: f64,
    pub first: f64,
    pub second: f64,
}

impl Sum for Slope {
    fn sum<I: Iterator<Item = Slope>>(slopes: I) -> Slope {
        slopes.fold(Slope::default(), |a, b| Slope {
            value: a.value + b.value,
            first: a.first + b.first,
            second: a.second + b.second,
        })
    }
}

/// Columns are stored in units: eight site patterns side by side, or one pair.
pub trait Columns: Send + Sync {
    /// The columns in a unit.
    const UNIT: usize;

    /// How often each column occurs, padding included.
    fn weights(&self) -> &[f64];

    fn n_units(&self) -> usize {
        self.weights().len() / Self::UNIT
    }

    /// The rows that a unit takes in a partial likelihood, or in a curve.
    fn unit_rows(&self) -> usize;

    /// The rows that the transition matrices of one branch take.
    fn matrix_rows(&self) -> usize;

    fn transition<S: Simd>(&self, simd: S, t: f64, out: &mut [Row]);

    /// Fills `out` with the partials of the units from `first` on, at the node above two branches.
    /// Returns the smallest, over columns, of a column's largest entry.
    fn combine<S: Simd>(&self, simd: S, first: usize, below: [Branch; 2], out: &mut [Row]) -> f64;

    /// The likelihood of each column of a unit, from its partial at the root.
    fn at_root(&self, unit: &[Row]) -> Row;

    /// The likelihood as a curve in the length of the branch between `ends`:
    /// the coefficients of `L(t) = L(0) + Σ_k c_k (e^{λ_k t} − 1)`.
    fn project<S: Simd>(&self, simd: S, ends: [Partial; 2], curve: &mut [Row]);

    fn evaluate<S: Simd>(&self, simd: S, curve: &[Row], t: f64) -> Slope;

    /// Multiplies each column by a power of two that brings its peak near 1, which is exact.
    /// `record` gets the column and the logarithm of what was taken out.
    #[inline(always)]
    fn rescale<S: Simd>(&self, simd: S, partial: &mut [Row], mut record: impl FnMut(usize, f64)) {
        for (u, unit) in partial.chunks_exact_mut(self.unit_rows()).enumerate() {
            let mut peaks = [f64::MIN_POSITIVE; 8];
            for row in unit.iter() {
                for (peak, &x) in peaks.iter_mut().zip(row) {
                    *peak = if x > *peak { x } else { *peak };
                }
            }
            if Self::UNIT == 1 {
                peaks = [peaks.into_iter().fold(0.0, f64::max); 8];
            }
            let mut exponents = [0.0; 8];
            for lane in (0..8).step_by(V::<S>::LANES) {
                let peak = V::load(simd, &peaks[lane..]);
                peak.exponent().store(&mut exponents[lane..]);
                for row in unit.iter_mut() {
                    (V::load(simd, &row[lane..]) * peak.unit_scale()).store(&mut row[lane..]);
                }
            }
            for (lane, exponent) in exponents[..Self::UNIT].iter().enumerate() {
                record(u * Self::UNIT + lane, exponent * std::f64::consts::LN_2);
            }
        }
    }
}

/// Replaces each value `x` by `e^x − 1`.
#[inline(always)]
pub fn exp_m1<S: Simd>(simd: S, values: &mut [f64; 16]) {
    for lanes in values.chunks_exact_mut(V::<S>::LANES) {
        V::load(simd, lanes).exp_m1().store(lanes);
    }
}

/// Sums `ln L` and its derivatives over columns. One logarithm serves all columns of weight 1.
pub struct SlopeSum<S: Simd> {
    product: V<S>,
    exponent: V<S>,
    value: V<S>,
    first: V<S>,
    second: V<S>,
}

impl<S: Simd> SlopeSum<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = V::splat(simd, 0.0);
        Self {
            product: zero + 1.0,
            exponent: zero,
            value: zero,
            first: zero,
            second: zero,
        }
    }

    /// Adds columns with the likelihoods and derivatives `l`. No `weight` stands for 1.
    #[inline(always)]
    pub fn add(&mut self, l: [V<S>; 3], weight: Option<V<S>>) {
        let likelihood = l[0].max(l[0].constant(1e-290));
        let inverse = likelihood.constant(1.0) / likelihood;
        let first = l[1] * inverse;
        let second = l[2] * inverse - first * first;
        if let Some(weight) = weight {
            self.value += weight * likelihood.ln();
            self.first += weight * first;
            self.second += weight * second;
        } else {
            let product = self.product * likelihood;
            self.exponent += product.exponent();
            self.product = product * product.unit_scale();
            self.first += first;
            self.second += second;
        }
    }

    #[inline(always)]
    pub fn total(self) -> Slope {
        let value = self.value + self.product.ln() + self.exponent * std::f64::consts::LN_2;
        Slope {
            value: value.sum_lanes(),
            first: self.first.sum_lanes(),
            second: self.second.sum_lanes(),
        }
    }
}
