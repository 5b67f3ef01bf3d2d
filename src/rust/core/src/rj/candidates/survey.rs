//! Finds the pairs that are worth proposing, by their Bayes factors at the chain's present state.
//!
//! Screens find the sites that change together. But a site can also pair because the pair model
//! happens to suit it better, with a partner that no screen foresees. So the sites that come close
//! to pairing, without a sure partner, are tried with every other site, within a budget.

use rayon::prelude::*;

use super::beliefs::{propagate, Odds};
use super::{screen, Candidates};
use crate::error::Result;
use crate::rj::chain::{State, Workspace};
use crate::rj::likelihood::{Scorer, Scratch};
use crate::rj::model::{Pair, PairModel, Profile, ProfileChoice};
use crate::rj::problem::Problem;
use crate::run::Run;

/// The partners that each screen offers each site.
const BREADTH: usize = 12;
/// The most sites that are tried with every other.
const FULL_ROWS: usize = 400;
/// Log odds: below the first a pair is forgotten; between the others a site is in doubt.
const HOPELESS: f64 = -14.0;
const DOUBTFUL: std::ops::Range<f64> = -7.0..12.0;

/// A `thorough` survey includes the full rows.
pub fn survey<'a>(
    problem: &'a Problem,
    (state, work): (&State, &mut Workspace<'a>),
    previous: Option<&Candidates>,
    thorough: bool,
    run: &Run,
) -> Result<Candidates> {
    let alignment = &problem.alignment;
    let mut listed = screen::shortlist(problem, &state.tree, &mut work.parsimony, BREADTH, run)?;
    listed.extend(state.pairs.iter().map(|pair| pair.sites));
    listed.extend(previous.iter().flat_map(|table| table.pairs()));
    listed.sort_unstable();
    listed.dedup();
    let k = (state.pairs.len() + 1).min(alignment.n_sites() / 2);
    let weigher = Weigher {
        problem,
        scorer: work.scorer(problem, state),
        ln_prior_odds: problem.ln_odds_of_pair(k),
    };
    let mut pairs = weigher.weigh(&listed, run)?;
    if thorough {
        let mut tried = vec![false; alignment.n_sites()];
        for a in doubtful_sites(alignment.n_sites(), &pairs) {
            tried[a] = true;
            let others = alignment.variable_sites().iter().filter(|&&b| !tried[b]);
            let row = others.map(|&b| [a.min(b), a.max(b)]);
            let row: Vec<_> = row
                .filter(|pair| listed.binary_search(pair).is_err())
                .collect();
            let mut found = weigher.weigh(&row, run)?;
            found.sort_by(|a, b| b.1.total_cmp(&a.1));
            pairs.extend(found.iter().take(2 * super::LONGEST_LIST));
        }
    }
    let beliefs = propagate(alignment.n_sites(), &pairs);
    // The root leaves room for the tree and the parameters to move.
    let weights = beliefs.probabilities.iter().map(|p| p.sqrt());
    Ok(Candidates::new(
        alignment,
        pairs.iter().map(|pair| pair.0).zip(weights),
    ))
}

/// The sites whose best pair is neither hopeless nor sure, the likeliest first.
fn doubtful_sites(n_sites: usize, pairs: &[Odds]) -> Vec<usize> {
    let mut best = vec![HOPELESS; n_sites];
    let mut free = vec![1.0; n_sites];
    for ((sites, ln_odds), p) in pairs.iter().zip(propagate(n_sites, pairs).probabilities) {
        for &site in sites {
            best[site] = best[site].max(*ln_odds);
            free[site] -= p * p;
        }
    }
    let in_doubt =
        |&site: &usize| DOUBTFUL.contains(&best[site]) || best[site] > 0.0 && free[site] > 0.01;
    let mut sites: Vec<usize> = (0..n_sites).filter(in_doubt).collect();
    sites.sort_by(|&a, &b| best[b].total_cmp(&best[a]));
    sites.truncate(FULL_ROWS);
    sites
}

struct Weigher<'a> {
    problem: &'a Problem,
    scorer: &'a Scorer<'a>,
    ln_prior_odds: f64,
}

impl Weigher<'_> {
    /// The odds of those of `pairs` that are not hopeless.
    fn weigh(&self, pairs: &[[usize; 2]], run: &Run) -> Result<Vec<Odds>> {
        let weigh = |scratch: &mut Scratch, &sites: &[usize; 2]| {
            run.check()?;
            Ok((sites, self.ln_odds(sites, scratch)))
        };
        let pairs = pairs
            .par_iter()
            .with_min_len(64)
            .map_init(Scratch::default, weigh);
        let mut weighed: Vec<Odds> = pairs.collect::<Result<_>>()?;
        weighed.retain(|pair| pair.1 > HOPELESS);
        Ok(weighed)
    }

    /// Under Coev this sums over the likelier profiles alone. It takes the paper's prior on them,
    /// which suits a table that must serve whatever profiles the chain comes to favour.
    fn ln_odds(&self, sites: [usize; 2], scratch: &mut Scratch) -> f64 {
        let mut ln_odds = |profile| {
            let gain = self.scorer.gain(&Pair { sites, profile }, scratch);
            self.ln_prior_odds + self.problem.power * gain
        };
        if self.problem.model.pairs != PairModel::Coev {
            return ln_odds(Profile::NONE);
        }
        let Some(choice) = ProfileChoice::new(&self.problem.alignment, sites) else {
            return f64::NEG_INFINITY;
        };
        let ln_count = (choice.count() as f64).ln();
        let mut total = f64::NEG_INFINITY;
        for class in 0..3 {
            let Some(first) = choice.chances(class).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            let mut ln_class = ln_odds(first.0);
            if ln_class > 2.0 * HOPELESS {
                let others = choice.chances(class).filter(|&other| other != first);
                for (profile, _) in others.filter(|other| other.1 > first.1 / 20.0).take(4) {
                    ln_class = ln_sum(ln_class, ln_odds(profile));
                }
            }
            total = ln_sum(total, ln_class - ln_count);
        }
        total
    }
}

fn ln_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}
