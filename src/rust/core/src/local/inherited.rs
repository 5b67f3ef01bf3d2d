//! Simulated genes for discrete labels on nodes, such as a user's own ancestral counts.
//!
//! Such a label seldom differs from its parent's, so all genes with one change on the same branch
//! correlate perfectly, and follow a trend. A simulated gene goes down the tree as a Markov chain:
//! the children of each node take their labels from a real gene that has the same label at that
//! node, and about as many changes so far.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2};
use rand::seq::SliceRandom;

use super::Layout;
use crate::rng::{stream, Stream};

/// Numbers of changes are told apart by their binary logarithm, up to this.
const MOST_DOUBLINGS: u32 = 4;

/// Whether the labels are on nodes, and differ from their parent's less than half as often as from
/// another gene's there.
pub fn are_inherited(labels: ArrayView2<f64>, layout: &Layout) -> bool {
    let changes = |parents: &[usize]| {
        let mut count = 0;
        for unit in 0..layout.n_units() {
            for &child in layout.children(unit) {
                let pairs = parents.iter().zip(labels.row(child));
                count += pairs
                    .filter(|(&gene, &to)| is_change(labels[[unit, gene]], to))
                    .count();
            }
        }
        count
    };
    let own: Vec<usize> = (0..labels.ncols()).collect();
    // Tables come sorted, so the next gene would not do for another.
    let mut others = own.clone();
    others.shuffle(&mut stream(0, 0));
    layout.is_of_nodes() && 2 * changes(&own) < changes(&others)
}

fn is_change(from: f64, to: f64) -> bool {
    (from - to).abs() > 0.0
}

/// One simulated gene for each real one.
pub fn simulate(labels: ArrayView2<f64>, layout: &Layout, rng: &mut Stream) -> Array2<f64> {
    let n_genes = labels.ncols();
    let mut copy = labels.to_owned();
    let (mut real_changes, mut own_changes) = (vec![0_u32; n_genes], vec![0_u32; n_genes]);
    let kind = |changes: u32| Some((2 * changes + 1).ilog2().min(MOST_DOUBLINGS));
    for &unit in (layout.preorder().iter()).filter(|&&unit| !layout.is_leaf(unit)) {
        // Each gene is also listed under no kind, for a simulated gene without its like.
        let mut donors: HashMap<(u64, Option<u32>), Vec<usize>> = HashMap::new();
        for (gene, label) in labels.row(unit).iter().enumerate() {
            for kind in [kind(real_changes[gene]), None] {
                donors
                    .entry((label.to_bits(), kind))
                    .or_default()
                    .push(gene);
            }
        }
        for gene in 0..n_genes {
            let label = copy[[unit, gene]];
            let alike = (donors.get(&(label.to_bits(), kind(own_changes[gene]))))
                .unwrap_or_else(|| &donors[&(label.to_bits(), None)]);
            let donor = *alike.choose(rng).expect("the label came from a real gene");
            for &child in layout.children(unit) {
                copy[[child, gene]] = labels[[child, donor]];
                own_changes[gene] += u32::from(is_change(label, labels[[child, donor]]));
                real_changes[gene] +=
                    u32::from(is_change(labels[[unit, gene]], labels[[child, gene]]));
            }
        }
    }
    copy
}
