//! Pruning and clustering of networks.

use coevrs_core::ccm::graph::markov_clusters;
use coevrs_core::ccm::prune::prune;
use extendr_api::prelude::*;

use super::input::Input;
use crate::convert::{answer, from_indices};
use crate::host::watch;

/// `links` are pairs of columns, one after another. A link that stands has no columns and no p.
#[extendr]
fn rs_ccm_prune(data: List, links: &[i32], max_p: f64, max_size: usize, run: List) -> Robj {
    answer(|| {
        let input = Input::new(&data, &run)?;
        let links: Vec<[usize; 2]> = from_indices(links)
            .chunks(2)
            .map(|l| [l[0], l[1]])
            .collect();
        let pruned = watch(&run, |run| {
            prune(&input.study(run)?, &links, max_p, max_size, run)
        })?;
        let columns = pruned.removed.iter().map(|removed| {
            let columns = removed.iter().flat_map(|why| &why.columns);
            columns.map(|&column| column as i32 + 1).collect::<Vec<_>>()
        });
        let p = pruned
            .removed
            .iter()
            .map(|removed| removed.as_ref().map(|why| why.p));
        Ok(list!(
            columns = List::from_values(columns),
            p = p.collect::<Vec<_>>(),
            fitted = pruned.cliques_fitted as f64
        ))
    })
}

/// The cluster of each node.
#[extendr]
fn rs_markov_clusters(
    n_nodes: usize,
    links: &[i32],
    weights: &[f64],
    inflation: f64,
    run: List,
) -> Robj {
    answer(|| {
        let ends = from_indices(links);
        let links: Vec<_> = ends
            .chunks(2)
            .zip(weights)
            .map(|(l, &w)| (l[0], l[1], w))
            .collect();
        let clusters = watch(&run, |run| markov_clusters(n_nodes, &links, inflation, run))?;
        let mut membership = vec![0; n_nodes];
        for (cluster, nodes) in (1..).zip(clusters) {
            nodes
                .into_iter()
                .for_each(|node| membership[node] = cluster);
        }
        Ok(membership)
    })
}

extendr_module! {
    mod network;
    fn rs_ccm_prune;
    fn rs_markov_clusters;
}
