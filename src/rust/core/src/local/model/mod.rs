//! The model of a gene that evolves on its own: its level and spread, and what its labels inherit
//! from their neighbours.

mod gradient;
pub mod latent;
pub mod links;
pub mod normal;
mod rates;

pub use rates::Rates;
