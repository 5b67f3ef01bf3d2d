//! Two cheap screens over all pairs of sites that can pair, which choose those worth a Bayes factor:
//! how often two sites change on the same branch, and their mutual information.

use rayon::prelude::*;

use crate::error::Result;
use crate::rj::parsimony::Parsimony;
use crate::rj::problem::Problem;
use crate::rj::unrooted::Unrooted;
use crate::run::Run;
use crate::simd::vectorised;

/// Pairs, with the lesser site first.
pub struct Shortlist {
    /// The best partners of each site under each screen.
    pub pairs: Vec<[usize; 2]>,
    /// The sites that share more information with each other than with any third.
    pub favourites: Vec<[usize; 2]>,
}

/// Each screen offers each site `breadth` partners.
pub fn shortlist(
    problem: &Problem,
    tree: &Unrooted,
    parsimony: &mut Parsimony,
    breadth: usize,
    run: &Run,
) -> Result<Shortlist> {
    let alignment = &problem.alignment;
    let (variable, pairable) = (alignment.variable_sites(), problem.pairing.pairable());
    let changes = parsimony
        .changes_by_site(tree, variable.len())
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
        let favourite = scores[1].iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let (favourite, mut pairs) = (favourite.map_or(i, |best| best.1), Vec::new());
        for mut scores in scores {
            if breadth < scores.len() {
                scores.select_nth_unstable_by(breadth, |a, b| b.0.total_cmp(&a.0));
            }
            let best = scores.iter().take(breadth);
            pairs.extend(best.map(|&(_, j)| [pairable[i.min(j)], pairable[i.max(j)]]));
        }
        Ok((pairs, favourite))
    };
    let found: Result<Vec<_>> = (0..pairable.len()).into_par_iter().map(partners).collect();
    let (lists, best): (Vec<_>, Vec<_>) = found?.into_iter().unzip();
    let mutual = (0..best.len()).filter(|&i| i < best[i] && best[best[i]] == i);
    Ok(Shortlist {
        pairs: lists.concat(),
        favourites: mutual.map(|i| [pairable[i], pairable[best[i]]]).collect(),
    })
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
