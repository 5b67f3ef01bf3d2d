//! What each genome gained and lost on its own branch.

use ndarray::{s, Array1, Array2, ArrayView1};
use rayon::prelude::*;

use super::chains::{as_matrix, BATCH, GAIN, LOSS};
use super::Background;

/// Numbers of genes, for each tip.
pub struct Genomes {
    /// Gained, and lost.
    pub events: [Array1<f32>; 2],
    /// The same for an ordinary branch of that length.
    pub ordinary: [Array1<f32>; 2],
}

impl Background<'_> {
    pub fn genomes(&self) -> Genomes {
        let (tips, plain) = (..self.tree.n_tips, self.plain());
        let all: Vec<usize> = (0..self.genes.len()).collect();
        let batches = all.par_chunks(BATCH).zip(self.copies.par_chunks(BATCH));
        let sums = batches.map_init(
            || self.chains(),
            |chains, (genes, copies)| {
                self.infer(genes, chains);
                plain.set_chances(genes, chains);
                let mut sums = Array2::zeros((4, self.tree.n_tips));
                for kind in [GAIN, LOSS] {
                    let (mut excess, mut variance) =
                        (chains.chances[kind].clone(), chains.chances[kind].clone());
                    chains.excess(kind, &mut excess, &mut variance);
                    let [events, excess] = [&chains.events[kind], &excess].map(|rows| {
                        as_matrix(rows)
                            .slice(s![tips, ..genes.len()])
                            .dot(&ArrayView1::from(copies))
                    });
                    sums.row_mut(2 + kind).assign(&(&events - excess));
                    sums.row_mut(kind).assign(&events);
                }
                sums
            },
        );
        let sums: Vec<Array2<f32>> = sums.collect();
        let sums = sums
            .into_iter()
            .fold(Array2::zeros((4, self.tree.n_tips)), |a, b| a + b);
        Genomes {
            events: [0, 1].map(|row| sums.row(row).to_owned()),
            ordinary: [2, 3].map(|row| sums.row(row).to_owned()),
        }
    }
}
