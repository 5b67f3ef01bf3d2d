//! Groups of genes.

use coevrs_core::ccm::graph::{components, membership, similar_profiles};
use coevrs_core::ccm::profile::Profile;
use extendr_api::prelude::*;

use super::input::state;
use crate::convert::{answer, from_indices};
use crate::host::watch;

/// The group of each column of `states`, which has `n_tips` rows.
#[extendr]
fn rs_similar_profiles(states: Raw, n_tips: usize, share: f64, run: List) -> Robj {
    answer(|| {
        let columns = states.as_slice().chunks(n_tips);
        let profiles: Vec<Profile> = columns
            .map(|tips| Profile::new(tips.iter().copied().map(state), None))
            .collect();
        let groups = watch(&run, |run| similar_profiles(&profiles, share, run))?;
        Ok(from_one(groups))
    })
}

/// The connected component of each node. `links` are pairs of nodes, one after another.
#[extendr]
fn rs_components(n_nodes: usize, links: &[i32]) -> Vec<i32> {
    let ends = from_indices(links);
    let links = ends.chunks(2).map(|link| (link[0], link[1]));
    from_one(membership(&components(n_nodes, links)))
}

fn from_one(numbers: Vec<usize>) -> Vec<i32> {
    numbers.into_iter().map(|n| n as i32 + 1).collect()
}

extendr_module! {
    mod modules;
    fn rs_components;
    fn rs_similar_profiles;
}
