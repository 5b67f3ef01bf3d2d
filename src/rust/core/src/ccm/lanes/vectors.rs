//! Arithmetic on a number for each state, in every lane.

use crate::simd::{Lanes, V};

/// `start` + Σ a_s b_s, over the states from `first` on.
#[inline(always)]
pub fn dot<S: Lanes, const K: usize>(
    a: &[V<S>; K],
    b: &[V<S>; K],
    first: usize,
    start: V<S>,
) -> V<S> {
    let mut total = start;
    for s in first..K {
        total = a[s].mul_add(b[s], total);
    }
    total
}

#[inline(always)]
pub fn sum<S: Lanes, const K: usize>(v: &[V<S>; K]) -> V<S> {
    let mut total = v[0];
    for &term in &v[1..] {
        total += term;
    }
    total
}

#[inline(always)]
pub fn product<S: Lanes, const K: usize>(a: &[V<S>; K], b: &[V<S>; K]) -> [V<S>; K] {
    let mut out = *a;
    for s in 0..K {
        out[s] *= b[s];
    }
    out
}
