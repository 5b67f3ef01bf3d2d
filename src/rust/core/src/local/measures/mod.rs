//! The paper's four measures, Dc1 to Dc4, and the parts that two of them share.

mod anchors;
mod boxes;
mod correlation;
mod distance;
mod grid;
mod group;
mod monotone;
mod profile;
mod state;
mod trend;

pub use correlation::Correlation;
pub use distance::Distance;
pub use state::State;
pub use trend::Trend;
