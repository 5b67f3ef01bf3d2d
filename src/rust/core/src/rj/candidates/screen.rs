//! Two cheap screens over all pairs of sites that can pair, which choose those worth a Bayes factor:
//! how often two sites change on the same branch, and their mutual information.

use rayon::prelude::*;

use crate::error::Result;
use crate::rj::parsimony::Parsimony;
use crate::rj::problem::Problem;
use crate::rj::unrooted::Unrooted;
use crate::run::Run;
use crate::simd::vectorised;

/// The `breadth` best partners of each site under each screen, with the lesser site first.
pub fn shortlist(
    problem: &Problem,
    tree: &Unrooted,
    parsimony: &mut Parsimony,
    breadth: usize,
    run: &Run,
) -> Result<Vec<[usize; 2]>> {
    let alignment = &problem.alignment;
    let (variable, pairable) = (alignment.variable_sites(), problem.pairing.pairable());
    let changes = changes_by_site(tree, parsimony, variable.len())
        .into_iter()
        .zip(variable);
    let changes = changes.filter(|(_, site)| pairable.binary_search(site).is_ok());
    let changes: Vec<_> = changes.map(|(branches, _)| branches).collect();
    let spreads: Vec<f32> = changes
        .iter()
        .map(|words| (1.0 + words.iter().map(|w| w.count_ones()).sum::<u32>() as f32).sqrt())
        .collect();
    let n_ln_n: Vec<f32> = (0..=alignment.n_taxa())
        .map(|n| n as f32 * (n.max(1) as f32).ln())
        .collect();
    let partners = |i: usize| {
        run.check()?;
        let mut scores = [(); 2].map(|()| Vec::with_capacity(pairable.len()));
        vectorised!(problem.width, |_simd| {
            for j in (0..pairable.len()).filter(|&j| j != i) {
                let mut together = 0;
                for (a, b) in changes[i].iter().zip(&changes[j]) {
                    together += (a & b).count_ones();
                }
                let counts = alignment.dinucleotides([pairable[i], pairable[j]]);
                scores[0].push((together as f32 / spreads[j], j));
                scores[1].push((shared_information(&counts, &n_ln_n), j));
            }
        });
        let mut pairs = Vec::new();
        for mut scores in scores {
            if breadth < scores.len() {
                scores.select_nth_unstable_by(breadth, |a, b| b.0.total_cmp(&a.0));
            }
            let best = scores.iter().take(breadth);
            pairs.extend(best.map(|&(_, j)| [pairable[i.min(j)], pairable[i.max(j)]]));
        }
        Ok(pairs)
    };
    let lists: Result<Vec<_>> = (0..pairable.len()).into_par_iter().map(partners).collect();
    Ok(lists?.concat())
}

/// For each variable site, the branches on which it may change, one bit each.
fn changes_by_site(tree: &Unrooted, parsimony: &mut Parsimony, n_sites: usize) -> Vec<Vec<u64>> {
    let mut changes = vec![vec![0; tree.n_branches().div_ceil(64)]; n_sites];
    parsimony.forget();
    let tour = std::iter::successors(Some(0), |&port| Some(tree.onward(port)));
    let branches = tour
        .take(tree.n_ports())
        .filter(|&port| port < tree.across(port));
    for (branch, port) in branches.enumerate() {
        let sites = parsimony.changes(tree, port);
        for (site, words) in changes.iter_mut().enumerate() {
            words[branch / 64] |= (sites[site / 64] >> (site % 64) & 1) << (branch % 64);
        }
    }
    changes
}

/// Mutual information as a share of the joint entropy, so that noisy sites do not win.
#[inline(always)]
fn shared_information(counts: &[u32; 16], n_ln_n: &[f32]) -> f32 {
    let mut margins = [0; 8];
    let mut joint = 0.0;
    for (state, &count) in counts.iter().enumerate() {
        margins[state / 4] += count as usize;
        margins[4 + state % 4] += count as usize;
        joint += n_ln_n[count as usize];
    }
    let all = n_ln_n[margins[..4].iter().sum::<usize>()];
    let apart: f32 = margins.iter().map(|&count| n_ln_n[count]).sum();
    (joint + all - apart) / (all - joint + 1.0)
}
