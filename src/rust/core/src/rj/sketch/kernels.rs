//! The sketch's arithmetic: single precision, with one column in each lane.

use crate::rj::model::Process;
use crate::simd::{Simd, Single, V};

pub const BATCH: usize = 16;

/// One number for each column of a batch.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub struct Batch(pub [f32; BATCH]);

/// One batch for each base.
pub type Quad = [Batch; 4];

/// A partial likelihood, as the two factors whose product it is.
pub type Factors<'a> = [&'a [Quad]; 2];

type Floats<S> = V<Single<S>>;

/// A stretch of a batch that fills one vector.
#[derive(Clone, Copy)]
struct Part<S: Simd>(S, usize);

impl<S: Simd> Part<S> {
    const COUNT: usize = BATCH / Floats::<S>::LANES;

    #[inline(always)]
    fn load(self, batch: &Batch) -> Floats<S> {
        V::load(Single(self.0), &batch.0[self.1 * Floats::<S>::LANES..])
    }

    #[inline(always)]
    fn store(self, x: Floats<S>, batch: &mut Batch) {
        x.store(&mut batch.0[self.1 * Floats::<S>::LANES..]);
    }

    #[inline(always)]
    fn product(self, a: &Quad, b: &Quad) -> [Floats<S>; 4] {
        let mut x = [self.load(&a[0]); 4];
        for base in 0..4 {
            x[base] = self.load(&a[base]) * self.load(&b[base]);
        }
        x
    }
}

/// The model of Tamura and Nei that is nearest to a process.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rates {
    freqs: [f64; 4],
    transversion: f64,
    /// What transitions have beyond that, among purines and among pyrimidines.
    transitions: [f64; 2],
}

impl Rates {
    pub fn new(process: &Process<4>) -> Self {
        let (freqs, right) = (process.freqs, &process.right);
        let exchange = |a: usize, b: usize| -> f64 {
            let terms = (0..4).map(|k| right[k][a] * process.eigenvalues[k] * right[k][b]);
            terms.sum()
        };
        let crossings = [[0, 1], [0, 3], [2, 1], [2, 3]];
        let flow = crossings.map(|[a, b]| freqs[a] * freqs[b] * exchange(a, b));
        let transversion =
            flow.iter().sum::<f64>() / ((freqs[0] + freqs[2]) * (freqs[1] + freqs[3]));
        Self {
            freqs,
            transversion,
            transitions: [0, 1].map(|base| (exchange(base, base + 2) - transversion).max(0.0)),
        }
    }

    /// Takes `x` along a branch with `y` expected changes. Each column's scale is arbitrary, which
    /// leaves `x` itself and two means, whose weights are kept to the second order in `y`.
    #[inline(always)]
    fn along<S: Simd>(&self, mut x: [Floats<S>; 4], y: Floats<S>) -> [Floats<S>; 4] {
        let (freqs, extra) = (self.freqs, self.transitions);
        let kinds = [
            x[0].mul_add(y.constant(freqs[0]), x[2] * freqs[2]),
            x[1].mul_add(y.constant(freqs[1]), x[3] * freqs[3]),
        ];
        let scale = y.constant(1.0) / (kinds[0] + kinds[1]);
        let within = 0.25 * (extra[0] + extra[1]);
        let beyond = self.transversion * (within + 0.5 * self.transversion);
        let any = y * y.mul_add(y.constant(beyond), y.constant(self.transversion));
        let alike = y * y.mul_add(y.constant(0.5 * within), y.constant(1.0)) * scale;
        for kind in 0..2 {
            let floor = (kinds[kind] * extra[kind]).mul_add(alike, any);
            x[kind] = x[kind].mul_add(scale, floor);
            x[kind + 2] = x[kind + 2].mul_add(scale, floor);
        }
        x
    }
}

/// How fast a column at rate 1 forgets its base.
const FORGETTING: f64 = 1.3;

/// `ln x`, within 0.01.
#[inline(always)]
fn rough_ln<S: Simd>(x: Floats<S>) -> Floats<S> {
    let rest = x.mul_add(x.unit_scale(), x.constant(-1.0));
    let slope = rest.mul_add(x.constant(-0.24), x.constant(0.24 + std::f64::consts::LN_2));
    x.exponent()
        .mul_add(x.constant(std::f64::consts::LN_2), rest * slope)
}

/// What a scan knows at a node.
#[derive(Debug, Default)]
pub struct Station {
    /// The partial of all that lies back towards the start.
    pub partial: Vec<Quad>,
    /// Each column's likelihood with the pruned subtree at this node, over that of the two apart.
    fit: Vec<Batch>,
}

/// The slope of a log-likelihood along one length, and its curvature.
#[derive(Debug, Clone, Copy)]
pub struct Trend {
    pub slope: f64,
    pub curvature: f64,
}

impl Trend {
    /// The best step within `bounds`, and what it gains.
    #[inline(always)]
    pub fn climb(self, bounds: [f64; 2]) -> (f64, f64) {
        let step = (self.slope / self.curvature).max(bounds[0]).min(bounds[1]);
        (step, step * (self.slope - 0.5 * self.curvature * step))
    }
}

#[derive(Debug, Default)]
pub struct Columns {
    pub rates: Rates,
    /// Each column's own rate, and its weight.
    pub batches: Vec<[Batch; 2]>,
    /// It is added to every length, since a move may lengthen any branch.
    pub slack: f64,
    /// That of the prior on branch lengths.
    pub branch_rate: f64,
}

impl Columns {
    /// The partial at the other end of a branch.
    #[inline(always)]
    pub fn carry<S: Simd>(&self, simd: S, [a, b]: Factors, length: f64, out: &mut Vec<Quad>) {
        let (n, rates, length) = (self.batches.len(), self.rates, length + self.slack);
        out.resize(n, Quad::default());
        let (a, b, out) = (&a[..n], &b[..n], &mut out[..n]);
        for i in 0..n {
            for part in 0..Part::<S>::COUNT {
                let part = Part(simd, part);
                let y = part.load(&self.batches[i][0]) * length;
                let x = rates.along(part.product(&a[i], &b[i]), y);
                for base in 0..4 {
                    part.store(x[base], &mut out[i][base]);
                }
            }
        }
    }

    /// Makes each column's likelihood 1, for the subtree by itself.
    #[inline(always)]
    pub fn normalise<S: Simd>(&self, simd: S, subtree: &mut [Quad]) {
        for quad in subtree {
            for part in 0..Part::<S>::COUNT {
                let part = Part(simd, part);
                let mut mean = V::splat(Single(simd), 0.0);
                for (batch, freq) in quad.iter().zip(self.rates.freqs) {
                    mean += part.load(batch) * freq;
                }
                for batch in quad.iter_mut() {
                    part.store(part.load(batch) / mean, batch);
                }
            }
        }
    }

    /// Fills in the fit of a normalised `subtree` at a node, which has `below` on its far side.
    #[inline(always)]
    pub fn fit<S: Simd>(&self, simd: S, [a, b]: Factors, subtree: &[Quad], at: &mut Station) {
        let (n, freqs) = (self.batches.len(), self.rates.freqs);
        at.fit.resize(n, Batch::default());
        let (a, b, subtree) = (&a[..n], &b[..n], &subtree[..n]);
        let (above, fit) = (&at.partial[..n], &mut at.fit[..n]);
        for i in 0..n {
            for part in 0..Part::<S>::COUNT {
                let part = Part(simd, part);
                let below = part.product(&a[i], &b[i]);
                let [mut without, mut with] = [below[0].constant(0.0); 2];
                for base in 0..4 {
                    let chance = below[base] * (part.load(&above[i][base]) * freqs[base]);
                    without += chance;
                    with = chance.mul_add(part.load(&subtree[i][base]), with);
                }
                part.store(with / without, &mut fit[i]);
            }
        }
    }

    /// The log-likelihood with the subtree in the middle of a branch, and its trends towards the far
    /// end and along the subtree's own branch.
    ///
    /// What a fit has beyond 1 fades exponentially with distance. So in the middle it has the mean of
    /// what the two ends have, divided by a hyperbolic cosine.
    #[inline(always)]
    pub fn between<S: Simd>(
        &self,
        simd: S,
        [near, far]: [&Station; 2],
        length: f64,
    ) -> (f64, [Trend; 2]) {
        let n = self.batches.len();
        let (near, far) = (&near.fit[..n], &far.fit[..n]);
        let zero = V::splat(Single(simd), 0.0);
        let (mut loss, mut sums) = (zero, [[zero; 2]; 2]);
        for i in 0..n {
            for part in 0..Part::<S>::COUNT {
                let part = Part(simd, part);
                let (near, far) = (part.load(&near[i]), part.load(&far[i]));
                let [rate, weight] = &self.batches[i];
                let (rate, weight) = (part.load(rate), part.load(weight));
                let half = rate * (0.5 * length);
                let inverse = zero.constant(1.0) / half.mul_add(half, far + near);
                let misfit = half.mul_add(half, zero.constant(2.0)) * inverse;
                loss = weight.mul_add(rough_ln(misfit), loss);
                let slopes = [(far - near) * inverse, rate * (misfit - 1.0)];
                for (sums, slope) in sums.iter_mut().zip(slopes) {
                    sums[0] += weight * slope;
                    sums[1] = (weight * slope).mul_add(slope, sums[1]);
                }
            }
        }
        let [sideways, outwards] = sums;
        let trends = [
            Trend {
                slope: sideways[0].sum_lanes(),
                curvature: sideways[1].sum_lanes(),
            },
            Trend {
                slope: FORGETTING * outwards[0].sum_lanes(),
                curvature: FORGETTING * FORGETTING * outwards[1].sum_lanes(),
            },
        ];
        (-loss.sum_lanes(), trends)
    }
}
