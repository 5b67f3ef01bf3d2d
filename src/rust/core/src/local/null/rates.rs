//! The null model, which keeps each gene's own rate and each unit's own distribution.
//!
//! The normal score of gene g's rank on unit e is z = λ_e a_g + σ_e s_g ε, with ε standard normal
//! and independent. The level a_g makes a gene high or low everywhere, and the spread s_g makes it
//! steady or erratic. Stochastic EM fits it; tied labels are censored values of z, drawn anew in
//! each sweep. The last draw of (a, s) is kept, so that sums over genes integrate them out.
//!
//! A large module would pass for a rate if λ were free. A rate shows itself in one of two ways: it
//! acts on the whole tree, so that λ_e is like the other units'; or it makes a gradient through all
//! the genes, which [`super::gradient`] tests.
//!
//! Where a unit's labels are skewed, steady genes do not sit at its median. So the mean of z also
//! gets a line in the gene's steadiness, which is how far log s_g is below the usual. A module mostly
//! raises its genes' spread, and the line is fitted last, so it cannot feed back and swallow one.

use ndarray::{Array2, ArrayView2};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::gradient::shown_shares;
use super::latent::Latent;
use crate::error::Result;
use crate::local::residuals::Residuals;
use crate::rng::{stream, Stream};
use crate::run::Run;

const SWEEPS: u64 = 8;
const SWEEPS_WITH_TIES: u64 = 20;
/// λ_e is beyond doubt up to these multiples of these quantiles of λ.
const USUAL_LOADINGS: [(f32, f32); 2] = [(1.5, 0.5), (4.0, 0.15)];
/// A larger λ_e may be this many times the slope that every half of the genes shows: a rate shows
/// all of its slope there and a module none, so the line is drawn midway.
const GRADIENT_ALLOWANCE: f32 = 2.0;
/// The λ of a unit with fewer labels says nothing of what is usual, or of a gradient.
const FEWEST_LABELS: f32 = 30.0;
const LEAST_NOISE: f32 = 0.02;

#[derive(Debug, Clone)]
pub struct Rates {
    pub level: Vec<f32>,
    pub spread: Vec<f32>,
    loading: Vec<f32>,
    noise: Vec<f32>,
    tilt: Vec<f32>,
    shift: Vec<f32>,
    steadiness: Vec<f32>,
}

/// The moments of (a, s) in a set of genes.
#[derive(Debug, Clone, Copy)]
pub struct Cohort {
    level: f32,
    level_variance: f32,
    spread_squared: f32,
    steadiness: f32,
    steadiness_variance: f32,
    covariance: f32,
}

impl Rates {
    /// The model and each label's expected ε. `orders` lists each unit's observed genes by ascending label.
    /// Without `own_rates`, all genes are alike: the null of the paper's shuffle.
    pub fn fit(
        labels: ArrayView2<f64>,
        orders: &[Vec<u32>],
        own_rates: bool,
        run: &Run,
    ) -> Result<(Self, Residuals)> {
        let (n_units, n_genes) = labels.dim();
        let mut units: Vec<Latent> = (orders.par_iter().enumerate())
            .map(|(unit, order)| Latent::new(labels.row(unit), order))
            .collect();
        let mut rates = Self {
            level: vec![0.0; n_genes],
            spread: vec![1.0; n_genes],
            tilt: vec![0.0; n_units],
            shift: vec![0.0; n_units],
            steadiness: vec![0.0; n_genes],
            loading: vec![if own_rates { 0.7 } else { 0.0 }; n_units],
            noise: vec![if own_rates { 0.7 } else { 1.0 }; n_units],
        };
        let draw_ties = |units: &mut [Latent], rates: &Rates, sweep| {
            units.par_iter_mut().enumerate().for_each(|(unit, latent)| {
                latent.draw_ties(
                    |gene| rates.of_gene(unit, gene),
                    &mut stream(sweep, unit as u64),
                );
            });
        };
        if own_rates {
            let tied = units.iter().any(Latent::has_ties);
            let rng = &mut stream(0, u64::MAX);
            for sweep in 1..=if tied { SWEEPS_WITH_TIES } else { SWEEPS } {
                run.check()?;
                rates.draw_levels(&units, rng);
                rates.draw_spreads(&units, rng);
                draw_ties(&mut units, &rates, sweep);
                rates.fit_units(&units);
            }
            rates.fit_tilts(&units);
        }
        let [mut means, mut doubts] = [(); 2].map(|()| Array2::zeros((n_units, n_genes)));
        let [own_means, own_doubts] = [&mut means, &mut doubts].map(|cells| {
            cells
                .as_slice_mut()
                .expect("standard layout")
                .par_chunks_mut(n_genes)
        });
        (own_means.zip(own_doubts).zip(units).enumerate()).for_each(
            |(unit, ((means, doubts), latent))| {
                latent.residuals(|gene| rates.of_gene(unit, gene), means, doubts);
            },
        );
        Ok((rates, Residuals { means, doubts }))
    }

    fn draw_levels(&mut self, units: &[Latent], rng: &mut Stream) {
        let mut sums = vec![[0.0_f32; 2]; self.level.len()];
        for ((latent, loading), noise) in units.iter().zip(&self.loading).zip(&self.noise) {
            let weight = loading / (noise * noise);
            for (gene, z) in latent.observed() {
                sums[gene][0] += weight * z;
                sums[gene][1] += weight * loading;
            }
        }
        for ((level, spread), [pull, information]) in
            self.level.iter_mut().zip(&self.spread).zip(sums)
        {
            let precision = 1.0 + information / (spread * spread);
            let error: f32 = rng.sample(StandardNormal);
            *level = pull / (spread * spread) / precision + error / precision.sqrt();
        }
        let scale = mean(self.level.iter().map(|a| a * a)).sqrt();
        self.level.iter_mut().for_each(|a| *a /= scale);
    }

    /// log s² is normal among genes, and a gene's log mean square estimates it with variance 2/n.
    fn draw_spreads(&mut self, units: &[Latent], rng: &mut Stream) {
        let mut sums = vec![[0.0_f32; 2]; self.level.len()];
        for ((latent, loading), noise) in units.iter().zip(&self.loading).zip(&self.noise) {
            for (gene, z) in latent.observed() {
                sums[gene][0] += ((z - loading * self.level[gene]) / noise).powi(2);
                sums[gene][1] += 1.0;
            }
        }
        let estimate = |&[squares, n]: &[f32; 2]| {
            (n >= 2.0).then(|| ((squares / n).max(1e-3).ln() + 1.0 / n, 2.0 / (n - 1.0)))
        };
        let estimates = || sums.iter().filter_map(estimate);
        let centre = mean(estimates().map(|(y, _)| y));
        let among = mean(estimates().map(|(y, within)| (y - centre).powi(2) - within)).max(0.01);
        for (spread, sum) in self.spread.iter_mut().zip(&sums) {
            let (y, within) = estimate(sum).unwrap_or((centre, f32::INFINITY));
            let trust = among / (among + within);
            let error: f32 = rng.sample(StandardNormal);
            let ln_square = trust * (y - centre) + error * (among * (1.0 - trust)).sqrt();
            *spread = (ln_square / 2.0).exp();
        }
    }

    fn fit_units(&mut self, units: &[Latent]) {
        let moments: Vec<[f32; 4]> = (units.par_iter())
            .map(|latent| {
                // One imaginary gene keeps a unit without labels well defined.
                let mut sums = [1.0, 0.0, 1.0, 1.0];
                for (gene, z) in latent.observed() {
                    let (z, a) = (z / self.spread[gene], self.level[gene] / self.spread[gene]);
                    sums = [
                        sums[0] + z * z,
                        sums[1] + z * a,
                        sums[2] + a * a,
                        sums[3] + 1.0,
                    ];
                }
                sums
            })
            .collect();
        let loadings = self.loadings(units, &moments);
        for (unit, ([zz, za, aa, n], loading)) in moments.into_iter().zip(loadings).enumerate() {
            let variance = (zz - 2.0 * loading * za + loading * loading * aa) / n;
            self.loading[unit] = loading;
            self.noise[unit] = variance.max(LEAST_NOISE * LEAST_NOISE).sqrt();
        }
    }

    /// The slopes of z on the level, as far as they are those of a rate.
    fn loadings(&self, units: &[Latent], moments: &[[f32; 4]]) -> Vec<f32> {
        let slope = |unit: usize| (moments[unit][1] / moments[unit][2]).max(0.0);
        let informative = || (0..units.len()).filter(|&unit| moments[unit][3] > FEWEST_LABELS);
        let mut slopes: Vec<f32> = informative().map(slope).collect();
        slopes.sort_by(f32::total_cmp);
        let limit = |(multiple, share): (f32, f32)| {
            let slope = slopes.get((share * slopes.len() as f32) as usize);
            slope.map_or(1.0, |slope| multiple * slope)
        };
        let usual = limit(USUAL_LOADINGS[0]).min(limit(USUAL_LOADINGS[1]));
        let mut loadings: Vec<f32> = (0..units.len())
            .map(|unit| slope(unit).min(usual))
            .collect();
        // Within three standard errors, the slope is not worth the test.
        let doubtful: Vec<usize> = informative()
            .filter(|&unit| slope(unit) > usual + 3.0 * self.noise[unit] / moments[unit][2].sqrt())
            .collect();
        let weights: Vec<f32> = (0..units.len()).map(slope).collect();
        for (&unit, share) in doubtful
            .iter()
            .zip(shown_shares(units, &weights, &doubtful))
        {
            loadings[unit] = usual.max(slope(unit) * (GRADIENT_ALLOWANCE * share).min(1.0));
        }
        loadings
    }

    /// By least squares, with each gene weighted by its precision.
    fn fit_tilts(&mut self, units: &[Latent]) {
        let centre = mean(self.spread.iter().map(|s| s.ln()));
        let ln_ratios = || self.spread.iter().map(|s| s.ln() - centre);
        let weights: Vec<f32> = ln_ratios().map(|x| (-2.0 * x).exp()).collect();
        self.steadiness = ln_ratios().map(|x| (-x).max(0.0)).collect();
        let line = |(unit, latent): (usize, &Latent)| {
            let [mut n, mut sx, mut sy, mut xx, mut xy] = [1.0, 0.0, 0.0, 1.0, 0.0];
            for (gene, z) in latent.observed() {
                let (w, x, y) = (
                    weights[gene],
                    self.steadiness[gene],
                    z - self.of_gene(unit, gene).0,
                );
                [n, sx, sy, xx, xy] = [
                    n + w,
                    sx + w * x,
                    sy + w * y,
                    xx + w * x * x,
                    xy + w * x * y,
                ];
            }
            let tilt = (xy - sx * sy / n) / (xx - sx * sx / n);
            (tilt, (sy - tilt * sx) / n)
        };
        (self.tilt, self.shift) = units.par_iter().enumerate().map(line).unzip();
    }

    /// The mean and standard deviation of z.
    pub fn of_gene(&self, unit: usize, gene: usize) -> (f32, f32) {
        (
            self.loading[unit] * self.level[gene]
                + self.tilt[unit] * self.steadiness[gene]
                + self.shift[unit],
            self.noise[unit] * self.spread[gene],
        )
    }

    pub fn cohort(&self, genes: &[usize]) -> Cohort {
        let mean_of = |value: &dyn Fn(usize) -> f32| mean(genes.iter().map(|&gene| value(gene)));
        let (level, steadiness) = (
            mean_of(&|g| self.level[g]),
            mean_of(&|g| self.steadiness[g]),
        );
        Cohort {
            level,
            level_variance: mean_of(&|g| (self.level[g] - level).powi(2)),
            spread_squared: mean_of(&|g| self.spread[g].powi(2)),
            steadiness,
            steadiness_variance: mean_of(&|g| (self.steadiness[g] - steadiness).powi(2)),
            covariance: mean_of(&|g| (self.level[g] - level) * (self.steadiness[g] - steadiness)),
        }
    }

    /// The mean and standard deviation of z in a cohort.
    pub fn of_cohort(&self, unit: usize, cohort: Cohort) -> (f32, f32) {
        let (loading, tilt, noise) = (self.loading[unit], self.tilt[unit], self.noise[unit]);
        let variance = loading * loading * cohort.level_variance
            + 2.0 * loading * tilt * cohort.covariance
            + tilt * tilt * cohort.steadiness_variance
            + noise * noise * cohort.spread_squared;
        (
            loading * cohort.level + tilt * cohort.steadiness + self.shift[unit],
            variance.sqrt(),
        )
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, n), x| (sum + f64::from(x), n + 1.0));
    (sum / f64::max(count, 1.0)) as f32
}
