//! The members' mean in the labels themselves, and how closely other genes follow it.

use ndarray::Array2;

use crate::local::context::Context;
use crate::local::evidence::likely_members;
use crate::local::module::Module;
use crate::local::observed::{is_most, moments};
use crate::local::residuals::Sums;
use crate::local::table::Table;

const CLOSE: f64 = 0.8;

/// Each gene of `labels`, against that mean. One that misses most of the units has no sums.
pub fn against_profile(cx: Context, module: &Module, labels: &Array2<f64>) -> Vec<Sums> {
    let members = |&unit: &usize| {
        module
            .genes
            .iter()
            .map(|&g| cx.table.labels[[unit, g]])
            .collect()
    };
    let profile: Vec<f64> = (module.units.iter().map(members))
        .map(|own: Vec<f64>| moments(&own).0)
        .collect();
    let (centre, scale) = moments(&profile);
    let standard = |x: f64| [((x - centre) / scale) as f32, 0.0];
    let mut all = vec![Sums::default(); labels.ncols()];
    for (&unit, &mean) in module.units.iter().zip(&profile) {
        for (sums, &x) in all.iter_mut().zip(labels.row(unit)) {
            *sums = Sums::total([*sums, Sums::term(standard(mean), standard(x), 1.0)]);
        }
    }
    let seen = |sums: Sums| is_most(sums.count(), profile.len()).then_some(sums);
    all.into_iter()
        .map(|sums| seen(sums).unwrap_or_default())
        .collect()
}

/// Ranks on each unit bend a gene's labels, which hides some members of a clear correlation or
/// trend from its own test. This adds those that follow the profile closely, as far as they are
/// likelier members than not, by the decoys that do so too.
pub fn with_stragglers(cx: Context, module: &Module) -> Vec<usize> {
    let close = |table: &Table| {
        let all = against_profile(cx, module, &table.labels).into_iter();
        all.map(|sums| sums.correlation())
            .enumerate()
            .filter(|&(_, r)| r > CLOSE)
    };
    let mut decoys: Vec<f64> = cx
        .null
        .reference
        .iter()
        .flat_map(close)
        .map(|(_, r)| r)
        .collect();
    decoys.sort_by(|a, b| b.total_cmp(a));
    let (n_genes, others) = (cx.table.n_genes(), close(cx.table));
    let surprise = |(gene, r)| {
        let as_close = decoys.partition_point(|&other| other >= r) as f64 + 1.0;
        (
            gene,
            ((cx.null.reference.len() * n_genes) as f64 / as_close).ln(),
        )
    };
    let others = others.filter(|(gene, _)| module.genes.binary_search(gene).is_err());
    let mut genes = likely_members(others.map(surprise).collect(), n_genes);
    genes.extend(&module.genes);
    genes.sort_unstable();
    genes
}
