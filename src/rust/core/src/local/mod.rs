//! Local co-evolution (Tuller, Felder and Kupiec 2010): sets of genes whose labels agree on a
//! connected part of the tree.
//!
//! A *unit* is whatever carries a label: a branch or a node. Labels are matrices of units by
//! genes, in which NaN is a missing label.

mod auto;
mod evidence;
mod graded;
mod inherited;
pub mod labels;
mod latent;
mod layout;
mod links;
mod measure;
mod module;
mod normal;
mod paper;
mod rates;
mod search;
mod table;

pub use layout::Layout;
pub use measure::Measure;
pub use module::Module;
pub use search::{permuted_scores, search, Method, Problem, Settings};
