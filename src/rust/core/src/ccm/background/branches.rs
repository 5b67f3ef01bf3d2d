//! A tree in a form that does not depend on how it was written down.

use crate::tree::Tree;

/// To genes, no branch is longer than this many ordinary ones, since a length may be a placeholder.
const LONGEST: f32 = 100.0;
/// Nor shorter than this share of one: genomes that the tree calls identical still differ.
const SHORTEST: f32 = 0.01;

/// Branch `b` leads to node `b`. The tips come first, each node before its parent, and the root last.
///
/// Nodes with one child are gone, and so are inner branches of length zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Branches {
    pub n_tips: usize,
    pub parent: Vec<usize>,
    /// In units of an ordinary branch.
    pub length: Vec<f32>,
}

impl Branches {
    /// An unrooted tree is rooted at the node that divides its tips most evenly.
    pub fn new(tree: &Tree, is_rooted: bool) -> Self {
        let n_tips = tree.n_tips();
        let mut above: Vec<Option<(usize, f64)>> = vec![None; tree.n_nodes()];
        for edge in tree.edges() {
            above[edge.child] = Some((edge.parent, edge.length));
        }
        let mut upward: Vec<usize> = tree
            .preorder()
            .iter()
            .rev()
            .map(|&e| tree.edges()[e].child)
            .collect();
        let mut root = tree.root();
        if !is_rooted {
            // From the root down, the branches that hold most tips are turned round.
            let clades = clades(n_tips, &above, &upward);
            let holds_most =
                |node: usize| (2 * clades[node].0, clades[node].1 == 0) > (n_tips, false);
            let (path, rest): (Vec<usize>, _) =
                upward.iter().partition(|&&v| v >= n_tips && holds_most(v));
            upward = rest;
            for &node in path.iter().rev() {
                above[root] = above[node].take().map(|(_, length)| (node, length));
                upward.push(std::mem::replace(&mut root, node));
            }
        }

        let clades = clades(n_tips, &above, &upward);
        let mut is_fork = vec![false; above.len()];
        for (node, &(parent, _)) in upward.iter().filter_map(|&v| Some((v, above[v].as_ref()?))) {
            is_fork[parent] |= (1..clades[parent].0).contains(&clades[node].0);
        }
        let mut is_kept = vec![false; above.len()];
        is_kept[root] = true;
        let mut joined = vec![(root, 0.0); above.len()];
        for &node in upward.iter().rev() {
            let (parent, length) = above[node].expect("only the root has no parent");
            joined[node] = match is_kept[parent] {
                true => (parent, length),
                false => (joined[parent].0, joined[parent].1 + length),
            };
            is_kept[node] = node < n_tips || (is_fork[node] && joined[node].1 > 0.0);
        }
        upward.retain(|&node| is_kept[node]);
        upward.sort_by_key(|&node| clades[node]);
        let mut place = vec![upward.len(); above.len()];
        (0..).zip(&upward).for_each(|(b, &node)| place[node] = b);
        Self {
            n_tips,
            parent: upward.iter().map(|&node| place[joined[node].0]).collect(),
            length: relative(upward.iter().map(|&node| joined[node].1).collect()),
        }
    }

    /// The log of each length, as far as it can predict the changes of genes.
    pub fn log_lengths(&self) -> Vec<f32> {
        self.length
            .iter()
            .map(|length| (length.min(LONGEST) + SHORTEST).ln())
            .collect()
    }

    pub fn count(&self) -> usize {
        self.parent.len()
    }
}

/// For each node, its number of tips and the first of them.
fn clades(n_tips: usize, above: &[Option<(usize, f64)>], upward: &[usize]) -> Vec<(usize, usize)> {
    let alone = |node| (usize::from(node < n_tips), node);
    let mut clades: Vec<(usize, usize)> = (0..above.len()).map(alone).collect();
    for &node in upward {
        let (parent, _) = above[node].expect("only the root has no parent");
        clades[parent] = (
            clades[parent].0 + clades[node].0,
            clades[parent].1.min(clades[node].1),
        );
    }
    clades
}

/// The unit is the mean length, with the longest twentieth cut down to the rest.
fn relative(lengths: Vec<f64>) -> Vec<f32> {
    let mut sorted: Vec<f64> = lengths.iter().copied().filter(|&x| x > 0.0).collect();
    sorted.sort_by(f64::total_cmp);
    let cap = sorted
        .get((sorted.len() * 19 / 20).saturating_sub(1))
        .map_or(1.0, |&cap| cap);
    let unit = lengths.iter().map(|x| x.min(cap)).sum::<f64>() / lengths.len() as f64;
    let scaled = |length: f64| (length / unit.max(f64::MIN_POSITIVE)).clamp(1e-6, 1e6);
    lengths.into_iter().map(|x| scaled(x) as f32).collect()
}
