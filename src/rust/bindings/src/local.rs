//! The search for local modules, and its measures.

use coevrs_core::local::{self, Layout, Measure, Method, Module, Problem, Settings};
use extendr_api::prelude::*;
use ndarray::{ArrayView2, ShapeBuilder};

use crate::convert::{answer, field};
use crate::host::watch;

/// An R matrix of doubles, borrowed.
pub fn matrix_view(matrix: &Robj) -> ArrayView2<'_, f64> {
    let values = matrix.as_real_slice().expect("doubles");
    ArrayView2::from_shape((matrix.nrows(), matrix.ncols()).f(), values).expect("a matrix")
}

fn measure(name: &str) -> Measure {
    match name {
        "distance" => Measure::Distance,
        "correlation" => Measure::Correlation,
        "state" => Measure::State,
        _ => Measure::Trend,
    }
}

fn settings(spec: &List) -> Settings {
    Settings {
        measure: measure(&field::<String>(spec, "measure")),
        method: match field::<String>(spec, "method").as_str() {
            "auto" => Method::Auto,
            "grower" => Method::Grower,
            _ => Method::Splitter,
        },
        threshold: field::<Vec<f64>>(spec, "threshold").first().copied(),
        variants: field(spec, "variants"),
        min_genes: field(spec, "min_genes"),
        min_units: field(spec, "min_units"),
        min_score: field(spec, "min_score"),
        own_rates: field(spec, "own_rates"),
    }
}

/// Calls `solve` on the problem that `local_problem()` describes.
fn with_problem<T>(spec: &List, solve: impl FnOnce(&Problem) -> T) -> T {
    let labels: Robj = field(spec, "labels");
    let simulated: Vec<Robj> = field::<List>(spec, "simulated").values().collect();
    let parent = field::<Vec<i32>>(spec, "parent").into_iter();
    let parent = parent
        .map(|above| (above as usize).checked_sub(1))
        .collect();
    solve(&Problem {
        labels: matrix_view(&labels),
        simulated: simulated.iter().map(matrix_view).collect(),
        layout: &Layout::new(parent, field(spec, "siblings_touch")),
        settings: &settings(spec),
        seed: field::<f64>(spec, "seed") as u64,
    })
}

#[extendr]
fn rs_local_search(spec: List, run: List) -> Robj {
    answer(|| {
        let modules = with_problem(&spec, |problem| {
            watch(&run, |run| local::search(problem, run))
        })?;
        let indices = |of: fn(&Module) -> &[usize]| {
            let from_one = |module| of(module).iter().map(|&i| i as i32 + 1).collect::<Vec<_>>();
            List::from_values(modules.iter().map(from_one))
        };
        Ok(list!(
            genes = indices(|module| &module.genes),
            units = indices(|module| &module.units),
            variant = modules
                .iter()
                .map(|module| module.variant)
                .collect::<Vec<_>>(),
            score = modules
                .iter()
                .map(|module| module.score)
                .collect::<Vec<_>>()
        ))
    })
}

#[extendr]
fn rs_local_permuted(spec: List, indices: &[i32], run: List) -> Robj {
    let indices: Vec<u64> = indices.iter().map(|&index| index as u64).collect();
    answer(|| {
        with_problem(&spec, |problem| {
            watch(&run, |run| local::permuted_scores(problem, &indices, run))
        })
    })
}

/// Dc of each matrix in `blocks`.
#[extendr]
fn rs_local_values(blocks: List, name: &str, variants: &[f64], run: List) -> Robj {
    let blocks: Vec<Robj> = blocks.values().collect();
    let (views, measure): (Vec<_>, _) = (blocks.iter().map(matrix_view).collect(), measure(name));
    answer(|| {
        watch(&run, |run| {
            let values = views
                .iter()
                .zip(variants)
                .map(|(block, &variant)| measure.value(block.view(), variant, run));
            values.collect::<coevrs_core::error::Result<Vec<f64>>>()
        })
    })
}

extendr_module! {
    mod local;
    fn rs_local_search;
    fn rs_local_permuted;
    fn rs_local_values;
}
