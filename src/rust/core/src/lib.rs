//! The methods of coevrs, free of R and of user-facing wording.
//!
//! The modules of the methods never import each other; what they share lives beside them.

pub mod ccm;
pub mod ctmc;
pub mod data;
mod eigen;
pub mod error;
pub mod local;
pub mod pairs;
pub mod rj;
pub mod rng;
pub mod run;
pub mod simd;
pub mod tree;
