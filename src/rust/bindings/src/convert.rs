//! The values that every method passes.

use coevrs_core::error::Result;
use coevrs_core::tree::{Edge, Tree};
use extendr_api::prelude::*;

/// The element `name` of a list that our own R code built.
pub fn field<T: TryFrom<Robj>>(list: &List, name: &str) -> T {
    list.iter()
        .find(|(key, _)| *key == name)
        .and_then(|(_, value)| T::try_from(value).ok())
        .unwrap_or_else(|| panic!("missing or mistyped field: {name}"))
}

/// R's indices, counted from 0.
pub fn from_indices(indices: &[i32]) -> Vec<usize> {
    indices.iter().map(|&i| i as usize - 1).collect()
}

/// The tree that `tree_spec()` describes.
pub fn tree(spec: &List) -> Result<Tree> {
    let nodes = |name| from_indices(&field::<Vec<i32>>(spec, name));
    let edges = std::iter::zip(nodes("parent"), nodes("child"))
        .zip(field::<Vec<f64>>(spec, "length"))
        .map(|((parent, child), length)| Edge {
            parent,
            child,
            length,
        });
    Tree::new(field(spec, "n_tips"), edges.collect())
}

/// The value of `compute`, or its failure in the form that `rust_value()` raises.
pub fn answer<T: Into<Robj>>(compute: impl FnOnce() -> Result<T>) -> Robj {
    compute().map(Into::into).unwrap_or_else(|error| {
        let mut failure: Robj = list!(kind = format!("{error:?}")).into();
        failure.set_class(["rust_failure"]).expect("a list");
        failure
    })
}
