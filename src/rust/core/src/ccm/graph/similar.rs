//! Groups of nearly identical profiles.

use rayon::prelude::*;

use super::{components, membership};
use crate::ccm::profile::Profile;
use crate::error::Result;
use crate::run::Run;

/// The profiles whose links are held at one time.
const BATCH: usize = 256;

/// The group of each profile. Two are joined if the tips at which they differ are at most `share`
/// of those that have both, and of those that have neither. A tip that is unknown in only one of
/// them is half a difference.
pub fn similar_profiles(profiles: &[Profile], share: f64, run: &Run) -> Result<Vec<usize>> {
    let (distinct, place) = Profile::distinct(profiles);
    let counts: Vec<[usize; 2]> = distinct.iter().map(|profile| profile.counts()).collect();
    // Two profiles' excesses are no further apart than their half differences.
    let excess = |i: usize| counts[i][1] as i64 - counts[i][0] as i64;
    let mut order: Vec<usize> = (0..distinct.len()).collect();
    order.sort_by_key(|&i| excess(i));
    let allowed = |agreeing: [usize; 2]| (2.0 * share * agreeing[0].min(agreeing[1]) as f64) as i64;
    let links_from = |rank: usize| {
        let a = order[rank];
        let most = allowed(counts[a]);
        let near = order[rank + 1..]
            .iter()
            .take_while(|&&b| excess(b) - excess(a) <= most);
        let similar = near.filter(|&&b| {
            half_differences(distinct[a], distinct[b], most).is_some_and(|found| {
                let table = distinct[a].contingency(distinct[b]);
                found <= allowed([table[0][0], table[1][1]])
            })
        });
        similar.map(|&b| (a, b)).collect::<Vec<_>>()
    };
    let links = (0..order.len())
        .step_by(BATCH)
        .take_while(|_| run.check().is_ok())
        .flat_map(|first| {
            let batch = (first..order.len().min(first + BATCH)).into_par_iter();
            batch.flat_map_iter(links_from).collect::<Vec<_>>()
        });
    let group = membership(&components(distinct.len(), links));
    run.check()?;
    Ok(place.into_iter().map(|i| group[i]).collect())
}

/// `None` as soon as there are more than `most`.
fn half_differences(a: &Profile, b: &Profile, most: i64) -> Option<i64> {
    (0..a.allowing(0).len()).try_fold(0, |found, word| {
        let differing = |state| (a.allowing(state)[word] ^ b.allowing(state)[word]).count_ones();
        Some(found + i64::from(differing(0) + differing(1))).filter(|&found| found <= most)
    })
}
