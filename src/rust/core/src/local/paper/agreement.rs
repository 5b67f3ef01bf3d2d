//! When a unit belongs to a module.

/// A unit belongs to a module when this share of the members agree on it.
pub const AGREEMENT: f64 = 0.8;

/// The share of the observed members that agree.
pub fn agreement(discords: &[f64]) -> f64 {
    let observed = discords.iter().filter(|x| !x.is_nan()).count();
    discords.iter().filter(|&&x| x <= 1.0).count() as f64 / observed.max(1) as f64
}
