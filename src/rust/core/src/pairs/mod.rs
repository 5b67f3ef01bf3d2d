//! Every pair of many genes, tested and ranked by matrix products.
//!
//! A method describes each gene by rows of numbers, one for each branch, and scores a tile of pairs
//! with [`add_products`]. [`Spread`] puts the scores of all genes on one scale, and [`survey`] goes
//! through the tiles. No result depends on the threads, or on where a pair lies in its tile.

mod levels;
mod partners;
mod spread;
mod survey;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2};

pub use levels::p_value;
pub use spread::{spreads, Spread};
pub use survey::{survey, Keep, Scored, Survey, Tested};

/// Pairs are taken in squares of this many genes a side.
pub const TILE: usize = 512;

/// Adds to `sums[[i, j]]` the product of row `i` of `a` and row `j` of `b`.
pub fn add_products(sums: &mut Array2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    general_mat_mul(1.0, &a, &b.t(), 1.0, sums);
}

#[cfg(test)]
mod tests;
