//! Chooses the pairs that are worth an exact fit, by matrix products.
//!
//! Without interactions the posterior factorises over genes, so a score test of every pair is a sum
//! over branches of products of two genes' own histories. With N a gene's expected gains on a branch, E
//! the gains that its rate predicts, and m a partner's mean state less its mean under E, the statistic
//! is (Σ m (N − E))² / Σ m² E. The same for losses is added, and the larger of the pair's two
//! directions is taken.
//!
//! Gains and losses are tested apart because the score of β_ih, their difference, misses a gene that
//! only changes where its partner is in one state. A pair is ranked by the better of this statistic
//! and the correlation of its two profiles.

use ndarray::{s, Array2, Array3, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use super::Scan;
use crate::ccm::study::{Gene, Study};
use crate::error::Result;
use crate::run::Run;

/// The pairs are taken in squares of this many genes a side.
const TILE: usize = 512;
/// Statistics are ranked on this many levels, spaced as floating-point numbers are.
const LEVELS: usize = 1 << 16;
/// Added to each variance, so that a fraction of one event cannot make a large statistic.
const VARIANCE_FLOOR: f32 = 0.2;
/// An outsize branch with this many changes says nothing of a partner, and would drown the rest.
const SATURATED: f64 = 20.0;

/// The layers of [`Histories`]: m, and then N − E and E, each for gains and for losses.
const STATE: usize = 0;
const EXCESS: usize = 1;
const PREDICTED: usize = 3;

/// By gene in the scan's order, layer and branch. Single precision is ample for a ranking.
struct Histories(Array3<f32>);

impl Histories {
    fn new(study: &Study, genes: &[&Gene], run: &Run) -> Result<Self> {
        let mut all = Array3::zeros((genes.len(), PREDICTED + 2, study.setting.tree.n_edges));
        let has_outsize = !study.setting.tree.gaps.is_empty();
        let rows: Vec<_> = all.outer_iter_mut().collect();
        rows.into_par_iter()
            .zip(genes)
            .try_for_each(|(mut layers, gene)| {
                study.bridges(&gene.profile, gene.alone, |edge, bridge| {
                    let (flips, predicted) = (bridge.flips(), bridge.predicted_flips());
                    if has_outsize && predicted[0] + predicted[1] > SATURATED {
                        return;
                    }
                    layers[[STATE, edge]] =
                        flushed(bridge.present_above() + bridge.present_below() - 1.0);
                    for kind in 0..2 {
                        layers[[EXCESS + kind, edge]] = flushed(flips[kind] - predicted[kind]);
                        layers[[PREDICTED + kind, edge]] = flushed(predicted[kind]);
                    }
                });
                run.check()
            })?;
        Ok(Self(all))
    }

    /// One layer of the tile of genes that begins at `first`.
    fn tile(&self, first: usize, layer: usize) -> ArrayView2<'_, f32> {
        self.0
            .slice(s![first..(first + TILE).min(self.0.dim().0), layer, ..])
    }

    /// How much the changes of each gene of one tile depend on each partner of another.
    fn dependence(&self, genes: usize, partners: usize) -> Array2<f32> {
        let state = self.tile(partners, STATE);
        let squared = &state * &state;
        let mut statistic = Array2::zeros((self.tile(genes, STATE).nrows(), state.nrows()));
        for kind in 0..2 {
            let (excess, predicted) = (
                self.tile(genes, EXCESS + kind),
                self.tile(genes, PREDICTED + kind),
            );
            Zip::from(&mut statistic)
                .and(&excess.dot(&state.t()))
                .and(&predicted.dot(&state.t()))
                .and(&predicted.dot(&squared.t()))
                .and_broadcast(&excess.sum_axis(Axis(1)).insert_axis(Axis(1)))
                .and_broadcast(&predicted.sum_axis(Axis(1)).insert_axis(Axis(1)))
                .for_each(
                    |statistic, score, first, second, all_excess, all_predicted| {
                        let mean = first / all_predicted.max(1e-12);
                        let variance = (second - mean * first).max(0.0) + VARIANCE_FLOOR;
                        *statistic += (score - mean * all_excess).powi(2) / variance;
                    },
                );
        }
        statistic
    }

    fn either_way(&self, top: usize, left: usize) -> Array2<f32> {
        let mut statistic = self.dependence(top, left);
        statistic.zip_mut_with(&self.dependence(left, top).t(), |one, &other| {
            *one = one.max(other)
        });
        statistic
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
        let histories = Histories::new(&self.study, &genes, run)?;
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
            let lefts = (top..genes.len())
                .into_par_iter()
                .step_by(TILE)
                .with_max_len(1);
            let strip = lefts.map(|left| run.check().map(|()| histories.either_way(top, left)));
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
