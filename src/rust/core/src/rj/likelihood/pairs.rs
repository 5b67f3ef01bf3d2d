//! The kernels for pairs: sixteen states across the vector lanes, so that one pair alone is as
//! cheap as one of many, and a tip is a look-up of one column of the transition matrix.
//!
//! A unit is one pair, with two rows for each category. Matrices are stored by columns.

use super::columns::{exp_m1, Branch, Columns, Partial, Row, Slope, SlopeSum, RAREST};
use crate::rj::alignment::Alignment;
use crate::rj::model::{Pair, Process};
use crate::simd::{Simd, V};

type States = [f64; 16];
type Matrix = [States; 16];

/// Sixteen numbers in vectors. Only the first `16 / LANES` are used; the rest compile away.
type Packed<S> = [V<S>; 16];

pub struct Pairs {
    pub process: Process<16>,
    n_taxa: usize,
    /// For each pair and taxon, the states that it allows, relabelled for the pair's profile.
    tips: Vec<u16>,
    weights: Vec<f64>,
}

#[inline(always)]
fn as_states(rows: &[Row]) -> &[States] {
    bytemuck::cast_slice(rows)
}

#[inline(always)]
fn pack<S: Simd>(simd: S, x: &States) -> Packed<S> {
    let mut packed = [V::splat(simd, 0.0); 16];
    for (vector, lanes) in packed.iter_mut().zip(x.chunks_exact(V::<S>::LANES)) {
        *vector = V::load(simd, lanes);
    }
    packed
}

/// `Σ_j x_j columns[j]`, in two halves that do not wait for each other.
#[inline(always)]
fn apply<S: Simd>(simd: S, columns: &Matrix, x: &States) -> Packed<S> {
    let mut halves = [[V::splat(simd, 0.0); 16]; 2];
    for j in 0..8 {
        for (h, half) in halves.iter_mut().enumerate() {
            let (column, weight) = (
                pack(simd, &columns[8 * h + j]),
                V::splat(simd, x[8 * h + j]),
            );
            for v in 0..16 / V::<S>::LANES {
                half[v] = column[v].mul_add(weight, half[v]);
            }
        }
    }
    let [mut sum, other] = halves;
    for v in 0..16 / V::<S>::LANES {
        sum[v] += other[v];
    }
    sum
}

/// The sum of the columns of the `allowed` states.
#[inline(always)]
fn look_up<S: Simd>(simd: S, columns: &Matrix, mut allowed: u16) -> Packed<S> {
    let mut sum = pack(simd, &columns[allowed.trailing_zeros() as usize % 16]);
    allowed &= allowed - 1;
    while allowed != 0 {
        let column = pack(simd, &columns[allowed.trailing_zeros() as usize % 16]);
        for v in 0..16 / V::<S>::LANES {
            sum[v] += column[v];
        }
        allowed &= allowed - 1;
    }
    sum
}

#[repr(align(64))]
struct Identity(Matrix);

static IDENTITY: Identity = {
    let mut matrix = [[0.0; 16]; 16];
    let mut state = 0;
    while state < 16 {
        matrix[state][state] = 1.0;
        state += 1;
    }
    Identity(matrix)
};

impl Pairs {
    pub fn new(n_taxa: usize, process: Process<16>) -> Self {
        Self {
            process,
            n_taxa,
            tips: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.tips.clear();
        self.weights.clear();
    }

    pub fn push(&mut self, alignment: &Alignment, pair: &Pair) {
        let labels = pair.profile.relabelling();
        // The states of a pair are the product of these two, as an outer product of bits.
        let [first, second] = [(labels[0], 4), (labels[1], 1)].map(|(labels, stride)| {
            let mut states = [0u16; 16];
            for bases in 1..16usize {
                let lowest = labels[bases.trailing_zeros() as usize];
                states[bases] = states[bases & (bases - 1)] | 1 << (stride * lowest);
            }
            states
        });
        let [a, b] = pair.sites.map(|site| alignment.column(site));
        let states = |(a, b): (&u8, &u8)| first[usize::from(a % 16)] * second[usize::from(b % 16)];
        self.tips.extend(a.iter().zip(b).map(states));
        self.weights.push(1.0);
    }

    /// `matrix` times the partial in `slot`, which belongs to `pair`.
    #[inline(always)]
    fn times<S: Simd>(
        &self,
        simd: S,
        matrix: &Matrix,
        partial: Partial,
        (pair, slot): (usize, usize),
    ) -> Packed<S> {
        match partial {
            Partial::Tip(taxon) => look_up(simd, matrix, self.tips[pair * self.n_taxa + taxon]),
            Partial::Inner(rows) => apply(simd, matrix, &as_states(rows)[slot]),
        }
    }

    #[inline(always)]
    fn plain<S: Simd>(&self, simd: S, partial: Partial, at: (usize, usize)) -> Packed<S> {
        match partial {
            Partial::Tip(_) => self.times(simd, &IDENTITY.0, partial, at),
            Partial::Inner(rows) => pack(simd, &as_states(rows)[at.1]),
        }
    }

    #[inline(always)]
    fn decay<S: Simd>(&self, simd: S, t: f64) -> States {
        let mut decay = self.process.eigenvalues.map(|value| value * t);
        exp_m1(simd, &mut decay);
        decay
    }
}

impl Columns for Pairs {
    const UNIT: usize = 1;

    #[inline(always)]
    fn weights(&self) -> &[f64] {
        &self.weights
    }

    #[inline(always)]
    fn unit_rows(&self) -> usize {
        2 * self.process.rates.len()
    }

    #[inline(always)]
    fn matrix_rows(&self) -> usize {
        32 * self.process.rates.len()
    }

    #[inline(always)]
    fn transition<S: Simd>(&self, simd: S, t: f64, out: &mut [Row]) {
        let matrices: &mut [Matrix] = bytemuck::cast_slice_mut(out);
        for (matrix, rate) in matrices.iter_mut().zip(&self.process.rates) {
            let decay = pack(simd, &self.decay(simd, rate * t));
            let mut scaled = self.process.left;
            for weights in &mut scaled {
                for (lanes, &decay) in weights.chunks_exact_mut(V::<S>::LANES).zip(&decay) {
                    (V::load(simd, lanes) * decay).store(lanes);
                }
            }
            for (j, column) in matrix.iter_mut().enumerate() {
                let change = apply(simd, &self.process.right, &scaled[j]);
                let stay = pack(simd, &IDENTITY.0[j]);
                for (v, lanes) in column.chunks_exact_mut(V::<S>::LANES).enumerate() {
                    (stay[v] + change[v])
                        .max(V::splat(simd, RAREST))
                        .store(lanes);
                }
            }
        }
    }

    #[inline(always)]
    fn combine<S: Simd>(&self, simd: S, first: usize, below: [Branch; 2], out: &mut [Row]) -> f64 {
        let [(a, above_a), (b, above_b)] = below;
        let above_a: &[Matrix] = bytemuck::cast_slice(above_a);
        let above_b: &[Matrix] = bytemuck::cast_slice(above_b);
        let out: &mut [States] = bytemuck::cast_slice_mut(out);
        let n_rates = self.process.rates.len();
        let mut lowest = 1.0f64;
        let (mut pair, mut category) = (first, 0);
        let mut peak = V::splat(simd, 0.0);
        for (slot, out) in out.iter_mut().enumerate() {
            let x = self.times(simd, &above_a[category], a, (pair, slot));
            let y = self.times(simd, &above_b[category], b, (pair, slot));
            for (v, lanes) in out.chunks_exact_mut(V::<S>::LANES).enumerate() {
                let product = x[v] * y[v];
                product.store(lanes);
                peak = peak.max(product);
            }
            category += 1;
            if category == n_rates {
                lowest = lowest.min(peak.max_lane());
                (pair, category, peak) = (pair + 1, 0, V::splat(simd, 0.0));
            }
        }
        lowest
    }

    #[inline(always)]
    fn at_root(&self, unit: &[Row]) -> Row {
        let weighted = |x: &States| x.iter().zip(&self.process.freqs).map(|(x, f)| x * f).sum();
        let total: f64 = as_states(unit).iter().map::<f64, _>(weighted).sum();
        [total / self.process.rates.len() as f64; 8]
    }

    /// A category's `L(0)` takes the place of the coefficient of the eigenvalue 0.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, [a, b]: [Partial; 2], curve: &mut [Row]) {
        let curve: &mut [States] = bytemuck::cast_slice_mut(curve);
        let n_rates = self.process.rates.len();
        let freqs = pack(simd, &self.process.freqs);
        for (pair, unit) in curve.chunks_exact_mut(n_rates).enumerate() {
            for (category, out) in unit.iter_mut().enumerate() {
                let at = (pair, pair * n_rates + category);
                let x = self.times(simd, &self.process.left, a, at);
                let y = self.times(simd, &self.process.left, b, at);
                let (plain_x, plain_y) = (self.plain(simd, a, at), self.plain(simd, b, at));
                let mut at_zero = V::splat(simd, 0.0);
                for (v, lanes) in out.chunks_exact_mut(V::<S>::LANES).enumerate() {
                    (x[v] * y[v]).store(lanes);
                    at_zero = (plain_x[v] * plain_y[v]).mul_add(freqs[v], at_zero);
                }
                out[0] = at_zero.sum_lanes();
            }
        }
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&self, simd: S, curve: &[Row], t: f64) -> Slope {
        let n_rates = self.process.rates.len();
        let mut factors = [[[0.0; 16]; 3]; 4];
        for (factors, rate) in factors.iter_mut().zip(&self.process.rates) {
            let decay = self.decay(simd, rate * t);
            for (k, value) in self.process.eigenvalues.iter().enumerate() {
                factors[0][k] = decay[k];
                factors[1][k] = (decay[k] + 1.0) * value * rate;
                factors[2][k] = factors[1][k] * value * rate;
            }
            factors[0][0] = 1.0;
        }
        let mut sum = SlopeSum::new(simd);
        let zero = V::splat(simd, 0.0);
        for batch in as_states(curve).chunks(n_rates * V::<S>::LANES) {
            let mut l = [zero + n_rates as f64, zero, zero];
            for (lane, unit) in batch.chunks_exact(n_rates).enumerate() {
                let mut terms = [zero; 3];
                for (coefficients, factors) in unit.iter().zip(&factors) {
                    let coefficients = pack(simd, coefficients);
                    for (term, factors) in terms.iter_mut().zip(factors) {
                        let factors = pack(simd, factors);
                        for v in 0..16 / V::<S>::LANES {
                            *term = coefficients[v].mul_add(factors[v], *term);
                        }
                    }
                }
                for (l, term) in l.iter_mut().zip(terms) {
                    l.lanes_mut()[lane] = term.sum_lanes();
                }
            }
            let share = 1.0 / n_rates as f64;
            sum.add([l[0] * share, l[1] * share, l[2] * share], None);
        }
        sum.total()
    }
}
