//! Markov chains on a tree: what does not depend on the model.

mod poisson;
mod traversal;
mod two_state;

pub use poisson::poisson_weights;
pub use traversal::{Below, Branch, Traversal};
pub use two_state::{Bridge, TwoState};
