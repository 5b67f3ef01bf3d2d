//! What happened on each branch, given the data.

use ndarray::{Array2, ShapeBuilder};
use rayon::prelude::*;

use super::model::Root;
use super::profile::Profile;
use super::study::Study;
use super::two_state::{Bridge, TwoState};
use crate::ctmc::pruning::Joint;
use crate::error::Result;
use crate::run::Run;
use crate::tree::Tree;

/// The matrices have a row for each edge of the tree, and a column for each gene.
#[derive(Debug, Clone)]
pub struct History {
    /// The probability that each gene was present at the root.
    pub root: Vec<f64>,
    /// The same at the lower end of each edge.
    pub present: Array2<f64>,
    /// The expected number of gains plus losses.
    pub flips: Array2<f64>,
    /// For each gene that was traced alone, the states of its most probable history: at the lower
    /// end of each edge, and last at the root.
    pub likeliest: Vec<Vec<bool>>,
}

impl Study {
    /// A gene's chain, and the weights of its states at the root.
    fn chain(&self, [rate, bias]: [f64; 2]) -> (TwoState, [f64; 2]) {
        let chain = TwoState {
            gain: (rate + bias).exp(),
            loss: (rate - bias).exp(),
        };
        match self.setting.root {
            Root::Flat => (chain, [0.5; 2]),
            Root::Stationary => (chain, chain.stationary()),
        }
    }

    /// The most probable states of all nodes together. Taken one by one, the more probable states
    /// flicker wherever they are near a half.
    fn likeliest(&self, tree: &Tree, profile: &Profile, parameters: [f64; 2]) -> Vec<bool> {
        let traversal = &self.setting.tree;
        let (chain, prior) = self.chain(parameters);
        let (lengths, shares) = (traversal.edge_lengths(), chain.stationary());
        let mut joint = Joint::new(tree, 2);
        for &edge in tree.preorder().iter().rev() {
            let child = tree.edges()[edge].child;
            let seen = tree.is_tip(child).then(|| profile.state(child)).flatten();
            let mixed = -(-(chain.gain + chain.loss) * lengths[edge] / traversal.unit).exp_m1();
            joint.climb(edge, seen.map(usize::from), |from, to| {
                mixed * shares[to] + if from == to { 1.0 - mixed } else { 0.0 }
            });
        }
        let allowed = |state| f64::from(u8::from(profile.allows(traversal.root_slot(), state)));
        let states = joint.states(|state| prior[state] * allowed(state));
        let nodes = tree.edges().iter().map(|edge| edge.child);
        nodes
            .chain([tree.root()])
            .map(|node| states[node] == 1)
            .collect()
    }

    /// Shows `visit` the bridge of each of the tree's edges for a gene that evolves alone. Returns the
    /// probability that the gene was present at the root.
    pub(super) fn bridges(
        &self,
        profile: &Profile,
        parameters: [f64; 2],
        mut visit: impl FnMut(usize, Bridge),
    ) -> f64 {
        let (chain, prior) = self.chain(parameters);
        chain.bridges(&self.setting.tree, profile, prior, |branch, bridge| {
            if let Some(edge) = branch.edge {
                visit(edge, bridge);
            }
        })
    }

    /// The history of each of the caller's columns, taken alone.
    pub fn separate_histories(&self, tree: &Tree, run: &Run) -> Result<History> {
        let shape = (self.setting.tree.n_edges, self.gene_of_column.len()).f();
        let (mut present, mut flips) = (Array2::zeros(shape), Array2::zeros(shape));
        let columns = present.columns_mut().into_iter().zip(flips.columns_mut());
        let (root, likeliest) = (columns.zip(&self.gene_of_column).collect::<Vec<_>>())
            .into_par_iter()
            .map(|((mut present, mut flips), &gene)| {
                run.check()?;
                let gene = &self.genes[gene];
                let root = self.bridges(&gene.profile, gene.alone, |edge, bridge| {
                    (present[edge], flips[edge]) =
                        (bridge.present_below(), bridge.flips().iter().sum());
                });
                Ok((root, self.likeliest(tree, &gene.profile, gene.alone)))
            })
            .collect::<Result<_>>()?;
        Ok(History {
            root,
            present,
            flips,
            likeliest,
        })
    }
}
