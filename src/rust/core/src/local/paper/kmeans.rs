//! Lloyd's k-means, from which both algorithms take their seeds.

use ndarray::{Array1, Array2, Axis};
use rand::seq::index::sample;

use crate::local::context::Context;
use crate::local::observed::moments;
use crate::rng::Stream;

const STEPS: usize = 5;

/// At most `count` clusters of the genes on `units`. Missing labels count as the unit's mean; if
/// `scaled`, genes are standardised first.
pub fn clusters(
    cx: Context,
    units: &[usize],
    scaled: bool,
    count: usize,
    rng: &mut Stream,
) -> Vec<Vec<usize>> {
    let n_genes = cx.table.n_genes();
    let mut points = Array2::<f32>::zeros((n_genes, units.len()));
    let means: Vec<f64> = units
        .iter()
        .map(|&unit| moments(&cx.table.labels.row(unit).to_vec()).0)
        .collect();
    for (gene, mut point) in points.outer_iter_mut().enumerate() {
        let labels = cx.labels_of(gene, units);
        let own = scaled.then(|| moments(&labels));
        for ((cell, x), unit_mean) in point.iter_mut().zip(labels).zip(&means) {
            let value = own.map_or(x - unit_mean, |(mean, sd)| (x - mean) / sd) as f32;
            *cell = if value.is_finite() { value } else { 0.0 };
        }
    }
    let mut centres = points.select(
        Axis(0),
        &sample(rng, n_genes, count.min(n_genes)).into_vec(),
    );
    let mut members = Vec::new();
    for _ in 0..STEPS {
        members = vec![Vec::new(); centres.nrows()];
        let halves: Array1<f32> = centres
            .outer_iter()
            .map(|centre| centre.dot(&centre) / 2.0)
            .collect();
        for (gene, products) in points.dot(&centres.t()).outer_iter().enumerate() {
            let mut nearest = (f32::NEG_INFINITY, 0);
            for (cluster, (product, half)) in products.iter().zip(&halves).enumerate() {
                if product - half > nearest.0 {
                    nearest = (product - half, cluster);
                }
            }
            members[nearest.1].push(gene);
        }
        for (mut centre, genes) in centres.outer_iter_mut().zip(&members) {
            if let Some(mean) = points.select(Axis(0), genes).mean_axis(Axis(0)) {
                centre.assign(&mean);
            }
        }
    }
    members.retain(|genes| !genes.is_empty());
    members
}

/// The paper takes between 10 clusters and a tenth as many as genes.
pub fn cluster_count(cx: Context, genes_in_each: usize) -> usize {
    (cx.table.n_genes() / genes_in_each).clamp(10, 200)
}
