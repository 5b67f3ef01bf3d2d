//! The test and the ranking of pairs of genes, on each gene's own scale.

use ndarray::{Array2, Zip};

use super::{tune, Background, Residuals};
use crate::ccm::profile::Profile;
use crate::error::Result;
use crate::pairs::{add_products, spreads, Scored, Spread};
use crate::run::Run;

/// The most genes from whose scores a gene's scale is taken.
const REFERENCE: usize = 512;
/// The spread that is expected of the correlations of two profiles.
const CORRELATION_SPREAD: f32 = 0.2;

#[derive(Debug, Clone, Copy)]
struct Scales {
    bulk: Spread,
    statistic: Spread,
    correlation: Spread,
}

pub struct Scores<'a> {
    genes: &'a [&'a Profile],
    n_tips: usize,
    residuals: Residuals,
    scales: Vec<Scales>,
    pub likeness: f32,
}

impl<'a> Scores<'a> {
    pub fn new(background: &'a Background, run: &Run) -> Result<Self> {
        let all: Vec<usize> = (0..background.genes.len()).collect();
        let mut scores = Self {
            genes: &background.genes,
            n_tips: background.tree.n_tips,
            residuals: Residuals::new(background, &all, run)?,
            scales: Vec::new(),
            likeness: tune("LIKE", 0.3),
        };
        let floor = tune("SFLOOR", 0.0);
        let summary = |pairs: &[[f32; 2]]| {
            let [statistics, correlations] =
                [0, 1].map(|k| pairs.iter().map(|pair| pair[k]).collect::<Vec<f32>>());
            Scales {
                bulk: Spread::of_bulk(&statistics),
                statistic: {
                    let mut s = Spread::of(&statistics, 1.0);
                    s.scale = s.scale.max(floor);
                    s
                },
                correlation: Spread::of(&correlations, CORRELATION_SPREAD),
            }
        };
        let tile = |rows: &[usize], columns: &[usize]| scores.raw(rows, columns);
        scores.scales = spreads(&all, &scores.reference(), tile, summary, run)?;
        Ok(scores)
    }

    /// An even sample of the genes' changes, since slow genes agree with anything.
    fn reference(&self) -> Vec<usize> {
        let power = tune("POWER", 1.0);
        let activity = |gene| (self.residuals.activity(gene).powf(power), gene);
        let mut genes: Vec<(f32, usize)> = (0..self.genes.len()).map(activity).collect();
        genes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let all: f32 = genes.iter().map(|gene| gene.0).sum();
        let step = all / REFERENCE.min(genes.len()) as f32;
        let mut passed = step / 2.0;
        genes.retain(|&(activity, _)| {
            passed += activity;
            let is_taken = passed >= step;
            passed %= step;
            is_taken
        });
        genes.into_iter().map(|(_, gene)| gene).collect()
    }

    /// Each pair's statistic, and the correlation of its profiles.
    fn raw(&self, rows: &[usize], columns: &[usize]) -> Array2<[f32; 2]> {
        let mut correlations = Array2::zeros((rows.len(), columns.len()));
        let [a, b] = [rows, columns].map(|genes| self.standardised(genes));
        add_products(&mut correlations, a.view(), b.view());
        Zip::from(&self.residuals.statistics(rows, &self.residuals, columns))
            .and(&correlations)
            .map_collect(|&statistic, &correlation| [statistic, correlation])
    }

    /// Profiles with a mean of zero and a length of one. An unknown state is the mean.
    fn standardised(&self, genes: &[usize]) -> Array2<f32> {
        let mut rows = Array2::zeros((genes.len(), self.n_tips));
        for (mut row, &gene) in rows.rows_mut().into_iter().zip(genes) {
            let [absent, present] = self.genes[gene].counts().map(|n| n as f32);
            let scale = (absent * present * (absent + present)).sqrt().max(1.0);
            let values = [-present / scale, absent / scale];
            for (tip, value) in row.iter_mut().enumerate() {
                *value = self.genes[gene]
                    .state(tip)
                    .map_or(0.0, |state| values[usize::from(state)]);
            }
        }
        rows
    }

    pub fn tile(&self, rows: &[usize], columns: &[usize]) -> Array2<Scored> {
        let raw = self.raw(rows, columns);
        let mode = tune("MODE", 1.0);
        Array2::from_shape_fn(raw.dim(), |(i, j)| {
            let [statistic, correlation] = raw[[i, j]];
            let scales = [self.scales[rows[i]], self.scales[columns[j]]];
            Scored {
                z: {
                    let [a, b] = scales.map(|of| of.bulk);
                    (statistic - (a.centre + b.centre) / 2.0)
                        / if mode == 0.0 {
                            a.scale.max(b.scale)
                        } else if mode == 1.0 {
                            (a.scale * a.scale + b.scale * b.scale - 1.0).sqrt()
                        } else {
                            a.scale * b.scale
                        }
                },
                score: Spread::mean_of(scales.map(|of| of.statistic), statistic)
                    + self.likeness * Spread::mean_of(scales.map(|of| of.correlation), correlation),
            }
        })
    }
}
