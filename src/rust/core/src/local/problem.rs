//! Labels on a tree, as a search or a scan of pairs is given them.

use ndarray::Array2;

use super::layout::Layout;

/// Matrices are in standard layout.
pub struct Problem {
    pub labels: Array2<f64>,
    /// Copies of `labels` under the null, where the labels came from a model that can draw them.
    pub simulated: Vec<Array2<f64>>,
    /// The null is fitted on all units, and modules are sought among the first of them.
    pub layout: Layout,
    pub searched: Layout,
    /// How much each unit can show of a correlation.
    pub weights: Vec<f64>,
    /// Without it all genes are alike, as in the paper's shuffle.
    pub own_rates: bool,
    /// Whether labels are known to be inherited, as the rates of gene trees are.
    pub drifts: bool,
}

impl Problem {
    pub(super) fn searched_weights(&self) -> &[f64] {
        &self.weights[..self.searched.n_units()]
    }
}
