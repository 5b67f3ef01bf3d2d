//! What happened on each branch, given the data.

use ndarray::Array2;

/// The matrices have a row for each edge of the tree, and a column for each gene.
#[derive(Debug, Clone)]
pub struct History {
    /// The probability that each gene was present at the root.
    pub root: Vec<f64>,
    /// The same at the lower end of each edge.
    pub present: Array2<f64>,
    /// The expected number of gains plus losses.
    pub flips: Array2<f64>,
}
