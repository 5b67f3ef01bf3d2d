//! Markov chains on a tree: what does not depend on the model.

mod poisson;
mod traversal;

pub use poisson::poisson_weights;
pub use traversal::{Below, Branch, Traversal};
