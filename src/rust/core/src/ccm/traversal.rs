//! A tree as a list of two-way forks, children first: the order of Felsenstein's pruning.
//!
//! A polytomy becomes several forks joined by branches of length zero, and a node with one child
//! gets an unobserved second. Both are exact. The order depends only on the shape of the tree and
//! the numbers of its tips, and visits the larger child first, which keeps stacks shallow.

use std::cmp::Reverse;

use super::profile::Profile;
use crate::tree::Tree;

/// A terminal branch of length zero would make sisters that differ impossible.
const ZERO_TERMINAL: f64 = 1e-6;
/// A branch is outsize if it is this many times as long as all shorter ones together.
const OUTSIZE: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Below {
    /// A slot of a [`Profile`].
    Tip(usize),
    Fork(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Branch {
    pub below: Below,
    /// In units of [`Traversal::unit`].
    pub length: f64,
    /// The tree's edge, unless the branch was added here.
    pub edge: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Traversal {
    /// In postorder: the last is the root, and a fork's second subtree ends just before it.
    pub forks: Vec<[Branch; 2]>,
    pub n_tips: usize,
    pub n_edges: usize,
    /// The mean length of the tree's edges, without the outsize ones.
    pub unit: f64,
    /// Lengths, in ascending order, beyond which every branch is outsize. Most trees have none.
    pub gaps: Vec<f64>,
}

impl Traversal {
    pub fn new(tree: &Tree) -> Self {
        let children = ordered_children(tree);
        let mut forks: Vec<[Branch; 2]> = Vec::with_capacity(tree.n_tips());
        let joining = |below| Branch {
            below,
            length: 0.0,
            edge: None,
        };
        // Each entry is a node and the number of its children that have been visited.
        let mut path = vec![(tree.root(), 0)];
        let mut finished: Vec<Branch> = Vec::new();
        while let Some((node, visited)) = path.pop() {
            let edges = &children[node];
            if visited > 1 || (visited == 1 && edges.len() == 1) {
                if visited == 1 {
                    finished.push(joining(Below::Tip(tree.n_tips() + 1)));
                }
                let at = finished.len() - 2;
                forks.push([finished[at], finished[at + 1]]);
                finished.truncate(at);
                finished.push(joining(Below::Fork(forks.len() - 1)));
            }
            if let Some(&next) = edges.get(visited) {
                path.extend([(node, visited + 1), (tree.edges()[next].child, 0)]);
                continue;
            }
            if tree.is_tip(node) {
                finished.push(joining(Below::Tip(node)));
            }
            if let (Some(branch), Some(edge)) = (finished.last_mut(), tree.edge_above(node)) {
                branch.edge = Some(edge);
                branch.length = tree.edges()[edge].length;
            }
        }
        let n_edges = tree.edges().len();
        let lengths = || forks.iter().flatten().map(|branch| branch.length);
        let gaps = gaps(lengths());
        let is_outsize = |length: &f64| gaps.first().is_some_and(|gap| length > gap);
        let unit = lengths().filter(|length| !is_outsize(length)).sum::<f64>()
            / (n_edges - lengths().filter(is_outsize).count()) as f64;
        for branch in forks.iter_mut().flatten() {
            branch.length /= unit;
            if branch.length == 0.0 && matches!(branch.below, Below::Tip(t) if t < tree.n_tips()) {
                branch.length = ZERO_TERMINAL;
            }
        }
        Self {
            forks,
            n_tips: tree.n_tips(),
            n_edges,
            unit,
            gaps: gaps.iter().map(|gap| gap / unit).collect(),
        }
    }

    pub fn branches(&self) -> impl Iterator<Item = &Branch> {
        self.forks.iter().flatten()
    }

    /// The length that each of the tree's edges is taken to have, in the tree's own unit.
    pub fn edge_lengths(&self) -> Vec<f64> {
        let mut lengths = vec![0.0; self.n_edges];
        for branch in self.branches() {
            if let Some(edge) = branch.edge {
                lengths[edge] = branch.length * self.unit;
            }
        }
        lengths
    }

    /// The slot of a [`Profile`] that holds the root's state.
    pub fn root_slot(&self) -> usize {
        self.n_tips
    }

    /// The fewest changes that explain `profile` (Sankoff), with none on a branch of length zero.
    pub fn parsimony(&self, profile: &Profile) -> usize {
        let mut costs: Vec<[usize; 2]> = Vec::with_capacity(self.forks.len());
        for fork in &self.forks {
            let [left, right] = fork.map(|branch| match branch.below {
                Below::Tip(slot) => [0, 1].map(|state| usize::from(!profile.allows(slot, state))),
                Below::Fork(f) if branch.length == 0.0 => costs[f],
                Below::Fork(f) => [0, 1].map(|state| costs[f][state].min(costs[f][1 - state] + 1)),
            });
            costs.push([left[0] + right[0], left[1] + right[1]]);
        }
        costs.last().map_or(0, |cost| cost[0].min(cost[1]))
    }

    /// The length of the subtree that joins the tips at which `profile` is known, without the
    /// branches that are longer than `longest`.
    pub fn spanned_length(&self, profile: &Profile, longest: f64) -> f64 {
        let all: usize = profile.counts().iter().sum();
        let mut known_below: Vec<usize> = Vec::with_capacity(self.forks.len());
        let mut length = 0.0;
        for fork in &self.forks {
            let mut known = 0;
            for branch in fork {
                let below = match branch.below {
                    Below::Tip(slot) => usize::from(profile.state(slot).is_some()),
                    Below::Fork(f) => known_below[f],
                };
                if 0 < below && below < all && branch.length <= longest {
                    length += branch.length;
                }
                known += below;
            }
            known_below.push(known);
        }
        length
    }
}

/// A length within each gap that sets outsize branches apart. These are few: where many branches
/// dwarf the rest, those join clones, and it is the long ones that are ordinary.
fn gaps(lengths: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut lengths: Vec<f64> = lengths.filter(|&length| length > 0.0).collect();
    lengths.sort_by(f64::total_cmp);
    let (mut gaps, mut shorter) = (Vec::new(), 0.0);
    for (rank, &length) in lengths.iter().enumerate() {
        let beyond = lengths.len() - rank;
        let are_few = beyond < rank && beyond <= (lengths.len() / 10).max(2);
        if are_few && length > OUTSIZE * shorter {
            gaps.push(2.0 * shorter);
        }
        shorter += length;
    }
    gaps
}

/// The edges below each node: most tips first, then lowest tip number.
fn ordered_children(tree: &Tree) -> Vec<Vec<usize>> {
    let mut keys: Vec<(usize, usize)> = (0..tree.n_nodes())
        .map(|node| (usize::from(tree.is_tip(node)), node))
        .collect();
    for &e in tree.preorder().iter().rev() {
        let edge = tree.edges()[e];
        let (tips, first) = keys[edge.child];
        keys[edge.parent] = (keys[edge.parent].0 + tips, keys[edge.parent].1.min(first));
    }
    (0..tree.n_nodes())
        .map(|node| {
            let mut edges = tree.edges_below(node).to_vec();
            edges.sort_by_key(|&e| {
                let (tips, first) = keys[tree.edges()[e].child];
                (Reverse(tips), first)
            });
            edges
        })
        .collect()
}
