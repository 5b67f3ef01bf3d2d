//! What the fitting code asks of a likelihood kernel, and which kernel serves which size.

use super::community::Community;
use super::lanes::{self, LaneKernel};
use super::model::Root;
use crate::ctmc::Traversal;
use crate::data::Profile;
use crate::error::Result;
use crate::run::Run;
use crate::simd::{Simd, Width, WithSimd};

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

/// A tree with all that a kernel needs to know about it.
#[derive(Debug, Clone)]
pub struct Setting {
    pub tree: Traversal,
    pub root: Root,
    pub width: Width,
}

impl Setting {
    /// The fastest kernel for sets of `n_genes`.
    pub fn kernel(&self, n_genes: usize) -> Box<dyn Likelihood + '_> {
        struct Build<'a>(&'a Setting, usize);

        impl<'a> WithSimd for Build<'a> {
            type Output = Box<dyn Likelihood + 'a>;

            fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
                let Build(setting, n_genes) = self;
                match n_genes {
                    1 => Box::new(LaneKernel::<S, 2>::new(simd, setting)),
                    2 => Box::new(LaneKernel::<S, 4>::new(simd, setting)),
                    lanes::MAX_GENES => Box::new(LaneKernel::<S, 8>::new(simd, setting)),
                    _ => Box::new(Community::new(simd, setting, n_genes)),
                }
            }
        }

        self.width.dispatch(Build(self, n_genes))
    }
}
