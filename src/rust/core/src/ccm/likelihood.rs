//! What the fitting code asks of a likelihood kernel, and which kernel serves which size.

use super::community::Community;
use super::lanes::{self, LaneKernel, Schedule};
use super::model::Root;
use crate::ctmc::Traversal;
use crate::data::Profile;
use crate::error::Result;
use crate::run::Run;
use crate::simd::{vectorised, Lanes, Single, Width};
use crate::tree::Tree;

/// Evaluates the log-likelihoods of several sets of genes at once, one in each lane.
///
/// What a lane returns never depends on the other lanes, down to the last bit.
pub trait Likelihood {
    fn lanes(&self) -> usize;

    fn set_genes(&mut self, lane: usize, profiles: &[&Profile]);

    fn set_parameters(&mut self, lane: usize, theta: &[f64]);

    fn evaluate(&mut self, run: &Run) -> Result<()>;

    /// The log-likelihood and its gradient; not finite where the parameters are too extreme.
    fn result(&self, lane: usize, gradient: &mut [f64]) -> f64;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accuracy {
    /// Single precision where that is faster: enough to find a minimum, but not to report one.
    Rough,
    Exact,
}

/// A tree with all that a kernel needs to know about it.
#[derive(Debug, Clone)]
pub struct Setting {
    pub tree: Traversal,
    pub root: Root,
    pub width: Width,
    pub(super) schedule: Schedule,
}

impl Setting {
    pub fn new(tree: &Tree, root: Root, width: Width) -> Self {
        let tree = Traversal::new(tree);
        Self {
            schedule: Schedule::new(&tree),
            tree,
            root,
            width,
        }
    }

    /// The fastest kernel for sets of `n_genes`.
    pub fn kernel(&self, n_genes: usize, accuracy: Accuracy) -> Box<dyn Likelihood + '_> {
        vectorised!(self.width, |simd| match accuracy {
            _ if n_genes > lanes::MAX_GENES => {
                Box::new(Community::new(simd, self, n_genes)) as Box<dyn Likelihood>
            }
            Accuracy::Rough => self.lane_kernel(Single(simd), n_genes),
            Accuracy::Exact => self.lane_kernel(simd, n_genes),
        })
    }

    fn lane_kernel<S: Lanes>(&self, simd: S, n_genes: usize) -> Box<dyn Likelihood + '_> {
        match n_genes {
            1 => Box::new(LaneKernel::<S, 2>::new(simd, self)),
            2 => Box::new(LaneKernel::<S, 4>::new(simd, self)),
            _ => Box::new(LaneKernel::<S, 8>::new(simd, self)),
        }
    }
}
