//! Sums along a tree. ape's own versions recurse, and overflow the stack on a deep tree.

use super::Tree;

impl Tree {
    /// Each node's distance from the root.
    pub fn depths(&self) -> Vec<f64> {
        let mut depths = vec![0.0; self.n_nodes()];
        for &e in self.preorder() {
            let edge = self.edges[e];
            depths[edge.child] = depths[edge.parent] + edge.length;
        }
        depths
    }

    /// For each node, the sum of the tips' `values` at or below it.
    pub fn sums_below(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = values.to_vec();
        sums.resize(self.n_nodes(), 0.0);
        for &e in self.preorder().iter().rev() {
            sums[self.edges[e].parent] += sums[self.edges[e].child];
        }
        sums
    }

    /// Where each node is drawn: the tips at 1, 2, ... in preorder, the rest amid their children.
    pub fn heights(&self) -> Vec<f64> {
        let mut heights = vec![0.0; self.n_nodes()];
        let mut next = self.n_tips as f64;
        for &e in self.preorder().iter().rev() {
            let edge = self.edges[e];
            if self.is_tip(edge.child) {
                heights[edge.child] = next;
                next -= 1.0;
            }
            heights[edge.parent] +=
                heights[edge.child] / self.edges_below(edge.parent).len() as f64;
        }
        heights
    }
}
