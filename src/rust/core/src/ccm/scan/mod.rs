//! The fit of every pair of genes, in blocks that can be computed anywhere and in any order.

mod blocks;
mod pairs;
mod table;
mod testing;

pub use blocks::{Block, PairFit, Scan};
pub use pairs::{Pairs, Role};
pub use table::{Adjustment, Row, Table, Tally};
pub use testing::test;
