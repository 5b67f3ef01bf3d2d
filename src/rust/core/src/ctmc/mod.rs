//! Markov chains: what more than one method needs.

pub mod pruning;
mod reversible;

pub use crate::ccm::traversal::{Below, Branch, Traversal};
pub use crate::ccm::two_state::{Bridge, TwoState};
pub use reversible::Reversible;
