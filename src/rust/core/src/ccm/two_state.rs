//! The history of one gene that is gained and lost on its own, in closed form.
//!
//! With r = gain + loss, P(t) = e^(−rt) I + (1 − e^(−rt)) Π, where each row of Π is π.

use super::profile::Profile;
use super::traversal::{Below, Branch, Traversal};

#[derive(Debug, Clone, Copy)]
pub struct TwoState {
    pub gain: f64,
    pub loss: f64,
}

/// What the data say of one branch. Index 0 is absent, and 1 present.
#[derive(Debug, Clone, Copy)]
pub struct Bridge {
    chain: TwoState,
    length: f64,
    /// 1 − e^(−r · length)
    mixed: f64,
    /// The likelihood outside the branch given its upper end, divided by the whole likelihood.
    outside: [f64; 2],
    /// The likelihood below the branch given its lower end.
    inside: [f64; 2],
}

fn times(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] * b[0], a[1] * b[1]]
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl TwoState {
    pub fn stationary(self) -> [f64; 2] {
        [self.loss, self.gain].map(|rate| rate / (self.gain + self.loss))
    }

    fn mixed(self, t: f64) -> f64 {
        -(-(self.gain + self.loss) * t).exp_m1()
    }

    fn up(self, mixed: f64, v: [f64; 2]) -> [f64; 2] {
        let mean = dot(self.stationary(), v);
        v.map(|v| v + mixed * (mean - v))
    }

    fn down(self, mixed: f64, u: [f64; 2]) -> [f64; 2] {
        let pi = self.stationary();
        [0, 1].map(|s| u[s] + mixed * ((u[0] + u[1]) * pi[s] - u[s]))
    }

    /// Shows `visit` the bridge of each branch, from the root down. `prior` weighs the root's states.
    /// Returns the probability that the gene was present at the root.
    pub fn bridges(
        self,
        tree: &Traversal,
        profile: &Profile,
        prior: [f64; 2],
        mut visit: impl FnMut(&Branch, Bridge),
    ) -> f64 {
        let observed = |slot| [0, 1].map(|s| f64::from(u8::from(profile.allows(slot, s))));
        let mut insides: Vec<[f64; 2]> = Vec::with_capacity(tree.forks.len());
        let mut passages = Vec::with_capacity(tree.forks.len());
        for fork in &tree.forks {
            let passage = fork.map(|branch| {
                let inside = match branch.below {
                    Below::Tip(slot) => observed(slot),
                    Below::Fork(f) => insides[f],
                };
                let mixed = self.mixed(branch.length);
                (inside, mixed, self.up(mixed, inside))
            });
            let both = times(passage[0].2, passage[1].2);
            let scale = 1.0 / (both[0] + both[1]);
            insides.push(both.map(|x| x * scale));
            passages.push(passage);
        }
        let prior = times(prior, observed(tree.root_slot()));
        let at_root = times(prior, insides[insides.len() - 1]);
        let mut pending = vec![prior];
        for (fork, passage) in std::iter::zip(&tree.forks, passages).rev() {
            let above = pending.pop().expect("a fork's parent comes before it");
            let scale = 1.0 / dot(above, times(passage[0].2, passage[1].2));
            for (side, branch) in fork.iter().enumerate() {
                let (inside, mixed, _) = passage[side];
                let outside = times(above, passage[1 - side].2).map(|x| x * scale);
                if let Below::Fork(_) = branch.below {
                    pending.push(self.down(mixed, outside));
                }
                let bridge = Bridge {
                    chain: self,
                    length: branch.length,
                    mixed,
                    outside,
                    inside,
                };
                visit(branch, bridge);
            }
        }
        at_root[1] / (at_root[0] + at_root[1])
    }
}

impl Bridge {
    /// The probability that the gene is present at the upper end.
    pub fn present_above(&self) -> f64 {
        self.outside[1] * self.chain.up(self.mixed, self.inside)[1]
    }

    /// The same at the lower end.
    pub fn present_below(&self) -> f64 {
        self.chain.down(self.mixed, self.outside)[1] * self.inside[1]
    }

    /// ∫ (the outside likelihood of state `from`) (the inside likelihood of state `to`) along the branch.
    fn overlap(&self, from: usize, to: usize) -> f64 {
        let pi = self.chain.stationary();
        let (outside, inside) = (self.outside[from], self.inside[to]);
        let mixed_outside = (self.outside[0] + self.outside[1]) * pi[from];
        let mixed_inside = dot(pi, self.inside);
        // The time at which neither side, one given side, and both sides have mixed.
        let neither = self.length * (1.0 - self.mixed);
        let one = (self.mixed / (self.chain.gain + self.chain.loss) - neither).max(0.0);
        let both = (self.length - neither - 2.0 * one).max(0.0);
        neither * outside * inside
            + one * (outside * mixed_inside + mixed_outside * inside)
            + both * mixed_outside * mixed_inside
    }

    /// The expected numbers of gains and of losses.
    pub fn flips(&self) -> [f64; 2] {
        [
            self.chain.gain * self.overlap(0, 1),
            self.chain.loss * self.overlap(1, 0),
        ]
    }

    /// The numbers that the rates predict, given the time spent absent and present.
    pub fn predicted_flips(&self) -> [f64; 2] {
        [
            self.chain.gain * self.overlap(0, 0),
            self.chain.loss * self.overlap(1, 1),
        ]
    }
}
