//! A tree and its genes, each distinct profile fitted alone: what every joint fit starts from.

use super::lanes;
use super::likelihood::Setting;
use super::profile::Profile;

/// Where the penalty pulls the rates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Centre {
    /// Towards each gene's parsimony rate, with a quarter of the weight. Free of the tree's unit.
    Data,
    /// Towards one change per unit of the user's branch lengths, as evolCCM does.
    Zero,
}

/// The objective is −log L + `weight` · ‖θ − centre‖².
#[derive(Debug, Clone, Copy)]
pub struct Penalty {
    pub weight: f64,
    pub centre: Centre,
}

#[derive(Debug, Clone)]
pub struct Gene {
    pub profile: Profile,
    /// The fewest changes that explain the profile.
    pub changes: usize,
    /// log((changes + ½) / length of the tree), per unit of the traversal like every rate here.
    pub parsimony_rate: f64,
    /// The mean of the states ±1 at the tips.
    pub mean_state: f64,
    /// The rate and bias of the gene alone.
    pub alone: [f64; 2],
    /// The objective there.
    pub objective: f64,
    /// The Hessian there.
    pub curvature: [[f64; 2]; 2],
}

impl Gene {
    pub(super) fn new(setting: &Setting, profile: Profile, longest: f64) -> Self {
        let tree = &setting.tree;
        let changes = tree.parsimony(&profile);
        let [absent, present] = profile.counts().map(|n| n as f64);
        let mut length = tree.spanned_length(&profile, longest);
        if length == 0.0 {
            length = tree.n_edges as f64;
        }
        let events = changes as f64 + 0.5;
        let parsimony_rate = (events / length).ln();
        Self {
            changes,
            parsimony_rate,
            mean_state: (present - absent) / (present + absent + 1.0),
            alone: [
                parsimony_rate,
                ((present + 1.0) / (absent + 1.0)).ln() / 4.0,
            ],
            objective: f64::NAN,
            curvature: [[events, 0.0], [0.0, events]],
            profile,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Study {
    pub setting: Setting,
    pub penalty: Penalty,
    /// The distinct profiles, in their own order. A set of genes is a sorted list of these.
    pub genes: Vec<Gene>,
    /// The place in `genes` of each of the caller's columns.
    pub gene_of_column: Vec<usize>,
    /// The log of the traversal's unit: a rate here is the user's plus this.
    pub log_unit: f64,
}

impl Study {
    /// The centre and weight of the penalty on parameter `k` of the set `genes`.
    #[inline]
    pub fn penalty_on(&self, genes: &[usize], k: usize) -> (f64, f64) {
        let weight = self.penalty.weight;
        match (genes.get(k), self.penalty.centre) {
            (None, _) => (0.0, weight),
            (Some(&gene), Centre::Data) => (self.genes[gene].parsimony_rate, weight / 4.0),
            (Some(_), Centre::Zero) => (self.log_unit, weight),
        }
    }

    /// How many sets of `n_genes` make a task: enough to keep the lanes full, and few enough to share.
    pub fn batch_size(&self, n_genes: usize) -> usize {
        if n_genes > lanes::MAX_GENES {
            return 1;
        }
        let most = if n_genes < lanes::MAX_GENES { 512 } else { 128 };
        ((1 << 19) / self.setting.tree.forks.len()).clamp(64, most)
    }
}
