//! Decoys for discrete labels that depend on their neighbours', such as a user's own ancestral
//! counts, or the changes between them.
//!
//! A decoy goes down the tree as a Markov chain: the children of each unit take their labels from
//! a real gene that has the same label on that unit, and about as many changes so far.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2};
use rand::seq::SliceRandom;

use crate::local::layout::Layout;
use crate::local::observed::median;
use crate::rng::stream;

/// Numbers of changes are told apart by their binary logarithm, up to this.
const MOST_DOUBLINGS: u32 = 4;

/// One decoy for each real gene.
pub fn draw(labels: ArrayView2<f64>, layout: &Layout, copy: usize) -> Array2<f64> {
    let (n_genes, rng) = (labels.ncols(), &mut stream(u64::MAX - 2, copy as u64));
    let usual: Vec<f64> = (labels.outer_iter())
        .map(|row| median(row.iter().copied()))
        .collect();
    // A node changes from its parent, and a branch from what most genes do on it.
    let changes = |parent: f64, child: usize, label: f64| {
        let unchanged = if layout.is_of_nodes() {
            parent
        } else {
            usual[child]
        };
        u32::from((label - unchanged).abs() > 0.0)
    };
    let kind = |changes: u32| Some((2 * changes + 1).ilog2().min(MOST_DOUBLINGS));
    let at_top = |gene: usize| -> u32 {
        let of_unit = |&unit: &usize| changes(f64::NAN, unit, labels[[unit, gene]]);
        layout.tops().iter().map(of_unit).sum()
    };
    let mut real_changes: Vec<u32> = (0..n_genes).map(at_top).collect();
    let (mut own_changes, mut decoys) = (real_changes.clone(), labels.to_owned());
    for &unit in (layout.preorder().iter()).filter(|&&unit| !layout.is_leaf(unit)) {
        // Each gene is also listed under no kind, for a decoy without its like.
        let mut donors: HashMap<(u64, Option<u32>), Vec<usize>> = HashMap::new();
        for (gene, label) in labels.row(unit).iter().enumerate() {
            for kind in [kind(real_changes[gene]), None] {
                let alike = donors.entry((label.to_bits(), kind)).or_default();
                alike.push(gene);
            }
        }
        for gene in 0..n_genes {
            let label = decoys[[unit, gene]];
            let alike = (donors.get(&(label.to_bits(), kind(own_changes[gene]))))
                .unwrap_or_else(|| &donors[&(label.to_bits(), None)]);
            let donor = *alike.choose(rng).expect("the label came from a real gene");
            for &child in layout.children(unit) {
                decoys[[child, gene]] = labels[[child, donor]];
                own_changes[gene] += changes(label, child, labels[[child, donor]]);
                real_changes[gene] += changes(labels[[unit, gene]], child, labels[[child, gene]]);
            }
        }
    }
    decoys
}
