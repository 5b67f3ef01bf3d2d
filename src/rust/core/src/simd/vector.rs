//! A vector of `f64` with the usual operators.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Simd;

/// One `f64` in each lane. The token `S` has no size, so `Vec<V<S>>` is an aligned buffer.
#[derive(Debug, Clone, Copy)]
pub struct V<S: Simd> {
    pub(super) simd: S,
    pub(super) raw: S::f64s,
    _align: [S::Align; 0],
}

/// One truth value in each lane.
#[derive(Debug, Clone, Copy)]
pub struct Mask<S: Simd> {
    pub(super) simd: S,
    pub(super) raw: S::m64s,
}

impl<S: Simd> V<S> {
    pub const LANES: usize = S::F64_LANES;

    #[inline(always)]
    pub fn splat(simd: S, x: f64) -> Self {
        let raw = simd.splat_f64s(x);
        Self {
            simd,
            raw,
            _align: [],
        }
    }

    /// The first [`Self::LANES`] values of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[f64]) -> Self {
        let raw = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::LANES]));
        Self {
            simd,
            raw,
            _align: [],
        }
    }

    /// Overwrites the first [`Self::LANES`] values of `values`.
    #[inline(always)]
    pub fn store(self, values: &mut [f64]) {
        values[..Self::LANES].copy_from_slice(self.lanes());
    }

    /// `x` in every lane of a vector of this kind.
    #[inline(always)]
    pub fn constant(self, x: f64) -> Self {
        Self::splat(self.simd, x)
    }

    #[inline(always)]
    pub(super) fn with(self, raw: S::f64s) -> Self {
        Self { raw, ..self }
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[f64] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.raw))
    }

    /// `self * a + b`, fused where the instruction set has it.
    #[inline(always)]
    pub fn mul_add(self, a: Self, b: Self) -> Self {
        self.with(self.simd.mul_add_e_f64s(self.raw, a.raw, b.raw))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(self.simd.sqrt_f64s(self.raw))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(self.simd.abs_f64s(self.raw))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(self.simd.max_f64s(self.raw, other.raw))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(self.simd.min_f64s(self.raw, other.raw))
    }

    #[inline(always)]
    pub fn sum_lanes(self) -> f64 {
        self.simd.reduce_sum_f64s(self.raw)
    }

    #[inline(always)]
    pub fn max_lane(self) -> f64 {
        self.simd.reduce_max_f64s(self.raw)
    }

    /// Lane `i` takes the value of lane `i ^ stride`. A constant `stride` compiles to one shuffle.
    #[inline(always)]
    pub fn swap_lanes(self, stride: usize) -> Self {
        let mut swapped = self;
        for (i, lane) in swapped.lanes_mut().iter_mut().enumerate() {
            *lane = self.lanes()[i ^ stride];
        }
        swapped
    }

    #[inline(always)]
    pub fn less_than(self, other: Self) -> Mask<S> {
        let raw = self.simd.less_than_f64s(self.raw, other.raw);
        let simd = self.simd;
        Mask { simd, raw }
    }
}

impl<S: Simd> Mask<S> {
    /// `yes` in the lanes that are true, `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: V<S>, no: V<S>) -> V<S> {
        yes.with(self.simd.select_f64s(self.raw, yes.raw, no.raw))
    }
}

macro_rules! operator {
    ($Op:ident $op:ident $raw:ident $(, $Assign:ident $assign:ident)?) => {
        impl<S: Simd> $Op for V<S> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: Self) -> Self {
                self.with(self.simd.$raw(self.raw, other.raw))
            }
        }

        impl<S: Simd> $Op<f64> for V<S> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: f64) -> Self {
                self.$op(self.constant(other))
            }
        }

        $(impl<S: Simd> $Assign for V<S> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        })?
    };
}

operator!(Add add add_f64s, AddAssign add_assign);
operator!(Sub sub sub_f64s, SubAssign sub_assign);
operator!(Mul mul mul_f64s, MulAssign mul_assign);
operator!(Div div div_f64s);

impl<S: Simd> Neg for V<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.with(self.simd.neg_f64s(self.raw))
    }
}
