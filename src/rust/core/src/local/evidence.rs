//! Chernoff bounds, each as -log of a bound on a probability under the null.
//!
//! A module's score is such a bound less the log of the number of patterns that the search could
//! have chosen. By the union bound, exp(-score) bounds the chance of any module as good.

use statrs::function::factorial::ln_binomial;

/// A pattern must be this many times commoner in real genes than in simulated ones, because the
/// model behind the simulation is never exact.
const SIMULATION_MARGIN: f64 = 1.5;

pub fn ln_add(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low < high - 40.0 || high == f64::NEG_INFINITY {
        high
    } else {
        high + (low - high).exp().ln_1p()
    }
}

pub fn ln_choose(total: usize, chosen: usize) -> f64 {
    ln_binomial(total as u64, chosen as u64)
}

/// m KL(n/m ‖ E/m), for `observed` successes or more in `total` independent trials.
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

/// For `real` matches among the genes against `simulated` among `copies` of each gene.
pub fn excess_over_simulated(real: usize, simulated: usize, copies: usize) -> f64 {
    let total = (real + simulated) as f64;
    let share = SIMULATION_MARGIN / (SIMULATION_MARGIN + copies as f64);
    excess(real as f64, total * share, total)
}

/// For `count` independent p-values whose -logs add up to `sum` (Fisher's method).
pub fn combined(sum: f64, count: usize) -> f64 {
    let count = count as f64;
    if sum <= count {
        return 0.0;
    }
    sum - count - count * (sum / count).ln()
}

/// The genes that are likelier members than not, from each one's -log p: the cut that maximises
/// (genes above it) - 2 (genes expected above it).
pub fn likely_members(mut surprises: Vec<(usize, f64)>, eligible: usize) -> Vec<usize> {
    surprises.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (mut best, mut count) = (0.0, 0);
    for (i, (_, surprise)) in surprises.iter().enumerate() {
        let merit = (i + 1) as f64 - 2.0 * eligible as f64 * (-surprise).exp();
        if merit > best {
            (best, count) = (merit, i + 1);
        }
    }
    let mut genes: Vec<usize> = surprises[..count].iter().map(|&(gene, _)| gene).collect();
    genes.sort_unstable();
    genes
}
