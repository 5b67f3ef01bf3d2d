//! An unrooted binary tree that can be rearranged in constant time.
//!
//! A branch joins two *ports*. Tip `i` has the one port `i`; inner node `m` has the three ports
//! `n_tips + 3m ..`, in a ring. Rearranging changes which ports are joined, and nothing else.

use crate::tree::{Edge, Tree};

pub type Port = usize;

/// A branch: its two ports and its length.
pub type Link = (Port, Port, f64);

#[derive(Debug, Clone, PartialEq)]
pub struct Unrooted {
    n_tips: usize,
    across: Vec<Port>,
    /// The same at both ports of a branch.
    lengths: Vec<f64>,
}

impl Unrooted {
    /// The branch between tips 0 and 1, with room for the others.
    pub fn sapling(n_tips: usize) -> Self {
        let n_ports = 4 * n_tips - 6;
        let mut tree = Self {
            n_tips,
            across: (0..n_ports).collect(),
            lengths: vec![0.0; n_ports],
        };
        tree.join((0, 1, 0.0));
        tree
    }

    /// Attaches `tip`, the first that is not attached, to the branch at `target`.
    pub fn grow(&mut self, tip: usize, target: Port) {
        let port = self.n_tips + 3 * (tip - 2);
        self.join((port + 1, self.across(target), 0.0));
        self.join((port + 2, target, 0.0));
        self.join((port, tip, 0.0));
    }

    /// Unroots `tree`. Polytomies are resolved with branches of length zero.
    pub fn from_tree(tree: &Tree) -> Self {
        let mut unrooted = Self::sapling(tree.n_tips());
        let mut unused = tree.n_tips();
        // For each node, the ports below it that still wait for a partner, with their lengths.
        let mut waiting: Vec<Vec<(Port, f64)>> = vec![Vec::new(); tree.n_nodes()];
        let mut reduce = |ends: &mut Vec<(Port, f64)>, keep: usize| {
            while ends.len() > keep {
                for (offset, (port, length)) in ends.drain(ends.len() - 2..).enumerate() {
                    unrooted.join((unused + 1 + offset, port, length));
                }
                ends.push((unused, 0.0));
                unused += 3;
            }
        };
        let mut top = tree.root();
        let mut stem = 0;
        while let [only] = tree.edges_below(top) {
            top = tree.edges()[*only].child;
            stem += 1;
        }
        for &e in tree.preorder()[stem..].iter().rev() {
            let edge = tree.edges()[e];
            reduce(&mut waiting[edge.child], 1);
            let (port, below) = waiting[edge.child].pop().unwrap_or((edge.child, 0.0));
            waiting[edge.parent].push((port, below + edge.length));
        }
        let ends = &mut waiting[top];
        reduce(ends, 2);
        unrooted.join((ends[0].0, ends[1].0, ends[0].1 + ends[1].1));
        unrooted
    }

    pub fn n_tips(&self) -> usize {
        self.n_tips
    }

    pub fn n_ports(&self) -> usize {
        self.across.len()
    }

    pub fn n_branches(&self) -> usize {
        self.n_ports() / 2
    }

    pub fn is_tip(&self, port: Port) -> bool {
        port < self.n_tips
    }

    /// The inner node that owns `port`, counted from 0.
    pub fn node(&self, port: Port) -> usize {
        (port - self.n_tips) / 3
    }

    /// The port at the other end of the branch.
    pub fn across(&self, port: Port) -> Port {
        self.across[port]
    }

    /// The other two ports of an inner node, in the order of its ring.
    pub fn siblings(&self, port: Port) -> [Port; 2] {
        match (port - self.n_tips) % 3 {
            0 => [port + 1, port + 2],
            1 => [port + 1, port - 1],
            _ => [port - 2, port - 1],
        }
    }

    /// The ports that face the node of `port` from behind it.
    pub fn behind(&self, port: Port) -> [Port; 2] {
        self.siblings(port).map(|sibling| self.across[sibling])
    }

    /// One step of the walk round the tree that visits every port once.
    pub fn onward(&self, port: Port) -> Port {
        match self.across[port] {
            tip if self.is_tip(tip) => tip,
            inner => self.siblings(inner)[0],
        }
    }

    pub fn length(&self, port: Port) -> f64 {
        self.lengths[port]
    }

    pub fn link(&self, port: Port) -> Link {
        (port, self.across[port], self.lengths[port])
    }

    pub fn join(&mut self, (a, b, length): Link) {
        (self.across[a], self.across[b]) = (b, a);
        (self.lengths[a], self.lengths[b]) = (length, length);
    }

    pub fn set_length(&mut self, port: Port, length: f64) {
        self.join((port, self.across[port], length));
    }

    pub fn total_length(&self) -> f64 {
        self.lengths.iter().sum::<f64>() / 2.0
    }

    pub fn map_lengths(&mut self, change: impl Fn(f64) -> f64) {
        self.lengths.iter_mut().for_each(|t| *t = change(*t));
    }

    /// The branches in preorder, numbered as in [`Tree`] and rooted at the node beside tip 0.
    pub fn edges(&self) -> Vec<Edge> {
        let root = self.across[0];
        let [left, right] = self.behind(root);
        let mut pending = [right, left, 0].map(|port| (port, self.n_tips)).to_vec();
        let mut newest = self.n_tips;
        let mut edges = Vec::with_capacity(self.n_branches());
        while let Some((port, parent)) = pending.pop() {
            let mut child = port;
            if !self.is_tip(port) {
                newest += 1;
                child = newest;
                pending.extend(self.behind(port).map(|below| (below, child)));
            }
            edges.push(Edge {
                parent,
                child,
                length: self.lengths[port],
            });
        }
        edges
    }
}
