//! How surprising it is that one gene's labels are nearly monotone.
//!
//! A gene's surprise is -log of the share of the orders of its labels that are as near monotone.
//! By the Robinson–Schensted correspondence, the orders of k distinct labels whose longest rising
//! subsequence has length j number Σ f(λ)², over the partitions λ of k with first part j, where
//! f(λ) is k! over the product of the hook lengths.

use std::sync::LazyLock;

use statrs::function::factorial::ln_factorial;

use crate::local::observed::{is_constant, is_most};

pub const LONGEST_PATH: usize = 48;
pub const MOST_CHANGES: usize = 12;

/// By the number of distinct labels, then by the number of changes.
static SURPRISE: LazyLock<Vec<[f64; MOST_CHANGES + 1]>> = LazyLock::new(|| {
    let by_changes = |length: usize| {
        let mut share = 0.0;
        std::array::from_fn(|changes| {
            if changes >= length {
                return 0.0;
            }
            share += plancherel(&mut vec![length - changes], changes);
            (-f64::ln(share)).max(0.0)
        })
    };
    (0..=LONGEST_PATH).map(by_changes).collect()
});

/// Σ f(λ)² / k! over the partitions that add `left` cells below the rows of `shape`.
fn plancherel(shape: &mut Vec<usize>, left: usize) -> f64 {
    if left == 0 {
        let hook = |i: usize, j: usize| {
            shape[i] - j + shape[i + 1..].iter().filter(|&&row| row > j).count()
        };
        let cells = (0..shape.len()).flat_map(|i| (0..shape[i]).map(move |j| (i, j)));
        let ln_hooks: f64 = cells.map(|(i, j)| (hook(i, j) as f64).ln()).sum();
        return (ln_factorial(shape.iter().sum::<usize>() as u64) - 2.0 * ln_hooks).exp();
    }
    let mut sum = 0.0;
    for row in 1..=left.min(shape[shape.len() - 1]) {
        shape.push(row);
        sum += plancherel(shape, left - row);
        shape.pop();
    }
    sum
}

/// The longest non-decreasing subsequence of a growing sequence, by patience sorting.
#[derive(Debug, Default)]
pub struct LongestRun {
    tails: Vec<f64>,
    pub pushed: usize,
}

impl LongestRun {
    pub fn clear(&mut self) {
        self.tails.clear();
        self.pushed = 0;
    }

    pub fn push(&mut self, x: f64) {
        let place = self.tails.iter().filter(|&&tail| tail <= x).count();
        match self.tails.get_mut(place) {
            Some(tail) => *tail = x,
            None => self.tails.push(x),
        }
        self.pushed += 1;
    }

    pub fn changes(&self) -> usize {
        self.pushed - self.tails.len()
    }
}

/// The labels that one gene must change to follow the trend. NaN for a constant.
pub fn changes(labels: &[f64], direction: f64) -> f64 {
    if is_constant(labels) {
        return f64::NAN;
    }
    let mut run = LongestRun::default();
    (labels.iter().filter(|x| !x.is_nan())).for_each(|x| run.push(x * direction));
    run.changes() as f64
}

/// One gene's labels, read from the bottom of a path upwards.
#[derive(Default)]
pub struct Walk {
    pub run: LongestRun,
    seen: Vec<f64>,
    /// The log of the number of ways to break the ties, any of which might look monotone.
    ties: f64,
}

impl Walk {
    pub fn clear(&mut self) {
        self.run.clear();
        self.seen.clear();
        self.ties = 0.0;
    }

    pub fn step(&mut self, label: f64, direction: f64) {
        if label.is_nan() {
            return;
        }
        let equal = self.seen.iter().filter(|&&x| x == label).count();
        if equal > 0 {
            self.ties += ((equal + 1) as f64).ln();
        }
        self.seen.push(label);
        self.run.push(-direction * label);
    }

    pub fn surprise(&self, length: usize) -> f64 {
        let (observed, changes) = (self.run.pushed, self.run.changes());
        if changes > MOST_CHANGES || !is_most(observed, length) {
            return 0.0;
        }
        (SURPRISE[observed][changes] - self.ties).max(0.0)
    }

    /// Of a path longer than the table, the lowest units count.
    pub fn surprise_of(&mut self, upwards: &[f64], direction: f64) -> f64 {
        self.clear();
        let upwards = &upwards[..upwards.len().min(LONGEST_PATH)];
        upwards
            .iter()
            .for_each(|&label| self.step(label, direction));
        self.surprise(upwards.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surprise_matches_a_count_of_all_orders() {
        let mut by_changes = [0.0; 7];
        for code in 0..7_usize.pow(7) {
            let order: Vec<usize> = (0..7).map(|i| code / 7_usize.pow(i) % 7).collect();
            if (0..7).all(|value| order.contains(&value)) {
                let rising = |mask: &u32| {
                    let kept = (0..7).filter(|i| mask >> i & 1 == 1).map(|i| order[i]);
                    kept.is_sorted()
                };
                let longest = (1..128).filter(rising).map(u32::count_ones).max().unwrap();
                by_changes[7 - longest as usize] += 1.0 / 5040.0;
            }
        }
        for changes in 0..7 {
            let share: f64 = by_changes[..=changes].iter().sum();
            assert!((SURPRISE[7][changes] + share.ln()).abs() < 1e-9);
        }
    }
}
