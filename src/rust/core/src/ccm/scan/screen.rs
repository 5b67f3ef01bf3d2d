//! Chooses the pairs that are worth an exact fit, by matrix products.
//!
//! At β_ih = 0 the posterior factorises over genes, so the score for β_ih is
//! U = ∫ m_h dM_i + ∫ m_i dM_h over all branches, where m is a gene's posterior mean state and dM its
//! gains less losses, less what its rates predict. U is scaled by the root of its sum of squares over
//! branches. A pair is ranked by the better of that and the correlation of its two profiles.

use ndarray::{s, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::Scan;
use crate::ccm::study::{Gene, Study};
use crate::error::Result;
use crate::run::Run;

/// Gauss–Legendre points and weights on a branch.
const POINTS: [(f64, f64); 3] = [
    (0.112_701_665_379_258_3, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];
/// The pairs are taken in squares of this many genes a side.
const TILE: usize = 512;
/// Statistics are ranked on this many levels, spaced as floating-point numbers are.
const LEVELS: usize = 1 << 16;

/// A row for each gene, in the scan's order. Single precision is ample for a ranking.
struct Paths {
    /// m at each point of each branch, less its mean at the tips: the bias absorbs a constant.
    state: Array2<f32>,
    /// dM there, with its weight.
    excess: Array2<f32>,
}

impl Paths {
    fn new(study: &Study, genes: &[&Gene], run: &Run) -> Result<Self> {
        let shape = (genes.len(), POINTS.len() * study.setting.tree.n_edges);
        let (mut state, mut excess) = (Array2::zeros(shape), Array2::zeros(shape));
        let rows: Vec<_> = state
            .rows_mut()
            .into_iter()
            .zip(excess.rows_mut())
            .collect();
        rows.into_par_iter()
            .zip(genes)
            .try_for_each(|((mut state, mut excess), gene)| {
                study.bridges(&gene.profile, gene.alone, |edge, bridge| {
                    for (k, (fraction, weight)) in POINTS.into_iter().enumerate() {
                        let (mean, density) = bridge.at(fraction);
                        state[POINTS.len() * edge + k] = flushed(mean - gene.mean_state);
                        excess[POINTS.len() * edge + k] = flushed(density * weight);
                    }
                });
                run.check()
            })?;
        Ok(Self { state, excess })
    }

    fn tile(&self, first: usize) -> Tile<'_> {
        let rows = s![first..(first + TILE).min(self.state.nrows()), ..];
        let (state, excess) = (self.state.slice(rows), self.excess.slice(rows));
        let middle = state.slice(s![.., 1..;POINTS.len()]);
        let point = |k: usize| excess.slice(s![.., k..;POINTS.len()]);
        let total = &point(0) + &point(1) + point(2);
        Tile {
            state,
            excess,
            state_squared: &middle * &middle,
            mixed: &middle * &total,
            excess_squared: &total * &total,
        }
    }
}

/// Products of tiny numbers would be subnormal, which is slow on some processors.
fn flushed(x: f64) -> f32 {
    if x.abs() < 1e-8 {
        0.0
    } else {
        x as f32
    }
}

/// Some rows of [`Paths`], with each branch's terms of the sum of squares.
struct Tile<'a> {
    state: ArrayView2<'a, f32>,
    excess: ArrayView2<'a, f32>,
    state_squared: Array2<f32>,
    mixed: Array2<f32>,
    excess_squared: Array2<f32>,
}

impl Tile<'_> {
    /// The size of the scaled score of each gene here with each gene of `other`.
    fn against(&self, other: &Tile) -> Array2<f32> {
        let score = self.state.dot(&other.excess.t()) + self.excess.dot(&other.state.t());
        let squares = self.state_squared.dot(&other.excess_squared.t())
            + self.excess_squared.dot(&other.state_squared.t())
            + 2.0 * self.mixed.dot(&other.mixed.t());
        score.mapv(f32::abs) / squares.mapv(|x| x.max(1e-12).sqrt())
    }
}

fn level(statistic: f32) -> u16 {
    (statistic.abs().to_bits() >> 15) as u16
}

impl Scan {
    /// One bit for each pair: whether it is among the best `share` of the pairs of columns.
    pub fn screen(&self, share: f64, run: &Run) -> Result<Vec<u8>> {
        let levels = self.levels(run)?;
        let weighted = || {
            let genes = self.pairs.genes(0..self.pairs.count());
            levels
                .iter()
                .zip(genes.map(|genes| self.pairs.weight(genes)))
        };
        // For each statistic and level, how many pairs of columns reach it.
        let mut ranks = [vec![0; LEVELS], vec![0; LEVELS]];
        for (levels, weight) in weighted() {
            ranks[0][usize::from(levels[0])] += weight;
            ranks[1][usize::from(levels[1])] += weight;
        }
        for ranks in &mut ranks {
            (1..LEVELS)
                .rev()
                .for_each(|level| ranks[level - 1] += ranks[level]);
        }
        let all = ranks[0][0];
        let place = |levels: &[u16; 2]| {
            let rank = ranks[0][usize::from(levels[0])].min(ranks[1][usize::from(levels[1])]);
            (rank as f64 / all as f64 * (LEVELS - 1) as f64) as usize
        };
        let mut counts = vec![0; LEVELS];
        weighted().for_each(|(levels, weight)| counts[place(levels)] += weight);
        let mut taken = 0;
        let cut = counts.iter().position(|count| {
            // The best pairs are fitted even if, being tied, they are more than the share.
            let has_some = taken > 0;
            taken += count;
            has_some && taken as f64 > share * all as f64
        });
        let chosen = |levels: &[u16; 2]| u8::from(place(levels) < cut.unwrap_or(LEVELS));
        let byte =
            |eight: &'_ [[u16; 2]]| eight.iter().rev().fold(0, |bits, l| bits << 1 | chosen(l));
        Ok(levels.chunks(8).map(byte).collect())
    }

    /// Both statistics of every pair, by the pair's number.
    fn levels(&self, run: &Run) -> Result<Vec<[u16; 2]>> {
        let genes: Vec<&Gene> = self
            .pairs
            .order
            .iter()
            .map(|&g| &self.study.genes[g])
            .collect();
        let paths = Paths::new(&self.study, &genes, run)?;
        let mut levels = vec![[0; 2]; self.pairs.count() as usize];
        let mut rest = levels.as_mut_slice();
        let mut rows: Vec<&mut [[u16; 2]]> = Vec::new();
        for bounds in self.pairs.row_starts.windows(2) {
            let row;
            (row, rest) = rest.split_at_mut((bounds[1] - bounds[0]) as usize);
            rows.push(row);
        }
        run.expect(rows.iter().map(|row| row.len()).sum());
        for (top, rows) in (0..).step_by(TILE).zip(rows.chunks_mut(TILE)) {
            let upper = paths.tile(top);
            let lefts = (top..genes.len())
                .into_par_iter()
                .step_by(TILE)
                .with_max_len(1);
            let strip = lefts.map(|left| run.check().map(|()| upper.against(&paths.tile(left))));
            let strip = strip.collect::<Result<Vec<_>>>()?;
            rows.par_iter_mut().enumerate().for_each(|(i, row)| {
                let scores = strip
                    .iter()
                    .flat_map(|tile| tile.index_axis(Axis(0), i))
                    .skip(i);
                let (gene, partners) = (genes[top + i], &genes[top + i..]);
                for ((levels, &score), partner) in row.iter_mut().zip(scores).zip(partners) {
                    let correlation = gene.profile.correlation(&partner.profile);
                    *levels = [level(score), level(correlation as f32)];
                }
                run.advance(row.len());
            });
        }
        Ok(levels)
    }
}
