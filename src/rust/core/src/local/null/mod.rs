//! What labels would look like if genes evolved independently.
//!
//! Every null keeps each unit's distribution of labels. They differ in what else they keep,
//! and [`Null::choose`] is the one place that picks among them.

mod gradient;
mod latent;
mod links;
pub mod normal;
mod rates;
mod resampled;

use ndarray::{Array2, ArrayView2};
use rand::Rng;
use rand_distr::StandardNormal;

use super::layout::Layout;
use super::observed::ascending;
use super::residuals::Residuals;
use crate::error::Result;
use crate::rng::stream;
use crate::run::Run;
use links::Link;
pub use rates::{Cohort, Rates};

/// Labels are discrete if this share of them equal another gene's on their unit.
const DISCRETE_SHARE: f64 = 0.9;

/// Draws the copy of this number: one decoy for each real gene.
pub type Source<'a> = Box<dyn Fn(usize) -> Array2<f64> + Sync + 'a>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Null {
    /// All genes are alike.
    Shuffle,
    /// Each gene has its own level and spread.
    Rates,
    /// The same, and continuous labels depend on their neighbours'.
    Linked,
    /// Discrete labels depend on their neighbours'.
    Resampled,
    /// The labels bring genes that went through the same reconstruction.
    Simulated,
}

impl Null {
    pub fn choose(
        labels: &Array2<f64>,
        n_simulated: usize,
        layout: &Layout,
        own_rates: bool,
        run: &Run,
    ) -> Result<Self> {
        if !own_rates {
            return Ok(Self::Shuffle);
        }
        // One copy is searched against the others.
        if n_simulated >= 2 {
            return Ok(Self::Simulated);
        }
        let orders = ascending(labels.view());
        let (_, residuals) = Rates::fit(labels.view(), &orders, true, run)?;
        if !links::are_general(&residuals.means, layout) {
            return Ok(Self::Rates);
        }
        let mut tied = 0;
        for (row, order) in labels.outer_iter().zip(&orders) {
            let groups = order.chunk_by(|&a, &b| row[a as usize] == row[b as usize]);
            tied += groups.map(<[u32]>::len).filter(|&n| n > 1).sum::<usize>();
        }
        let observed: usize = orders.iter().map(Vec::len).sum();
        if tied as f64 >= DISCRETE_SHARE * observed as f64 {
            Ok(Self::Resampled)
        } else {
            Ok(Self::Linked)
        }
    }

    pub fn source<'a>(
        self,
        labels: &'a Array2<f64>,
        fit: &'a Fit,
        layout: &'a Layout,
    ) -> Source<'a> {
        if self == Self::Resampled {
            return Box::new(|copy| resampled::draw(labels.view(), layout, copy));
        }
        let orders = ascending(labels.view());
        Box::new(move |copy| dealt(labels, &orders, fit, copy))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Shuffle => "shuffle",
            Self::Rates => "rates",
            Self::Linked => "linked",
            Self::Resampled => "resampled",
            Self::Simulated => "simulated",
        }
    }

    /// Whether a gene's labels are independent, given its level and spread.
    pub fn is_independent(self) -> bool {
        matches!(self, Self::Shuffle | Self::Rates)
    }

    /// Whether a gene's residuals are independent.
    pub fn has_independent_residuals(self) -> bool {
        self.is_independent() || self == Self::Linked
    }
}

/// The genes' levels and spreads, and what they leave unexplained.
pub struct Fit {
    pub rates: Rates,
    links: Vec<Link>,
    pub residuals: Residuals,
}

impl Fit {
    /// `orders` lists each unit's observed genes by ascending label.
    pub fn new(
        labels: ArrayView2<f64>,
        orders: &[Vec<u32>],
        layout: &Layout,
        null: Null,
        run: &Run,
    ) -> Result<Self> {
        let (rates, mut residuals) = Rates::fit(labels, orders, null != Null::Shuffle, run)?;
        let mut links = Vec::new();
        if null == Null::Linked {
            let residuals = &mut residuals.means;
            links = links::fit(residuals, layout);
            if layout.is_of_nodes() {
                // A node inherits its parent's whole score. Without the level, it is no chain.
                for ((unit, gene), residual) in residuals.indexed_iter_mut() {
                    let (mean, sd) = rates.of_gene(unit, gene);
                    *residual = mean + sd * *residual;
                }
                links::whiten(&links::fit(residuals, layout), residuals);
            } else {
                links::whiten(&links, residuals);
            }
        }
        Ok(Self {
            rates,
            links,
            residuals,
        })
    }
}

/// Each unit's labels, dealt out again in the order of scores that are drawn from the fit.
fn dealt(labels: &Array2<f64>, orders: &[Vec<u32>], fit: &Fit, copy: usize) -> Array2<f64> {
    let rng = &mut stream(u64::MAX - 1, copy as u64);
    let mut errors = Array2::from_shape_simple_fn(labels.dim(), || rng.sample(StandardNormal));
    links::colour(&fit.links, &mut errors);
    let mut dealt = Array2::from_elem(labels.dim(), f64::NAN);
    for (unit, mut row) in dealt.outer_iter_mut().enumerate() {
        let score = |&gene: &u32| {
            let (mean, sd) = fit.rates.of_gene(unit, gene as usize);
            (mean + sd * errors[[unit, gene as usize]], gene)
        };
        let mut drawn: Vec<(f32, u32)> = orders[unit].iter().map(score).collect();
        drawn.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for ((_, to), &from) in drawn.into_iter().zip(&orders[unit]) {
            row[to as usize] = labels[[unit, from as usize]];
        }
    }
    dealt
}
