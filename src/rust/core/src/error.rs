//! Failures, as data. `R/conditions.R` words them.

/// Why a computation gave no result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// The caller cancelled the run.
    Cancelled,
    /// The operating system refused to start the worker threads.
    Threads,
    /// The work would pass the limit on memory.
    Memory,
    /// The edges do not join all nodes into one tree whose leaves are the tips.
    NotATree,
    /// The rates are so high that the work, or the numbers, would pass every limit.
    RatesTooHigh,
    /// A saved sampler is damaged, or from another version.
    UnreadableState,
}

pub type Result<T> = std::result::Result<T, Error>;
