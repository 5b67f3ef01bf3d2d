//! From the best scores of the decoy data sets to a p-value for the whole search.
//!
//! The best of many scores has Gumbel's distribution, P(S > s) = 1 - exp(-e^-x) with
//! x = (s - μ) / β. Its moments come from only n decoys. To allow for that, e^-x gives way to its
//! mean over a gamma-distributed 1 / β, which is (1 + x / ν)^-ν with ν = n / 2.

use std::f64::consts::PI;

use statrs::consts::EULER_MASCHERONI;

use super::observed::moments;

/// A score is the log of a ratio of chances, so its tail falls no faster than this.
const LEAST_SCALE: f64 = 1.0;

#[derive(Debug, Clone, Copy)]
pub struct Threshold {
    location: f64,
    scale: f64,
    degrees: f64,
}

impl Threshold {
    /// A data set without any candidate, whose score is -∞, counts as the worst of the others. If
    /// there are none, as one whose best just fails.
    pub fn fit(best_scores: &[f64]) -> Self {
        let finite = best_scores.iter().copied().filter(|x| x.is_finite());
        let worst = finite.reduce(f64::min).unwrap_or(0.0).min(0.0);
        let scores: Vec<f64> = best_scores.iter().map(|x| x.max(worst)).collect();
        let (n, (mean, sd)) = (scores.len() as f64, moments(&scores));
        let scale = (sd * (6.0 * n / (n - 1.0)).sqrt() / PI).max(LEAST_SCALE);
        Self {
            location: mean - EULER_MASCHERONI * scale,
            scale,
            degrees: n / 2.0,
        }
    }

    /// The chance that independent genes give any module with this score.
    pub fn p(&self, score: f64) -> f64 {
        let x = (score - self.location) / self.scale;
        let expected = (1.0 + x / self.degrees).max(0.0).powf(-self.degrees);
        -(-expected).exp_m1()
    }

    /// The score whose p-value is `p`.
    pub fn score(&self, p: f64) -> f64 {
        let expected = -(-p).ln_1p();
        self.location + self.scale * self.degrees * (expected.powf(-1.0 / self.degrees) - 1.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_distr::Gumbel;

    use super::*;
    use crate::rng::stream;

    #[test]
    fn a_data_set_without_candidates_is_no_better_than_the_others() {
        let p = |last| Threshold::fit(&[-12.0, -9.0, -15.0, last]).p(5.0);
        assert_eq!(p(f64::NEG_INFINITY), p(-15.0));
        let none = Threshold::fit(&[f64::NEG_INFINITY; 4]);
        assert!(none.p(0.0) > 0.3 && none.p(20.0) < 0.01);
    }

    #[test]
    fn p_values_keep_their_level_with_few_decoys() {
        let (rng, best) = (&mut stream(1, 0), Gumbel::new(20.0, 5.0).unwrap());
        for n in [8, 16] {
            let draw = |_| {
                let decoys: Vec<f64> = (0..n).map(|_| rng.sample(best)).collect();
                let threshold = Threshold::fit(&decoys);
                assert!((threshold.p(threshold.score(0.01)) - 0.01).abs() < 1e-9);
                threshold.p(rng.sample(best))
            };
            let p: Vec<f64> = (0..100_000).map(draw).collect();
            let level = |alpha: f64| p.iter().filter(|&&p| p <= alpha).count() as f64 / 1e5;
            assert!((0.03..0.06).contains(&level(0.05)), "{}", level(0.05));
            assert!(level(0.001) < 0.0012, "{}", level(0.001));
        }
    }
}
