//! Markov chains: what more than one method needs.

pub mod pruning;
mod reversible;

pub use reversible::Reversible;
