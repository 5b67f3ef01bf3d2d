//! The odds of pairs at a chain's present state, if their sites had no other partners.
//!
//! Under Coev they take the paper's prior on profiles, which suits a table that must serve whatever
//! profiles the chain comes to favour.

use rayon::prelude::*;

use super::beliefs::Odds;
use crate::error::Result;
use crate::rj::likelihood::{Scorer, Scratch};
use crate::rj::model::{CoevProfile, Pair, PairModel, ProfileChoice};
use crate::rj::problem::Problem;
use crate::run::Run;

/// The log odds below which a pair is forgotten; so is a profile that far below its pair's best.
pub const HOPELESS: f64 = -14.0;

/// A profile of rare dinucleotides can beat those that the counts favour, by any margin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The favoured profile of each size first; the others unless it is far beyond hope.
    Quick,
    Full,
}

pub struct Weigher<'a> {
    pub problem: &'a Problem,
    pub scorer: &'a Scorer<'a>,
    pub ln_prior_odds: f64,
}

impl Weigher<'_> {
    /// The odds of those of `pairs` that are not hopeless.
    pub fn weigh(&self, pairs: &[[usize; 2]], effort: Effort, run: &Run) -> Result<Vec<Odds>> {
        let mut weighed = each(pairs, run, |sites, scratch| {
            let odds = self.profiles(sites, effort, scratch);
            let peak = best(&odds);
            let total: f64 = odds.iter().map(|profile| (profile.1 - peak).exp()).sum();
            (sites, peak + total.ln())
        })?;
        weighed.retain(|pair| pair.1 > HOPELESS);
        Ok(weighed)
    }

    /// For each of `pairs`, the log odds with each profile.
    pub fn by_profile(
        &self,
        pairs: &[[usize; 2]],
        run: &Run,
    ) -> Result<Vec<Vec<(CoevProfile, f64)>>> {
        each(pairs, run, |sites, scratch| {
            self.profiles(sites, Effort::Full, scratch)
        })
    }

    fn profiles(
        &self,
        sites: [usize; 2],
        effort: Effort,
        scratch: &mut Scratch,
    ) -> Vec<(CoevProfile, f64)> {
        if !self.problem.pairing.allows(&self.problem.alignment, sites) {
            return Vec::new();
        }
        let alone = self.scorer.site(sites[0]) + self.scorer.site(sites[1]);
        let mut weigh = |profiles: Vec<CoevProfile>, n_shown: usize| {
            let mut odds = Vec::with_capacity(profiles.len());
            let ln_prior = self.ln_prior_odds - (n_shown as f64).ln();
            for class in profiles.chunk_by(|a, b| a.class() == b.class()) {
                let pairs = class.iter().map(|&profile| Pair { sites, profile });
                let values = self.scorer.pairs(class[0].class(), pairs, scratch);
                let ln_odds = |value| ln_prior + self.problem.power * (value - alone);
                odds.extend(class.iter().copied().zip(values.iter().map(ln_odds)));
            }
            odds
        };
        if self.problem.model.pairs != PairModel::Coev {
            return weigh(vec![CoevProfile::NONE], 1);
        }
        let Some(choice) = ProfileChoice::new(&self.problem.alignment, sites) else {
            return Vec::new();
        };
        if effort == Effort::Quick {
            let favoured = |class| choice.chances(class).max_by(|a, b| a.1.total_cmp(&b.1));
            let first = (0..3).filter_map(favoured).map(|entry| entry.0);
            let odds = weigh(first.collect(), choice.count());
            if best(&odds) < 2.0 * HOPELESS || odds.len() == choice.count() {
                return odds;
            }
        }
        let all = (0..3).flat_map(|class| choice.chances(class));
        weigh(all.map(|entry| entry.0).collect(), choice.count())
    }
}

pub fn best(odds: &[(CoevProfile, f64)]) -> f64 {
    odds.iter().fold(f64::NEG_INFINITY, |best, x| best.max(x.1))
}

fn each<T: Send>(
    pairs: &[[usize; 2]],
    run: &Run,
    task: impl Fn([usize; 2], &mut Scratch) -> T + Sync,
) -> Result<Vec<T>> {
    let checked = |scratch: &mut Scratch, &sites: &[usize; 2]| {
        run.check()?;
        Ok(task(sites, scratch))
    };
    let pairs = pairs.par_iter().with_min_len(64);
    pairs.map_init(Scratch::default, checked).collect()
}
