//! Decoy genes: a few independent copies of each real gene, drawn from the null.
//!
//! They serve twice. A pattern's chance is read from how many of them show it. And one copy of
//! each gene makes a decoy data set, which is searched as the real one is, against the rest.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2};
use rand::Rng;
use rayon::prelude::*;

use super::evidence::beyond_decoys;
use super::null::Null;
use super::problem::Problem;
use super::table::Table;
use crate::error::Result;
use crate::rng::stream;
use crate::run::Run;

/// As many copies are drawn as fit in so many labels, within these limits.
const MOST_LABELS: usize = 50_000_000;
const COPIES: (usize, usize) = (4, 10);

pub struct Decoys<'a> {
    copies: Cow<'a, [Array2<f64>]>,
}

impl<'a> Decoys<'a> {
    pub fn of(problem: &'a Problem, table: &Table, run: &Run) -> Result<Self> {
        if table.null == Null::Simulated {
            return Ok(Self {
                copies: problem.simulated[..].into(),
            });
        }
        let source = table
            .null
            .source(&problem.labels, &table.fit, &problem.layout);
        let copies = (0..(MOST_LABELS / problem.labels.len()).clamp(COPIES.0, COPIES.1))
            .into_par_iter()
            .map(|copy| run.check().map(|()| source(copy)))
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            copies: copies.into(),
        })
    }

    /// The labels of decoy data set `index`, and the copy that each gene took.
    pub fn data_set(&self, index: u64) -> (Array2<f64>, Vec<usize>) {
        let (dim, rng) = (self.copies[0].dim(), &mut stream(1, index));
        let taken: Vec<usize> = (0..dim.1)
            .map(|_| rng.gen_range(0..self.copies.len()))
            .collect();
        let label = |(unit, gene): (usize, usize)| self.copies[taken[gene]][[unit, gene]];
        (Array2::from_shape_fn(dim, label), taken)
    }

    /// All copies but those `taken`, which is empty for the real genes.
    pub fn without<'b>(&'b self, taken: &'b [usize]) -> Reference<'b> {
        let copies = &self.copies;
        Reference { copies, taken }
    }
}

/// The decoys that a data set is compared with.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    copies: &'a [Array2<f64>],
    taken: &'a [usize],
}

impl<'a> Reference<'a> {
    pub fn first(&self) -> ArrayView2<'a, f64> {
        self.copies[0].view()
    }

    /// What `of_genes` says of each decoy of `genes`.
    pub fn values<T: Copy>(
        &self,
        genes: &[usize],
        mut of_genes: impl FnMut(ArrayView2<f64>) -> Vec<T>,
    ) -> Vec<T> {
        let mut values = Vec::new();
        for (copy, labels) in self.copies.iter().enumerate() {
            let all = of_genes(labels.view());
            let others = genes.iter().filter(|&&g| self.taken.get(g) != Some(&copy));
            values.extend(others.map(|&gene| all[gene]));
        }
        values
    }

    /// The evidence in `real` genes that show a pattern, when `decoys` show it too.
    pub fn evidence(&self, real: usize, decoys: usize) -> f64 {
        let copies = self.copies.len() - usize::from(!self.taken.is_empty());
        beyond_decoys(real, decoys, copies)
    }
}
