//! Evidence against the null, in nats: each is -log of Chernoff's bound on a probability.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::erfc;
use statrs::function::factorial::ln_binomial;

/// What makes a module: its genes are likelier members than not, so they are at least this many
/// times as many as chance would give.
const TIMES_CHANCE: f64 = 2.0;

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

/// For `real` of `total` genes that show a pattern, when the null expects `expected`.
pub fn beyond_chance(real: usize, expected: f64, total: usize) -> f64 {
    excess(real as f64, TIMES_CHANCE * expected, total as f64)
}

/// The same, when the pattern is seen in `decoys` among `copies` of each gene.
pub fn beyond_decoys(real: usize, decoys: usize, copies: usize) -> f64 {
    let total = (real + decoys) as f64;
    let share = TIMES_CHANCE / (TIMES_CHANCE + copies as f64);
    excess(real as f64, total * share, total)
}

/// -log of the chance that a standard normal score exceeds `z`.
pub fn surprise(z: f64) -> f64 {
    if z < 30.0 {
        -(erfc(z / SQRT_2) / 2.0).ln()
    } else {
        z * z / 2.0 + (z * TAU.sqrt()).ln()
    }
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
        let merit = (i + 1) as f64 - TIMES_CHANCE * eligible as f64 * (-surprise).exp();
        if merit > best {
            (best, count) = (merit, i + 1);
        }
    }
    let mut genes: Vec<usize> = surprises[..count].iter().map(|&(gene, _)| gene).collect();
    genes.sort_unstable();
    genes
}
