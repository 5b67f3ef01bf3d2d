//! How nearly one gene's labels are monotone, and how surprising that is.
//!
//! Each of the C(k, j) subsets of j among k labels is in order with chance 1 / j!. So -log of
//! their ratio, the gene's surprise, bounds the share of orders that are as near monotone.

use statrs::function::factorial::ln_factorial;

use crate::local::observed::{is_constant, is_most};

/// The longest non-decreasing subsequence of a growing sequence, by patience sorting.
#[derive(Default)]
pub struct Walk {
    tails: Vec<f64>,
    seen: Vec<f64>,
    /// The log of the number of ways to break the ties, any of which might look monotone.
    ties: f64,
}

impl Walk {
    pub fn clear(&mut self) {
        self.tails.clear();
        self.seen.clear();
        self.ties = 0.0;
    }

    pub fn step(&mut self, x: f64) {
        if x.is_nan() {
            return;
        }
        let equal = self.seen.iter().filter(|&&other| other == x).count();
        if equal > 0 {
            self.ties += ((equal + 1) as f64).ln();
        }
        self.seen.push(x);
        let place = self.tails.iter().filter(|&&tail| tail <= x).count();
        match self.tails.get_mut(place) {
            Some(tail) => *tail = x,
            None => self.tails.push(x),
        }
    }

    pub fn changes(&self) -> usize {
        self.seen.len() - self.tails.len()
    }

    /// On a path of `length` units.
    pub fn surprise(&self, length: usize) -> f64 {
        let counts = [self.seen.len(), self.tails.len(), self.changes()];
        let [all, kept, changed] = counts.map(|n| ln_factorial(n as u64));
        let surprise = 2.0 * kept + changed - all - self.ties;
        surprise.max(0.0) * f64::from(is_most(counts[0], length))
    }
}

/// The labels that one gene must change to follow the trend. NaN for a constant.
pub fn changes(labels: &[f64], direction: f64) -> f64 {
    if is_constant(labels) {
        return f64::NAN;
    }
    let mut walk = Walk::default();
    labels.iter().for_each(|x| walk.step(x * direction));
    walk.changes() as f64
}
