//! Branches of different trees, identified by the tips on either side of them.

use std::collections::HashMap;

use ndarray::{Array1, Array2, Axis};
use rand::RngCore;

use crate::rng::stream;
use crate::tree::Tree;

/// The exclusive or of the tips' keys below each node.
fn keys_below(tree: &Tree, tip_keys: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut keys: Vec<u64> = tip_keys.collect();
    keys.resize(tree.n_nodes(), 0);
    for &e in tree.preorder().iter().rev() {
        let edge = tree.edges()[e];
        keys[edge.parent] ^= keys[edge.child];
    }
    keys
}

fn key_of(species: usize) -> u64 {
    stream(0, species as u64).next_u64()
}

/// A key for each node, equal in two trees when the same species lie below it. Nodes with one
/// child are told apart by their height above it.
pub fn clade_keys(tree: &Tree, species: &[usize]) -> Vec<u64> {
    let mut keys = keys_below(tree, species.iter().map(|&s| key_of(s)));
    for &e in tree.preorder().iter().rev() {
        let edge = tree.edges()[e];
        if tree.edges_below(edge.parent).len() == 1 {
            keys[edge.parent] = stream(keys[edge.child], 0).next_u64();
        }
    }
    keys
}

/// A key for the split that each edge makes, whatever the root; 0 if one side has no keyed tip.
fn split_keys(tree: &Tree, tip_keys: impl Iterator<Item = u64>) -> Vec<u64> {
    let below = keys_below(tree, tip_keys);
    let all = below[tree.root()];
    tree.edges()
        .iter()
        .map(|edge| below[edge.child].min(all ^ below[edge.child]))
        .collect()
}

fn tally(keys: &[u64]) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    keys.iter()
        .for_each(|&key| *counts.entry(key).or_default() += 1);
    counts
}

/// A gene tree's edge lengths, carried over to the edges of the species tree.
pub struct Projection {
    /// The sum over the gene's edges that make the same split; NaN where there is no match.
    pub sums: Vec<f64>,
    /// How many edges that sum holds: two at a root.
    pub counts: Vec<usize>,
    pub conflicts: bool,
}

/// `species` gives the tip of `tree` for each tip of `gene`, if it has one.
///
/// Where missing species make one branch of the gene span several of the tree, none of them is
/// matched. Nor is a branch that touches a conflict, since one of its ends is another ancestor.
pub fn project(tree: &Tree, gene: &Tree, species: &[Option<usize>]) -> Projection {
    let mut present = vec![0; tree.n_tips()];
    species
        .iter()
        .flatten()
        .for_each(|&tip| present[tip] = key_of(tip));
    let complete = split_keys(tree, (0..tree.n_tips()).map(key_of));
    let restricted = split_keys(tree, present.iter().copied());
    let own = split_keys(
        gene,
        species.iter().map(|tip| tip.map_or(0, |tip| present[tip])),
    );
    let (complete_counts, restricted_counts) = (tally(&complete), tally(&restricted));
    let mut troubled = vec![false; gene.n_nodes()];
    for (edge, key) in gene.edges().iter().zip(&own) {
        if *key != 0 && !restricted_counts.contains_key(key) {
            (troubled[edge.parent], troubled[edge.child]) = (true, true);
        }
    }
    let mut totals: HashMap<u64, (f64, usize)> = HashMap::new();
    for (edge, &key) in gene.edges().iter().zip(&own).filter(|(_, &key)| key != 0) {
        let total = totals.entry(key).or_default();
        total.0 += if troubled[edge.parent] || troubled[edge.child] {
            f64::NAN
        } else {
            edge.length
        };
        total.1 += 1;
    }
    let (sums, counts) = std::iter::zip(&complete, &restricted)
        .map(|(whole, part)| match totals.get(part) {
            Some(&total) if restricted_counts[part] == complete_counts[whole] => total,
            _ => (f64::NAN, 0),
        })
        .unzip();
    Projection {
        sums,
        counts,
        conflicts: troubled.contains(&true),
    }
}

/// In the second fit of [`relative_rates`], no length counts for more than this times the first's.
const LARGEST_RATE: f64 = 10.0;

/// Divides each length by r_g b_e, the product of its gene's rate and its branch's usual length.
/// They are fitted twice, so that one saturated branch does not set a gene's rate.
pub fn relative_rates(lengths: &Array2<f64>) -> Array2<f64> {
    let observed = lengths.mapv(|x| f64::from(!x.is_nan()));
    let expected = |known: &Array2<f64>| {
        let ratio =
            |sums: Array1<f64>, weights: Array1<f64>| sums / weights.mapv(|w| w.max(1e-300));
        let (of_branches, of_genes) = (known.sum_axis(Axis(1)), known.sum_axis(Axis(0)));
        let (mut genes, mut branches) = (Array1::ones(known.ncols()), Array1::zeros(0));
        for _ in 0..20 {
            branches = ratio(of_branches.clone(), observed.dot(&genes));
            genes = ratio(of_genes.clone(), observed.t().dot(&branches));
        }
        Array2::from_shape_fn(known.dim(), |(e, g)| branches[e] * genes[g])
    };
    let mut known = lengths.mapv(|x| if x.is_nan() { 0.0 } else { x });
    let first = expected(&known);
    known.zip_mut_with(&first, |x, usual| *x = x.min(LARGEST_RATE * usual));
    lengths / expected(&known)
}

/// For each node, the two lowest `ranks` among the lowest of its children's subtrees, and its
/// steps above the nearest tip or fork. These name it whatever the order of the tree.
pub fn naming_tips(tree: &Tree, ranks: &[usize]) -> Vec<[usize; 3]> {
    let mut names: Vec<[usize; 3]> = ranks.iter().map(|&rank| [rank, rank, 0]).collect();
    names.resize(tree.n_nodes(), [usize::MAX, usize::MAX, 0]);
    for &e in tree.preorder().iter().rev() {
        let edge = tree.edges()[e];
        let ([lowest, other, steps], [first, second, _]) = (names[edge.child], names[edge.parent]);
        names[edge.parent] = match tree.edges_below(edge.parent) {
            [_] => [lowest, other, steps + 1],
            _ => [first.min(lowest), second.min(first.max(lowest)), 0],
        };
    }
    names
}

/// For each node, whether any of the `known` tips lies below it.
pub fn nodes_seen(tree: &Tree, known: impl Iterator<Item = bool>) -> Vec<bool> {
    let mut seen: Vec<bool> = known.collect();
    seen.resize(tree.n_nodes(), false);
    for edge in tree.preorder().iter().rev().map(|&e| tree.edges()[e]) {
        seen[edge.parent] |= seen[edge.child];
    }
    seen
}
