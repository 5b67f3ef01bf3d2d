//! A tree and its genes, each distinct profile fitted alone: what every joint fit starts from.

use rayon::prelude::*;

use super::fit::{fit, Effort, Problem};
use super::lanes;
use super::likelihood::Setting;
use crate::data::Profile;
use crate::error::Result;
use crate::run::Run;

/// A gene's parsimony rate leaves outsize branches out if that lowers its objective by this much.
const OUTSIZE_MARGIN: f64 = 2.0;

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
    fn new(setting: &Setting, profile: Profile, longest: f64) -> Self {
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
    pub fn new(setting: Setting, penalty: Penalty, columns: &[Profile], run: &Run) -> Result<Self> {
        let (distinct, gene_of_column) = Profile::distinct(columns);
        let mut study = Self {
            gene_of_column,
            genes: Vec::new(),
            log_unit: setting.tree.unit.ln(),
            setting,
            penalty,
        };
        // An outsize branch may be a placeholder, whose length would drag every rate down. Or the
        // others may join clones, and all change be on the long ones. Each gene's own fit decides.
        let gaps = study.setting.tree.gaps.clone();
        for longest in gaps.into_iter().chain([f64::INFINITY]).rev() {
            let profiles = distinct.par_iter().with_min_len(16);
            let genes = profiles.map(|&p| Gene::new(&study.setting, p.clone(), longest));
            let genes = genes.collect();
            let earlier = std::mem::replace(&mut study.genes, genes);
            study.fit_alone(run)?;
            for (gene, earlier) in study.genes.iter_mut().zip(earlier) {
                if earlier.objective <= gene.objective + OUTSIZE_MARGIN || gene.objective.is_nan() {
                    *gene = earlier;
                }
            }
        }
        Ok(study)
    }

    /// Fits each gene alone, from where it stands.
    pub(super) fn fit_alone(&mut self, run: &Run) -> Result<()> {
        let singles: Vec<usize> = (0..self.genes.len()).collect();
        let fits = fit(
            self,
            singles.chunks(1).map(Problem::free),
            Effort::Thorough,
            run,
        )?;
        for (gene, fit) in self.genes.iter_mut().zip(fits) {
            gene.objective = fit.value;
            if fit.converged {
                gene.alone = [fit.theta[0], fit.theta[1]];
                gene.curvature = [0, 1].map(|i| [0, 1].map(|j| fit.hessian[(i, j)]));
            }
        }
        Ok(())
    }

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
