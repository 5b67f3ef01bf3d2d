//! The vector layer: one generic kernel serves every instruction set, chosen at run time.
//!
//! A kernel is a struct that implements [`WithSimd`], computes on [`V`], and is run by
//! [`Width::dispatch`]. Whatever it calls on vectors must be `#[inline(always)]`, closures
//! included: code that is not inlined is compiled without the instruction set, and crawls.

mod bits;
mod math;
mod vector;
mod width;

pub use bits::Bits;
pub use pulp::{Simd, WithSimd};
pub use vector::{Mask, V};
pub use width::Width;

/// Runs `kernel`, an `#[inline(always)]` closure, compiled for the instruction set of `simd`.
///
/// Given straight to [`Simd::vectorize`], a closure is called through a shim that is not inlined.
#[inline(always)]
pub fn vectorize<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}
