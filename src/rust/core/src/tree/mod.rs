//! A rooted tree as flat arrays, numbered as ape numbers it (less one).
//!
//! Invariants, checked on construction:
//! - nodes `0..n_tips` are exactly the nodes without children, and the root is not one of them;
//! - every node but the root is the child of exactly one edge, and descends from the root.
//!
//! A node may have any number of children. Nothing here recurses.

pub mod newick;
mod random;
pub mod splits;
mod walks;

use crate::error::{Error, Result};

/// A branch, from `parent` down to `child`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge {
    pub parent: usize,
    pub child: usize,
    pub length: f64,
}

#[derive(Debug, Clone)]
pub struct Tree {
    n_tips: usize,
    root: usize,
    /// In the caller's order, so that an index is a row of ape's `edge`.
    edges: Vec<Edge>,
    above: Vec<Option<usize>>,
    /// The edges below node `v` are `below[first_below[v]..first_below[v + 1]]`.
    first_below: Vec<usize>,
    below: Vec<usize>,
    preorder: Vec<usize>,
}

impl Tree {
    pub fn new(n_tips: usize, edges: Vec<Edge>) -> Result<Self> {
        let n_nodes = edges.len() + 1;
        let mut above = vec![None; n_nodes];
        let mut first_below = vec![0; n_nodes + 1];
        for (e, edge) in edges.iter().enumerate() {
            if edge.parent.max(edge.child) >= n_nodes || above[edge.child].replace(e).is_some() {
                return Err(Error::NotATree);
            }
            first_below[edge.parent + 1] += 1;
        }
        if n_tips >= n_nodes || (0..n_nodes).any(|v| (first_below[v + 1] == 0) != (v < n_tips)) {
            return Err(Error::NotATree);
        }
        for v in 0..n_nodes {
            first_below[v + 1] += first_below[v];
        }
        let mut below: Vec<usize> = (0..edges.len()).collect();
        below.sort_by_key(|&e| edges[e].parent);
        let root = above.iter().position(Option::is_none);
        let mut tree = Self {
            n_tips,
            root: root.ok_or(Error::NotATree)?,
            preorder: Vec::with_capacity(edges.len()),
            edges,
            above,
            first_below,
            below,
        };
        let mut pending: Vec<usize> = tree.edges_below(tree.root).iter().rev().copied().collect();
        while let Some(e) = pending.pop() {
            tree.preorder.push(e);
            pending.extend(tree.edges_below(tree.edges[e].child).iter().rev());
        }
        if tree.preorder.len() < tree.edges.len() {
            return Err(Error::NotATree);
        }
        Ok(tree)
    }

    pub fn n_tips(&self) -> usize {
        self.n_tips
    }

    pub fn n_nodes(&self) -> usize {
        self.above.len()
    }

    pub fn root(&self) -> usize {
        self.root
    }

    pub fn is_tip(&self, node: usize) -> bool {
        node < self.n_tips
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The edge that leads to `node`; `None` for the root.
    pub fn edge_above(&self, node: usize) -> Option<usize> {
        self.above[node]
    }

    /// The edges that leave `node`, in ascending order.
    pub fn edges_below(&self, node: usize) -> &[usize] {
        &self.below[self.first_below[node]..self.first_below[node + 1]]
    }

    /// All edges, depth first, each before those below it. Reversed, it is a postorder.
    pub fn preorder(&self) -> &[usize] {
        &self.preorder
    }

    pub fn total_length(&self) -> f64 {
        self.edges.iter().map(|edge| edge.length).sum()
    }
}
