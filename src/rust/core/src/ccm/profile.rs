//! The presence and absence of one gene, as bits.

/// The states that one gene may have in each slot: the tips, then the root, then one slot that is
/// always unknown. Profiles are ordered, which gives genes an order that is free of their names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Profile {
    /// Bit `slot` of `allows[state]` says that the slot may be absent (0) or present (1).
    allows: [Vec<u64>; 2],
    n_tips: usize,
}

impl Profile {
    /// `None` is an unknown state.
    pub fn new(tips: impl ExactSizeIterator<Item = Option<bool>>, root: Option<bool>) -> Self {
        let n_tips = tips.len();
        let words = (n_tips + 2).div_ceil(64);
        let mut allows = [vec![0; words], vec![0; words]];
        for (slot, state) in tips.chain([root, None]).enumerate() {
            allows[0][slot / 64] |= u64::from(state != Some(true)) << (slot % 64);
            allows[1][slot / 64] |= u64::from(state != Some(false)) << (slot % 64);
        }
        Self { allows, n_tips }
    }

    /// The distinct profiles in order, and the place of each of `profiles` among them.
    pub fn distinct(profiles: &[Profile]) -> (Vec<&Profile>, Vec<usize>) {
        let mut distinct: Vec<&Profile> = profiles.iter().collect();
        distinct.sort_unstable();
        distinct.dedup();
        let place = |profile| distinct.partition_point(|&other| other < profile);
        let places = profiles.iter().map(place).collect();
        (distinct, places)
    }

    /// Present where this is absent, and the reverse.
    pub fn complement(&self) -> Self {
        let mut complement = self.clone();
        complement.allows.swap(0, 1);
        complement
    }

    /// The slots that may have `state`, as bits.
    pub fn allowing(&self, state: usize) -> &[u64] {
        &self.allows[state]
    }

    pub fn allows(&self, slot: usize, state: usize) -> bool {
        self.allows[state][slot / 64] >> (slot % 64) & 1 == 1
    }

    pub fn state(&self, slot: usize) -> Option<bool> {
        let present = self.allows(slot, 1);
        (present != self.allows(slot, 0)).then_some(present)
    }

    /// The numbers of tips known to be absent and present.
    pub fn counts(&self) -> [usize; 2] {
        let table = self.contingency(self);
        [table[0][0], table[1][1]]
    }

    /// The number of tips known to be in state `[a][b]` in this profile and in `other`.
    pub fn contingency(&self, other: &Profile) -> [[usize; 2]; 2] {
        let mut table = [[0; 2]; 2];
        for word in 0..self.n_tips.div_ceil(64) {
            let tips = u64::MAX >> (64 * (word + 1)).saturating_sub(self.n_tips);
            for (a, row) in table.iter_mut().enumerate() {
                for (b, count) in row.iter_mut().enumerate() {
                    let excluded = self.allows[1 - a][word] | other.allows[1 - b][word];
                    *count += (tips & !excluded).count_ones() as usize;
                }
            }
        }
        table
    }

    /// Pearson's correlation over the tips known in both; 0 where it is undefined.
    pub fn correlation(&self, other: &Profile) -> f64 {
        let [[a, b], [c, d]] = self.contingency(other).map(|row| row.map(|n| n as f64));
        (a * d - b * c) / ((a + b) * (c + d) * (a + c) * (b + d)).sqrt().max(1.0)
    }
}
