//! The products of a tile of pairs.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2};

/// Pairs are taken in squares of this many genes a side.
pub const TILE: usize = 512;

/// Adds to `sums[[i, j]]` the product of row `i` of `a` and row `j` of `b`.
pub fn add_products(sums: &mut Array2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    general_mat_mul(1.0, &a, &b.t(), 1.0, sums);
}
