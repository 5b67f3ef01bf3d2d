//! What a run samples from: the data, the model and the priors.

use super::alignment::Alignment;
use super::model::{Model, Name, PairModel, Parameters, Prior, SiteModel};
use super::unrooted::Unrooted;
use crate::error::{Error, Result};
use crate::simd::Width;

#[derive(Debug, Clone)]
pub struct Problem {
    pub alignment: Alignment,
    pub model: Model,
    /// Where the parameters start; those without a prior stay there.
    pub start: Parameters,
    /// The prior of each [`Name`] that is sampled.
    pub priors: [Option<Prior>; 9],
    /// The rate of the exponential prior on each branch length.
    pub branch_rate: f64,
    /// The rate of the exponential prior on the Poisson mean of the number of pairs.
    pub pair_rate: f64,
    pub start_tree: Option<Unrooted>,
    pub free_topology: bool,
    pub free_lengths: bool,
    /// The power of the likelihood in the cold chain: 1, or 0 to sample the prior.
    pub power: f64,
    pub n_chains: usize,
    /// The iterations of the shortest warm-up.
    pub warm_up: u64,
    pub width: Width,
}

impl Problem {
    pub fn prior(&self, name: Name) -> Option<&Prior> {
        self.priors[name as usize].as_ref()
    }

    /// Asks for the caches' memory once, so that a refusal is an error and not an abort.
    pub fn check_memory(&self, n_runs: usize) -> Result<()> {
        let site_bytes = if self.model.sites == SiteModel::JukesCantor {
            32
        } else {
            128
        };
        let mut bytes_per_taxon = site_bytes * self.alignment.n_patterns();
        if self.model.pairs != PairModel::None {
            let pair_bytes = if self.model.pair_gamma { 512 } else { 128 };
            let matrices = 2 * 2 * 16 * self.model.n_classes();
            bytes_per_taxon += pair_bytes * (matrices + self.alignment.variable_sites().len() / 2);
        }
        let bytes = bytes_per_taxon * self.alignment.n_taxa() * self.n_chains * n_runs;
        let mut probe = Vec::<u8>::new();
        let granted = probe.try_reserve_exact(bytes);
        std::hint::black_box(&probe);
        granted.map_err(|_| Error::Memory)
    }

    /// The log prior of one matching of `k` pairs, less that of one with `k − 1`.
    ///
    /// The Poisson mean integrates out to `p(k) ∝ (1 + rate)^−k`, and each of the
    /// `M(k, N) = N! / (2^k k! (N − 2k)!)` matchings has the same share of it.
    pub fn ln_odds_of_pair(&self, k: usize) -> f64 {
        let free = (self.alignment.n_sites() + 2 - 2 * k) as f64;
        (2.0 * k as f64 / (free * (free - 1.0) * (1.0 + self.pair_rate))).ln()
    }
}
