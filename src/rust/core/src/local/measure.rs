//! The paper's four measures, Dc1 to Dc4 (its section 2). Missing labels are left out, and a
//! distance over fewer units is scaled up to all of them.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::error::Result;
use crate::run::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The largest L1 distance between two genes.
    Distance,
    /// One less the smallest Spearman correlation between two genes.
    Correlation,
    /// The most labels of one gene that differ from the state.
    State,
    /// The most labels that one gene must change to be monotone.
    Trend,
}

impl Measure {
    /// Dc of the columns of `labels`, whose rows run from ancestor to descendant for a trend.
    /// `variant` is as in [`super::Module`]. NaN when it is undefined for every gene or pair.
    pub fn value(self, labels: ArrayView2<f64>, variant: f64, run: &Run) -> Result<f64> {
        let genes: Vec<Profile> = (labels.columns().into_iter())
            .map(|gene| self.profile(gene.to_vec()))
            .collect();
        let worst_with = |(i, gene): (usize, &Profile)| match self {
            Self::State | Self::Trend => self.changes(&gene.labels, variant),
            _ => {
                (genes[..i].iter().map(|other| self.between(gene, other))).fold(f64::NAN, f64::max)
            }
        };
        (genes.par_iter().enumerate())
            .map(|gene| run.check().map(|()| worst_with(gene)))
            .try_reduce(|| f64::NAN, |a, b| Ok(a.max(b)))
    }

    pub(super) fn profile(self, labels: Vec<f64>) -> Profile {
        let complete = self == Self::Correlation && !labels.iter().any(|x| x.is_nan());
        let ranks = complete.then(|| unit_ranks(&labels));
        Profile { labels, ranks }
    }

    /// The distance, or one less the correlation, of two genes.
    pub(super) fn between(self, a: &Profile, b: &Profile) -> f64 {
        let pairs = std::iter::zip(&a.labels, &b.labels).filter(|(x, y)| !(*x - *y).is_nan());
        if self == Self::Distance {
            let (sum, n) = pairs.fold((0.0, 0.0), |(sum, n), (x, y)| {
                (sum + (x - y).abs(), n + 1.0)
            });
            return sum * (a.labels.len() as f64 / n);
        }
        let dot = |x: &[f64], y: &[f64]| std::iter::zip(x, y).map(|(x, y)| x * y).sum::<f64>();
        let correlation = if let (Some(x), Some(y)) = (&a.ranks, &b.ranks) {
            dot(x, y)
        } else {
            let (x, y): (Vec<f64>, Vec<f64>) = pairs.unzip();
            if x.len() < 3 {
                return f64::NAN;
            }
            dot(&unit_ranks(&x), &unit_ranks(&y))
        };
        (1.0 - correlation).clamp(0.0, 2.0)
    }

    /// The labels that one gene must change to be in the state, or to follow the trend.
    pub(super) fn changes(self, labels: &[f64], variant: f64) -> f64 {
        let observed = labels.iter().filter(|x| !x.is_nan());
        if observed.clone().next().is_none() || (self == Self::Trend && is_constant(labels)) {
            return f64::NAN;
        }
        if self == Self::State {
            return observed.filter(|&&x| x != variant).count() as f64;
        }
        let mut run = LongestRun::default();
        observed.for_each(|x| run.push(x * variant));
        run.changes() as f64
    }
}

/// One gene's labels on the units of a module.
pub(crate) struct Profile {
    pub labels: Vec<f64>,
    ranks: Option<Vec<f64>>,
}

/// The longest non-decreasing subsequence of a growing sequence, by patience sorting.
#[derive(Debug, Default)]
pub(super) struct LongestRun {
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

pub(super) fn is_constant(labels: &[f64]) -> bool {
    let mut observed = labels.iter().filter(|x| !x.is_nan());
    let first = observed.next();
    observed.all(|x| Some(x) == first)
}

/// A member must be observed on most of a module's units.
pub(super) fn is_most(observed: usize, units: usize) -> bool {
    2 * observed > units
}

/// Mid-ranks, centred and of length 1. NaN for a constant.
fn unit_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let centred = (2 * before + tied.len()) as f64 - values.len() as f64;
        tied.iter().for_each(|&i| ranks[i] = centred);
        before += tied.len();
    }
    let length = ranks.iter().map(|r| r * r).sum::<f64>().sqrt();
    ranks.iter().map(|r| r / length).collect()
}

/// The upper median of the observed values.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|x| !x.is_nan()).collect();
    let middle = values.len() / 2;
    if values.is_empty() {
        return f64::NAN;
    }
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The mean and standard deviation of the observed values.
pub(super) fn moments(values: &[f64]) -> (f64, f64) {
    let observed = || values.iter().filter(|x| !x.is_nan());
    let n = observed().count() as f64;
    let mean = observed().sum::<f64>() / n;
    (
        mean,
        (observed().map(|x| (x - mean).powi(2)).sum::<f64>() / n).sqrt(),
    )
}
