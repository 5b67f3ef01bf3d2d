//! Markov clustering (van Dongen 2000) on sparse columns.
//!
//! Squaring the matrix of a random walk spreads its flow, and raising each entry to a power
//! concentrates it. In the limit the flow stays within clusters.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::components::components;
use crate::error::Result;
use crate::run::Run;

/// As in the `mcl` program, a column drops flows under `NEGLIGIBLE` and keeps at most `MAX_ENTRIES`.
const NEGLIGIBLE: f64 = 1e-4;
const MAX_ENTRIES: usize = 1100;
/// The flow has settled when each column is this close to being uniform on its entries.
const SETTLED: f64 = 1e-6;
const MAX_ROUNDS: usize = 1000;

/// What a link takes before the flow spreads: in its list, and in two columns that have room to grow.
const LINK_BYTES: usize = 128;

type Column = Vec<(usize, f64)>;

/// The clusters of a graph whose links have positive weights. Each node also links to itself, as
/// strongly as to its closest neighbour.
pub fn markov_clusters(
    n_nodes: usize,
    links: &[(usize, usize, f64)],
    inflation: f64,
    run: &Run,
) -> Result<Vec<Vec<usize>>> {
    run.fits(LINK_BYTES * links.len())?;
    let mut flow: Vec<Column> = vec![Vec::new(); n_nodes];
    for &(a, b, weight) in links.iter().filter(|(a, b, _)| a != b) {
        flow[a].push((b, weight));
        flow[b].push((a, weight));
    }
    for (node, column) in flow.iter_mut().enumerate() {
        column.push((node, largest(column).unwrap_or(1.0)));
        column.sort_by_key(|entry| entry.0);
        normalise(column);
    }
    for _ in 0..MAX_ROUNDS {
        let held = flow.iter().map(bytes).sum::<usize>() + size_of_val(links);
        let held = AtomicUsize::new(held);
        let step = |sums: &mut Vec<f64>, column: &Column| {
            run.check()?;
            run.fits(held.load(Relaxed))?;
            let next = inflate(expand(&flow, column, sums), inflation);
            held.fetch_add(bytes(&next), Relaxed);
            Ok(next)
        };
        flow = flow
            .par_iter()
            .map_init(|| vec![0.0; n_nodes], step)
            .collect::<Result<_>>()?;
        if flow.iter().all(|column| unevenness(column) < SETTLED) {
            break;
        }
    }
    // A node between two clusters keeps flowing to both, and must not join them.
    let main_flow = |(node, column): (usize, &Column)| {
        let most = largest(column).unwrap_or(0.0) * (1.0 - 1e-6);
        (
            node,
            column
                .iter()
                .find(|entry| entry.1 >= most)
                .map_or(node, |entry| entry.0),
        )
    };
    Ok(components(n_nodes, flow.iter().enumerate().map(main_flow)))
}

fn bytes(column: &Column) -> usize {
    column.capacity() * size_of::<(usize, f64)>()
}

fn largest(column: &Column) -> Option<f64> {
    column.iter().map(|entry| entry.1).reduce(f64::max)
}

fn normalise(column: &mut Column) {
    let total: f64 = column.iter().map(|entry| entry.1).sum();
    column.iter_mut().for_each(|entry| entry.1 /= total);
}

fn unevenness(column: &Column) -> f64 {
    let squares: f64 = column.iter().map(|entry| entry.1 * entry.1).sum();
    (largest(column).unwrap_or(0.0) - squares) * column.len() as f64
}

/// One more step of the walk from `column`. `sums` is all zeros, and is left so.
fn expand(flow: &[Column], column: &Column, sums: &mut [f64]) -> Column {
    let mut reached = Vec::new();
    for &(via, first) in column {
        for &(node, second) in &flow[via] {
            if sums[node] == 0.0 {
                reached.push(node);
            }
            sums[node] += first * second;
        }
    }
    let take = |node: usize| (node, std::mem::take(&mut sums[node]));
    let mut next: Column = reached.into_iter().map(take).collect();
    let floor = NEGLIGIBLE.min(largest(&next).unwrap_or(0.0) / 2.0);
    next.retain(|entry| entry.1 >= floor);
    if next.len() > MAX_ENTRIES {
        next.select_nth_unstable_by(MAX_ENTRIES, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        next.truncate(MAX_ENTRIES);
    }
    next.sort_unstable_by_key(|entry| entry.0);
    // A copy, because `next` still has room for every node that was reached.
    next.as_slice().to_vec()
}

fn inflate(mut column: Column, inflation: f64) -> Column {
    let most = largest(&column).unwrap_or(1.0);
    column
        .iter_mut()
        .for_each(|entry| entry.1 = (entry.1 / most).powf(inflation));
    normalise(&mut column);
    column
}
