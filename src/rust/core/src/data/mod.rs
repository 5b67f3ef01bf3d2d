//! Observations at the tips of a tree.

mod profile;

pub use profile::Profile;
