//! The kinds of move, and how often each succeeds.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Branch,
    Interchange,
    /// At one end of a branch, or at both.
    Regraft,
    SiteParameters,
    PairParameters,
    /// Birth or death of a pair.
    Jump,
    /// One site takes a new partner.
    Exchange,
    /// Two pairs swap partners.
    Mix,
    /// Two pairs become one that joins a site of each, or the reverse.
    Merge,
    Profile,
    /// Two heated chains swap states.
    Swap,
    /// Birth or death of a pair that is stacked on another.
    Stack,
    /// A jump of ν and the pairs' gamma shape.
    PairRates,
}

/// For each [`Move`], how often it was proposed, and how often accepted.
#[derive(Debug, Clone, Default)]
pub struct Tally(pub [[u64; 2]; 13]);

impl Tally {
    pub fn record(&mut self, kind: Move, accepted: bool) -> bool {
        self.0[kind as usize][0] += 1;
        self.0[kind as usize][1] += u64::from(accepted);
        accepted
    }
}
