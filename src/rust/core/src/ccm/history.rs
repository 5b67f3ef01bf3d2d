//! What happened on each branch, given the data.

use ndarray::{Array2, ShapeBuilder};
use rayon::prelude::*;

use super::model::Root;
use super::profile::Profile;
use super::study::Study;
use super::two_state::{Bridge, TwoState};
use crate::error::Result;
use crate::run::Run;

/// The matrices have a row for each edge of the tree, and a column for each gene.
#[derive(Debug, Clone)]
pub struct History {
    /// The probability that each gene was present at the root.
    pub root: Vec<f64>,
    /// The same at the lower end of each edge.
    pub present: Array2<f64>,
    /// The expected number of gains plus losses.
    pub flips: Array2<f64>,
}

impl Study {
    /// Shows `visit` the bridge of each of the tree's edges for a gene that evolves alone. Returns the
    /// probability that the gene was present at the root.
    pub(super) fn bridges(
        &self,
        profile: &Profile,
        [rate, bias]: [f64; 2],
        mut visit: impl FnMut(usize, Bridge),
    ) -> f64 {
        let chain = TwoState {
            gain: (rate + bias).exp(),
            loss: (rate - bias).exp(),
        };
        let prior = match self.setting.root {
            Root::Flat => [0.5; 2],
            Root::Stationary => chain.stationary(),
        };
        chain.bridges(&self.setting.tree, profile, prior, |branch, bridge| {
            if let Some(edge) = branch.edge {
                visit(edge, bridge);
            }
        })
    }

    /// The history of each of the caller's columns, taken alone.
    pub fn separate_histories(&self, run: &Run) -> Result<History> {
        let shape = (self.setting.tree.n_edges, self.gene_of_column.len()).f();
        let (mut present, mut flips) = (Array2::zeros(shape), Array2::zeros(shape));
        let columns = present.columns_mut().into_iter().zip(flips.columns_mut());
        let root = (columns.zip(&self.gene_of_column).collect::<Vec<_>>())
            .into_par_iter()
            .map(|((mut present, mut flips), &gene)| {
                run.check()?;
                let gene = &self.genes[gene];
                Ok(self.bridges(&gene.profile, gene.alone, |edge, bridge| {
                    (present[edge], flips[edge]) =
                        (bridge.present_below(), bridge.flips().iter().sum());
                }))
            })
            .collect::<Result<_>>()?;
        Ok(History {
            root,
            present,
            flips,
        })
    }
}
