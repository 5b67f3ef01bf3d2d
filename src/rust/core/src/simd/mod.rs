//! The vector layer: one generic kernel serves every instruction set, chosen at run time.
//!
//! A kernel is generic over [`Simd`], computes on [`V`], and is run by `vectorised!`. Whatever it
//! calls on vectors must be `#[inline(always)]`, closures included: code that is not inlined is
//! compiled without the instruction set, and crawls.

mod dispatch;
mod math;
mod precision;
mod vector;
mod width;

pub(crate) use dispatch::vectorised;
pub use dispatch::vectorize;
pub use precision::{Lanes, Number, Simd, Single};
pub use vector::{Mask, V};
pub use width::Width;
