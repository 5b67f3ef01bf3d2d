//! Elementary functions on vectors, which pulp lacks.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::{Simd, V};

/// Adding it to a small number leaves the nearest integer in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
const EXPONENT_BITS: u64 = 0x7ff << 52;
/// ln 2 in two parts; the first times any exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// 1/2!, 1/3!, ..., 1/13!
const EXP_SERIES: [f64; 12] = {
    let mut terms = [0.5; 12];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / (k + 2) as f64;
        k += 1;
    }
    terms
};

impl<S: Simd> V<S> {
    #[inline(always)]
    fn bits(self) -> S::u64s {
        self.simd.transmute_u64s_f64s(self.raw)
    }

    #[inline(always)]
    fn with_bits(self, bits: S::u64s) -> Self {
        self.with(self.simd.transmute_f64s_u64s(bits))
    }

    /// `(2^k, e^r − 1)` with `self = k ln 2 + r`. The argument is clamped to ±708.
    #[inline(always)]
    fn reduce_exp(self) -> (Self, Self) {
        let simd = self.simd;
        let x = self.max(self.constant(-708.0)).min(self.constant(708.0));
        let biased = x.mul_add(x.constant(LOG2_E), x.constant(ROUNDER + 1023.0));
        let k = biased - (ROUNDER + 1023.0);
        let r = k.mul_add(x.constant(-LN_2_LOW), k.mul_add(x.constant(-LN_2_HIGH), x));
        let mut series = x.constant(EXP_SERIES[11]);
        for &term in EXP_SERIES[..11].iter().rev() {
            series = series.mul_add(r, x.constant(term));
        }
        let power = x.with_bits(simd.mul_u64s(biased.bits(), simd.splat_u64s(1 << 52)));
        (power, (r * r).mul_add(series, r))
    }

    /// `e^x`, with `x` clamped to ±708.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let (power, rest) = self.reduce_exp();
        rest.mul_add(power, power)
    }

    /// `e^x − 1`, accurate near 0, with `x` clamped to ±708.
    #[inline(always)]
    pub fn exp_m1(self) -> Self {
        let (power, rest) = self.reduce_exp();
        rest.mul_add(power, power - 1.0)
    }

    /// The power of two that brings a positive normal number into [1, 2). Scaling by it is exact.
    #[inline(always)]
    pub fn unit_scale(self) -> Self {
        let simd = self.simd;
        let exponent = simd.and_u64s(self.bits(), simd.splat_u64s(EXPONENT_BITS));
        self.with_bits(simd.sub_u64s(simd.splat_u64s(2046 << 52), exponent))
    }

    /// `floor(log2(x))` of a positive normal number.
    #[inline(always)]
    pub fn exponent(self) -> Self {
        let mut biased = self;
        for lane in biased.lanes_mut() {
            *lane = f64::from_bits(ROUNDER.to_bits() | (lane.to_bits() >> 52));
        }
        biased - (ROUNDER + 1023.0)
    }

    /// The natural logarithm of a positive normal number.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let centred = self * SQRT_2;
        let mantissa = self * centred.unit_scale();
        // ln m = 2 atanh z
        let z = (mantissa - 1.0) / (mantissa + 1.0);
        let mut series = z.constant(2.0 / 21.0);
        for k in (0..10).rev() {
            series = series.mul_add(z * z, z.constant(2.0 / (2 * k + 1) as f64));
        }
        centred.exponent().mul_add(z.constant(LN_2), series * z)
    }
}
