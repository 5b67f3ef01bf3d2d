//! Users' data, as the methods take it.

mod cells;
mod profile;

pub use cells::Cells;
pub use profile::Profile;
