//! A word of bits in each lane.

use super::{Mask, Simd, V};

#[derive(Debug, Clone, Copy)]
pub struct Bits<S: Simd> {
    simd: S,
    raw: S::u64s,
    _align: [S::Align; 0],
}

impl<S: Simd> Bits<S> {
    #[inline(always)]
    pub fn splat(simd: S, word: u64) -> Self {
        let raw = simd.splat_u64s(word);
        Self {
            simd,
            raw,
            _align: [],
        }
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.raw))
    }

    /// 1 in the lanes that have bit `bit`, and 0 in the others.
    #[inline(always)]
    pub fn indicator(self, bit: usize) -> V<S> {
        let simd = self.simd;
        let masked = simd.and_u64s(self.raw, simd.splat_u64s(1 << bit));
        let raw = simd.equal_u64s(masked, simd.splat_u64s(0));
        Mask { simd, raw }.select(V::splat(simd, 0.0), V::splat(simd, 1.0))
    }
}
