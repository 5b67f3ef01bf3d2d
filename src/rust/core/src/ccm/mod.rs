//! The Community Coevolution Model (Liu, Kenney, Beiko and Gu 2023).
//!
//! Gene i has the state s_i = ±1 and flips at the rate
//! q_i(s) = exp(α_i − β_ii s_i − Σ_h β_ih s_i s_h). The chain is reversible, with
//! π(s) ∝ exp(Σ β_ii s_i + Σ_{i<h} β_ih s_i s_h).

pub mod background;
pub mod branch_lengths;
pub mod community;
pub mod fit;
pub mod graph;
pub mod history;
mod kernel;
pub mod lanes;
pub mod likelihood;
pub mod model;
pub mod profile;
pub mod prune;
mod rate_classes;
pub mod scan;
mod schedule;
pub mod sets;
pub mod simulate;
pub mod study;
pub mod traits;
pub mod traversal;
pub mod two_state;
