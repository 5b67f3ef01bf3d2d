//! What a run samples from: the data, the model and the priors.

use std::collections::BTreeMap;

use super::alignment::Alignment;
use super::model::{Model, Name, PairModel, Parameters, Prior, ProfilePrior, SiteModel};
use super::pairing::Pairing;
use super::unrooted::Unrooted;
use crate::simd::Width;

#[derive(Debug, Clone)]
pub struct Problem {
    pub alignment: Alignment,
    pub model: Model,
    /// Where the parameters start; those without a prior stay there.
    pub start: Parameters,
    /// The prior of each [`Name`] that is sampled, which is the same in all parts.
    pub priors: BTreeMap<Name, Prior>,
    /// The rate of the exponential prior on each branch length.
    pub branch_rate: f64,
    pub pairing: Pairing,
    pub profile_prior: ProfilePrior,
    pub start_tree: Option<Unrooted>,
    pub free_topology: bool,
    pub free_lengths: bool,
    /// The power of the likelihood in the cold chain: 1, or 0 to sample the prior.
    pub power: f64,
    pub n_chains: usize,
    /// The iterations of the warm-up. It is doubled while the likelihood climbs, up to the longest.
    pub warm_up: u64,
    pub longest_warm_up: u64,
    pub width: Width,
}

/// The sketch of one chain has three partials of four single-precision numbers for each taxon.
pub fn sketch_bytes(alignment: &Alignment) -> usize {
    48 * alignment.n_patterns() * alignment.n_taxa()
}

/// About the most memory that the likelihood of one chain takes.
pub fn cache_bytes(alignment: &Alignment, model: Model) -> usize {
    let site_bytes = match model.sites {
        SiteModel::JukesCantor => 32,
        SiteModel::GtrGamma => 128,
    };
    // Trials, passes and repeats take more partials than the one at each node.
    let mut bytes = site_bytes * alignment.n_patterns() * (25 + 5 * alignment.n_taxa() / 4);
    if model.pairs != PairModel::None {
        let pair_bytes = if model.pair_gamma { 512 } else { 128 };
        // Two branches for each taxon, and two sets of matrices of sixteen columns.
        let matrix_columns = 2 * 2 * 16 * model.n_classes();
        let columns = matrix_columns + alignment.variable_sites().len() / 2;
        bytes += pair_bytes * columns * alignment.n_taxa();
    }
    bytes
}
