//! The null model, which keeps each gene's own rate and each unit's own distribution.
//!
//! The normal score of gene g's rank on unit e is z = λ_e a_g + σ_e s_g ε, with ε standard normal
//! and independent. The level a_g makes a gene high or low everywhere, and the spread s_g makes it
//! steady or erratic. Stochastic EM fits it; tied labels are censored values of z, drawn anew in
//! each sweep. The last draw of (a, s) is kept, so that sums over genes integrate them out.
//!
//! A large module would pass for a rate if λ were free. A rate shows itself in one of two ways: it
//! acts on the whole tree, so that λ_e is like the other units'; or it is graded among all genes,
//! which [`super::graded`] tests.
//!
//! Where a unit's labels are skewed, steady genes do not sit at its median. So the mean of z also
//! gets a term τ_e log s_g, fitted last, so that it cannot feed back and swallow a module.

use ndarray::{Array1, Array2, ArrayView2};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::graded::graded_shares;
use super::latent::Latent;
use crate::error::Result;
use crate::rng::{stream, Stream};
use crate::run::Run;

const SWEEPS: u64 = 8;
const SWEEPS_WITH_TIES: u64 = 20;
/// λ_e is beyond doubt up to these multiples of these quantiles of λ.
const USUAL_LOADINGS: [(f32, f32); 2] = [(1.5, 0.5), (4.0, 0.15)];
/// A larger λ_e may be this many times the slope that every half of the genes shows: a rate shows
/// all of its slope there and a module none, so the line is drawn midway.
const GRADED_ALLOWANCE: f32 = 2.0;
/// The λ of a unit with fewer labels says nothing of what is usual, or graded.
const FEWEST_LABELS: f32 = 30.0;
const STRONG_LOADING: f32 = 0.6;
/// What the model misses of a standard deviation of log s this large adds up on so many units.
const STRONG_SPREAD: f32 = 0.2;
const MANY_UNITS: usize = 64;
const LEAST_NOISE: f32 = 0.02;

#[derive(Debug, Clone)]
pub struct Rates {
    pub level: Vec<f32>,
    pub spread: Vec<f32>,
    loading: Vec<f32>,
    noise: Vec<f32>,
    tilt: Vec<f32>,
    ln_spread: Vec<f32>,
}

/// The moments of (a, s) in a set of genes.
#[derive(Debug, Clone, Copy)]
pub struct Cohort {
    level: f32,
    level_variance: f32,
    spread_squared: f32,
    ln_spread: f32,
    ln_spread_variance: f32,
    covariance: f32,
}

pub struct Residuals {
    /// Each label's ε.
    pub drawn: Array2<f32>,
    /// On the units with ties, the mid-rank scores less their expectations. The draws would dilute
    /// a dependence that these show.
    pub undrawn: Vec<Option<Array1<f32>>>,
}

impl Rates {
    /// The model and each label's ε. `orders` lists each unit's observed genes by ascending label.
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
            ln_spread: vec![0.0; n_genes],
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
        } else {
            draw_ties(&mut units, &rates, 0);
        }
        let residuals = Array2::from_shape_fn((n_units, n_genes), |(unit, gene)| {
            let (mean, sd) = rates.of_gene(unit, gene);
            (units[unit].z[gene] - mean) / sd
        });
        let undrawn = |(unit, latent): (usize, &Latent)| {
            let residual = |(gene, score): (usize, f32)| {
                let (mean, sd) = rates.of_gene(unit, gene);
                score - latent.expected_mid_score(mean, sd)
            };
            let scores = || latent.mid_scores().into_iter().enumerate();
            latent.has_ties().then(|| scores().map(residual).collect())
        };
        let residuals = Residuals {
            drawn: residuals,
            undrawn: units.par_iter().enumerate().map(undrawn).collect(),
        };
        Ok((rates, residuals))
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
            .zip(graded_shares(units, &weights, &doubtful))
        {
            loadings[unit] = usual.max(slope(unit) * (GRADED_ALLOWANCE * share).min(1.0));
        }
        loadings
    }

    fn fit_tilts(&mut self, units: &[Latent]) {
        let centre = mean(self.spread.iter().map(|s| s.ln()));
        self.ln_spread = self.spread.iter().map(|s| s.ln() - centre).collect();
        let tilt = |(unit, latent): (usize, &Latent)| {
            let (mut product, mut square) = (0.0, 1.0);
            for (gene, z) in latent.observed() {
                product += (z - self.of_gene(unit, gene).0) * self.ln_spread[gene];
                square += self.ln_spread[gene].powi(2);
            }
            product / square
        };
        self.tilt = units.par_iter().enumerate().map(tilt).collect();
    }

    /// The mean and standard deviation of z.
    pub fn of_gene(&self, unit: usize, gene: usize) -> (f32, f32) {
        (
            self.loading[unit] * self.level[gene] + self.tilt[unit] * self.ln_spread[gene],
            self.noise[unit] * self.spread[gene],
        )
    }

    /// The genes of highest and of lowest level, and spread, in groups that double in size
    /// towards the middle. None by a trait that does not matter.
    pub fn extremes(&self) -> Vec<Vec<usize>> {
        let (n_units, n_genes) = (self.loading.len(), self.level.len());
        let mut groups = Vec::new();
        let mut add = |values: &[f32], most: usize| {
            let mut genes: Vec<usize> = (0..n_genes).collect();
            genes.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            let (mut start, mut size) = (0, 6);
            while start + size <= most {
                groups.push(genes[start..][..size].to_vec());
                groups.push(genes[n_genes - start - size..][..size].to_vec());
                (start, size) = (start + size, 2 * size);
            }
        };
        let strong = self.loading.iter().filter(|&&x| x > STRONG_LOADING);
        if 4 * strong.count() >= n_units {
            add(&self.level, n_genes / 8);
        }
        let ln_spread_variance = mean(self.ln_spread.iter().map(|x| x * x));
        if n_units >= MANY_UNITS && ln_spread_variance > STRONG_SPREAD.powi(2) {
            add(&self.spread, n_genes / 4);
        }
        groups
    }

    pub fn cohort(&self, genes: &[usize]) -> Cohort {
        let mean_of = |value: &dyn Fn(usize) -> f32| mean(genes.iter().map(|&gene| value(gene)));
        let (level, ln_spread) = (mean_of(&|g| self.level[g]), mean_of(&|g| self.ln_spread[g]));
        Cohort {
            level,
            level_variance: mean_of(&|g| (self.level[g] - level).powi(2)),
            spread_squared: mean_of(&|g| self.spread[g].powi(2)),
            ln_spread,
            ln_spread_variance: mean_of(&|g| (self.ln_spread[g] - ln_spread).powi(2)),
            covariance: mean_of(&|g| (self.level[g] - level) * (self.ln_spread[g] - ln_spread)),
        }
    }

    /// The mean and standard deviation of z in a cohort.
    pub fn of_cohort(&self, unit: usize, cohort: Cohort) -> (f32, f32) {
        let (loading, tilt, noise) = (self.loading[unit], self.tilt[unit], self.noise[unit]);
        let variance = loading * loading * cohort.level_variance
            + 2.0 * loading * tilt * cohort.covariance
            + tilt * tilt * cohort.ln_spread_variance
            + noise * noise * cohort.spread_squared;
        (
            loading * cohort.level + tilt * cohort.ln_spread,
            variance.sqrt(),
        )
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, n), x| (sum + f64::from(x), n + 1.0));
    (sum / f64::max(count, 1.0)) as f32
}
