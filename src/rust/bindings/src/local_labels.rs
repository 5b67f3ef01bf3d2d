//! Labels from copy numbers, gene trees and codon alignments.

use coevrs_core::error::Result;
use coevrs_core::local::labels::ancestral_codons::distances_of_genes;
use coevrs_core::local::labels::codons::Code;
use coevrs_core::local::labels::copy_numbers::{self, Counts, Processes};
use coevrs_core::local::labels::relative_rates::relative_rates;
use coevrs_core::local::labels::{ancestral_codons::Gene, branches};
use coevrs_core::tree::Tree;
use extendr_api::prelude::*;

use crate::convert::{self, answer, field, from_indices};
use crate::host::watch;

/// The columns of an R matrix of integers, in which NA is `None`.
fn columns<T: TryFrom<i32>>(matrix: &Robj) -> Vec<Vec<Option<T>>> {
    let cells = matrix.as_integer_slice().expect("integers");
    let column = |cells: &[i32]| cells.iter().map(|&cell| T::try_from(cell).ok()).collect();
    cells.chunks(matrix.nrows()).map(column).collect()
}

/// Keys of 52 bits, which a double holds exactly.
#[extendr]
fn rs_clade_keys(tree: List, species: &[i32]) -> Robj {
    answer(|| {
        let keys = branches::clade_keys(&convert::tree(&tree)?, &from_indices(species));
        Ok(keys
            .into_iter()
            .map(|key| (key >> 12) as f64)
            .collect::<Vec<_>>())
    })
}

#[extendr]
fn rs_clade_tips(tree: List, ranks: &[i32]) -> Robj {
    answer(|| {
        let ranks: Vec<usize> = ranks.iter().map(|&rank| rank as usize).collect();
        let names = branches::naming_tips(&convert::tree(&tree)?, &ranks);
        let part = |i: usize| names.iter().map(|name| name[i] as i32).collect::<Vec<_>>();
        Ok(list!(first = part(0), second = part(1), steps = part(2)))
    })
}

#[extendr]
fn rs_nodes_seen(tree: List, counts: Robj) -> Robj {
    answer(|| {
        let tree = convert::tree(&tree)?;
        let seen =
            |tips: Vec<Option<u32>>| branches::nodes_seen(&tree, tips.iter().map(Option::is_some));
        Ok(columns(&counts)
            .into_iter()
            .flat_map(seen)
            .collect::<Vec<bool>>())
    })
}

fn project(tree: &Tree, gene: &Robj) -> Result<branches::Projection> {
    let gene = gene.as_list().expect("a list");
    let species = field::<Vec<i32>>(&gene, "species").into_iter();
    let species: Vec<_> = species.map(|tip| (tip as usize).checked_sub(1)).collect();
    Ok(branches::project(tree, &convert::tree(&gene)?, &species))
}

/// Each gene is a tree's specification, with `species`: the tip of `tree` for each tip, or 0.
#[extendr]
fn rs_project_trees(tree: List, genes: List) -> Robj {
    answer(|| {
        let tree = convert::tree(&tree)?;
        let (mut sums, mut counts, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
        for gene in genes.values() {
            let projection = project(&tree, &gene)?;
            sums.extend(projection.sums);
            counts.extend(projection.counts.into_iter().map(|count| count as i32));
            conflicts.push(projection.conflicts);
        }
        Ok(list!(sums = sums, counts = counts, conflicts = conflicts))
    })
}

/// The genes are as for `rs_project_trees`. `usual` is each edge's usual length, or empty.
#[extendr]
fn rs_relative_rates(tree: List, genes: List, usual: &[f64]) -> Robj {
    answer(|| {
        let tree = convert::tree(&tree)?;
        let (mut spans, mut conflicts) = (Vec::new(), Vec::new());
        for gene in genes.values() {
            let projection = project(&tree, &gene)?;
            spans.push(projection.spans);
            conflicts.push(projection.conflicts);
        }
        let same = branches::same_splits(&tree);
        let fit = relative_rates(
            spans.into_iter(),
            &same,
            (!usual.is_empty()).then_some(usual),
        );
        Ok(list!(
            rates = fit.rates,
            weights = fit.weights,
            ceiling = fit.ceiling,
            conflicts = conflicts
        ))
    })
}

#[extendr]
fn rs_copy_numbers(
    trees: List,
    counts: Robj,
    model: &str,
    copies: i32,
    most: i32,
    seed: f64,
    run: List,
) -> Robj {
    answer(|| {
        let (tree, stretched) = (
            field(&trees, "given"),
            convert::tree(&field(&trees, "stretched"))?,
        );
        let (tree, families) = (convert::tree(&tree)?, columns(&counts));
        let allowed = match model {
            "Base" => Processes::One,
            "Gamma" => Processes::Ancient,
            _ => Processes::All,
        };
        let fit = watch(&run, |run| {
            copy_numbers::reconstruct(
                [&tree, &stretched],
                &families,
                allowed,
                copies as usize,
                most as u16,
                seed as u64,
                run,
            )
        })?;
        let flat = |counts: &Counts| {
            counts
                .iter()
                .flatten()
                .map(|&n| f64::from(n))
                .collect::<Vec<_>>()
        };
        Ok(list!(
            counts = flat(&fit.counts),
            rates = fit.rates,
            simulated = List::from_values(fit.simulated.iter().map(flat))
        ))
    })
}

/// Each gene has a `tree`, and `codons` with a column for each of its tips.
#[extendr]
fn rs_codon_distances(genes: List, amino_acids: &str, kappa: &[f64], run: List) -> Robj {
    answer(|| {
        let code = Code(amino_acids.as_bytes().try_into().expect("64 letters"));
        let gene = |gene: Robj| {
            let gene = gene.as_list().expect("a list");
            Ok(Gene {
                tree: convert::tree(&field(&gene, "tree"))?,
                tips: columns(&field(&gene, "codons")),
            })
        };
        let genes: Vec<Gene> = genes.values().map(gene).collect::<Result<_>>()?;
        let kappa = kappa.first().copied();
        let distances = watch(&run, |run| distances_of_genes(&genes, &code, kappa, run))?;
        Ok(List::from_values(distances.into_iter().map(|edges| {
            let (dn, ds): (Vec<f64>, Vec<f64>) = edges.into_iter().unzip();
            list!(dN = dn, dS = ds)
        })))
    })
}

extendr_module! {
    mod local_labels;
    fn rs_clade_keys;
    fn rs_clade_tips;
    fn rs_nodes_seen;
    fn rs_project_trees;
    fn rs_relative_rates;
    fn rs_copy_numbers;
    fn rs_codon_distances;
}
