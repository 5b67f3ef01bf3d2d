//! Fitch parsimony on bit sets, as a guide for proposals (Zhang, Huelsenbeck and Ronquist 2020).
//! It ranks a tree some hundred times faster than the likelihood does.

mod scan;
mod sets;
mod start;
mod steps;
mod subtrees;

pub use scan::{Scan, Top};
pub use start::{count_changes, stepwise_addition};
pub use steps::Parsimony;
