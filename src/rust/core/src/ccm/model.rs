//! How states and parameters are numbered.
//!
//! Bit i of a state says that gene i is present. The parameters of n genes are their n rates α_i,
//! their n biases β_ii, and the interactions β_01, β_02, β_12, β_03, ...

/// The distribution of the state at the root.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Root {
    /// Uniform over the states that the profiles allow at the root.
    Flat,
    Stationary,
}

pub const fn n_parameters(n_genes: usize) -> usize {
    n_genes * (n_genes + 3) / 2
}

/// The place of β_ih: the bias of gene `i` when `h` is `i`, and otherwise an interaction.
#[inline(always)]
pub const fn beta(n_genes: usize, i: usize, h: usize) -> usize {
    let (low, high) = if i < h { (i, h) } else { (h, i) };
    if low == high {
        n_genes + i
    } else {
        2 * n_genes + high * (high - 1) / 2 + low
    }
}

/// What multiplies β_ih in log π(`state`): s_i for a bias, and s_i s_h for an interaction.
#[inline(always)]
pub fn feature(state: usize, i: usize, h: usize) -> f64 {
    let other = if i == h { 1 } else { state >> h };
    if ((state >> i) ^ other) & 1 == 0 {
        1.0
    } else {
        -1.0
    }
}

/// The pairs (i, h) with i < h, in the order of their interactions.
pub fn pairs(n_genes: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..n_genes).flat_map(|h| (0..h).map(move |i| (i, h)))
}

/// For each parameter, its place among the parameters of the same genes taken in `order`.
pub fn reordered(order: &[usize]) -> Vec<usize> {
    let n = order.len();
    let mut places = vec![0; n_parameters(n)];
    for (new, &old) in order.iter().enumerate() {
        places[old] = new;
        for (new_other, &old_other) in order.iter().enumerate() {
            places[beta(n, old, old_other)] = beta(n, new, new_other);
        }
    }
    places
}
