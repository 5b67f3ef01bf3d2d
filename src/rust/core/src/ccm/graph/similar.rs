//! Nearly identical profiles.

use rayon::prelude::*;

use super::components::{components, membership};
use crate::ccm::profile::Profile;
use crate::error::Result;
use crate::run::Run;

/// The profiles whose links are held at one time.
const BATCH: usize = 256;

/// How many tips two profiles may differ at. One that is unknown in only one of them counts half.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    /// The most, since miscalls are a share of all tips.
    pub tips: f64,
    /// As a share of the tips that have both, and of those that have neither: any two rare genes
    /// differ at few tips.
    pub share: f64,
}

impl Tolerance {
    fn halves(self, agreeing: [usize; 2]) -> i64 {
        let fewer = agreeing[0].min(agreeing[1]) as f64;
        (2.0 * self.tips.min(self.share * fewer)) as i64
    }

    /// The half differences of `a` and `b`, if they are tolerated. `most` bounds that from above.
    fn distance(self, a: &Profile, b: &Profile, most: i64) -> Option<i64> {
        let found = (0..a.allowing(0).len()).try_fold(0, |found, word| {
            let differing = |s| (a.allowing(s)[word] ^ b.allowing(s)[word]).count_ones();
            Some(found + i64::from(differing(0) + differing(1))).filter(|&found| found <= most)
        })?;
        let table = a.contingency(b);
        (found <= self.halves([table[0][0], table[1][1]])).then_some(found)
    }
}

/// The group of each profile, where any two within `tolerance` are in one group.
pub fn similar_profiles(
    profiles: &[Profile],
    tolerance: Tolerance,
    run: &Run,
) -> Result<Vec<usize>> {
    let (distinct, place) = Profile::distinct(profiles);
    let counts: Vec<[usize; 2]> = distinct.iter().map(|profile| profile.counts()).collect();
    // Two profiles' excesses are no further apart than their half differences.
    let excess = |i: usize| counts[i][1] as i64 - counts[i][0] as i64;
    let mut order: Vec<usize> = (0..distinct.len()).collect();
    order.sort_by_key(|&i| excess(i));
    let links_from = |rank: usize| {
        let a = order[rank];
        let most = tolerance.halves(counts[a]);
        (order[rank + 1..].iter())
            .take_while(|&&b| most > 0 && excess(b) - excess(a) <= most)
            .filter(|&&b| tolerance.distance(distinct[a], distinct[b], most).is_some())
            .map(|&b| (a, b))
            .collect::<Vec<_>>()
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

/// For each profile, the first of the nearest `centres` that is within `tolerance`.
pub fn nearest_profiles(
    profiles: &[Profile],
    centres: &[Profile],
    tolerance: Tolerance,
    run: &Run,
) -> Result<Vec<Option<usize>>> {
    let nearest = |profile: &Profile| {
        run.check()?;
        let most = tolerance.halves(profile.counts());
        let near = (centres.iter().enumerate())
            .filter_map(|(i, centre)| Some((tolerance.distance(profile, centre, most)?, i)));
        Ok(near.min().map(|(_, i)| i))
    };
    profiles.par_iter().map(nearest).collect()
}
