//! Tips with the same states share their work. Sorted by the length of their branches, each takes
//! over the likelihood where the one before left it, and carries it only the extra length.

use std::collections::BTreeMap;

use crate::ccm::traversal::{Below, Branch, Traversal};

/// One tip's part in a relay.
#[derive(Clone, Copy)]
pub struct Leg {
    pub slot: usize,
    /// Where its branch is in the traversal.
    pub fork: usize,
    pub side: usize,
    /// What its branch is longer by than the one before.
    pub extra: f64,
}

#[derive(Default)]
pub struct Relays {
    pub teams: Vec<Vec<Leg>>,
    /// Every length that the chain passes along, whether a leg or a whole branch.
    pub lengths: Vec<f64>,
    /// The number of tips in teams: all, or none.
    n_tips: usize,
}

impl Relays {
    /// Tips with equal `states` form a team. Without any states, there are no teams.
    pub fn new<K: Ord>(tree: &Traversal, states: &[K]) -> Self {
        let mut relays = Self {
            n_tips: states.len(),
            ..Self::default()
        };
        let mut teams: BTreeMap<&K, Vec<Leg>> = BTreeMap::new();
        for (place, branch) in tree.branches().enumerate() {
            match relays.tip_in_team(branch) {
                Some(slot) => teams.entry(&states[slot]).or_default().push(Leg {
                    slot,
                    fork: place / 2,
                    side: place % 2,
                    extra: branch.length,
                }),
                None => relays.lengths.push(branch.length),
            }
        }
        for mut team in teams.into_values() {
            team.sort_by(|a, b| a.extra.total_cmp(&b.extra));
            for k in (1..team.len()).rev() {
                team[k].extra -= team[k - 1].extra;
            }
            relays.lengths.extend(team.iter().map(|leg| leg.extra));
            relays.teams.push(team);
        }
        relays
    }

    /// The slot below `branch`, if that is in a team.
    pub fn tip_in_team(&self, branch: &Branch) -> Option<usize> {
        match branch.below {
            Below::Tip(slot) if slot < self.n_tips => Some(slot),
            _ => None,
        }
    }
}
