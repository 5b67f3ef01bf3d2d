//! Evidence against the null, in nats.

use statrs::function::factorial::ln_binomial;

use super::observed::median;

/// A mean over the decoys is trusted if it rests on as many as this.
pub const FEWEST_DECOYS: f64 = 4.0;

pub fn ln_choose(total: usize, chosen: usize) -> f64 {
    ln_binomial(total as u64, chosen as u64)
}

/// The nats that it takes to name `count` of `total` genes: their number, and then which.
pub fn genes_cost(total: usize, count: usize) -> f64 {
    2.0 * (count as f64).ln_1p() + ln_choose(total, count)
}

/// Chernoff's bound, m KL(n/m ‖ E/m), for `observed` successes or more in `total` independent trials.
pub fn excess(observed: f64, expected: f64, total: f64) -> f64 {
    if observed <= expected {
        return 0.0;
    }
    let term = |n: f64, e: f64| {
        if n > 0.0 {
            n * (n / e.max(1e-300)).ln()
        } else {
            0.0
        }
    };
    term(observed, expected) + term(total - observed, total - expected)
}

/// The log likelihood ratio of `members`, if they were decoys drawn in proportion to exp(θ fit)
/// and not at random: Σ θ fit - n log mean exp(θ fit of a decoy), at the best θ.
///
/// Where decoys show the pattern, each member gives -log of the share that do. Where none comes
/// near, the few best would decide the mean, so θ is lowered until more of them count. That reaches
/// beyond the decoys, which takes `independent` labels. Otherwise the few that the next draws might
/// have brought are counted in, as fitting like the usual member.
pub fn beyond_decoys(members: &[f32], mut decoys: Vec<f32>, independent: bool) -> f64 {
    if !independent {
        let usual = median(members.iter().map(|&fit| fit.into()));
        decoys.extend([usual as f32; FEWEST_DECOYS as usize]);
    }
    let (n, top) = (
        members.len() as f64,
        decoys.iter().fold(f32::MIN, |a, &b| a.max(b)),
    );
    let most = if independent { f32::INFINITY } else { 0.0 };
    let lead: f64 = members
        .iter()
        .map(|fit| f64::from((fit - top).min(most)))
        .sum();
    let mut best = 0.0;
    for tilt in (0..24).map(|step| 2.0 * 0.75_f32.powi(step)) {
        let logs = decoys.iter().map(|fit| tilt * (fit - top));
        let weights = logs.filter(|&x| x > -15.0).map(|x| f64::from(x.exp()));
        let (sum, squares) = weights.fold((0.0, 0.0), |(a, b), w| (a + w, b + w * w));
        let evidence = f64::from(tilt) * lead - n * (sum / decoys.len() as f64).ln();
        if sum * sum >= FEWEST_DECOYS * squares {
            if evidence < best && best > 0.0 {
                break;
            }
            best = evidence.max(best);
        }
    }
    best
}

/// The genes that are likelier members than not, from each one's -log p: the cut that maximises
/// the true members above it less the false ones.
pub fn likely_members(mut surprises: Vec<(usize, f64)>, eligible: usize) -> Vec<usize> {
    surprises.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (mut best, mut count) = (0.0, 0);
    for (i, (_, surprise)) in surprises.iter().enumerate() {
        let by_chance = eligible as f64 * (-surprise).exp();
        let merit = ((i + 1) as f64 - by_chance) - by_chance;
        if merit > best {
            (best, count) = (merit, i + 1);
        }
    }
    let mut genes: Vec<usize> = surprises[..count].iter().map(|&(gene, _)| gene).collect();
    genes.sort_unstable();
    genes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_gives_the_log_of_the_share_of_decoys_that_match() {
        let decoys = |matching| {
            (0..1000)
                .map(|i| if i < matching { 9.0 } else { 0.0 })
                .collect()
        };
        let each =
            |matching, independent| beyond_decoys(&[9.0; 5], decoys(matching), independent) / 5.0;
        assert!((each(50, true) - 20_f64.ln()).abs() < 1e-3);
        assert!((each(0, false) - 251_f64.ln()).abs() < 1e-3);
        assert!(each(0, true) > 9.0 && each(1000, true) == 0.0);
    }
}
