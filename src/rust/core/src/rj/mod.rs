//! CoevRJ (Meyer, Dib, Silvestro and Salamin 2019): the joint posterior of an unrooted tree, the
//! substitution models and a matching of coevolving sites,
//!
//! `π(τ, t, θ, ρ | X) ∝ p(τ, t, θ) p(k) / M(k, N) · Π_unpaired L_i · Π_pairs L_ijφ / |Φ_ij|`.
//!
//! A chain's state is the tree, the parameters and the pairs. Every cache is rebuilt from it at
//! the start of an iteration, so a run can be saved after any iteration.

pub mod alignment;
mod candidates;
mod chain;
pub mod codons;
pub mod likelihood;
mod messages;
pub mod model;
mod moves;
pub mod pairing;
mod parsimony;
pub mod problem;
pub mod sampler;
pub mod simulate;
mod sketch;
pub mod splits;
pub mod stored;
mod tally;
pub mod unrooted;

#[cfg(test)]
mod tests;
