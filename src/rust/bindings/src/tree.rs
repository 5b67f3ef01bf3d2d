//! Trees, apart from any method.

use extendr_api::prelude::*;

use crate::convert::{self, answer};

#[extendr]
fn rs_is_tree(tree: List) -> Robj {
    answer(|| Ok(convert::tree(&tree).is_ok()))
}

/// The edges in preorder, and each node's depth and height.
#[extendr]
fn rs_tree_places(tree: List) -> Robj {
    answer(|| {
        let tree = convert::tree(&tree)?;
        let preorder: Vec<i32> = tree.preorder().iter().map(|&e| e as i32 + 1).collect();
        Ok(list!(
            preorder = preorder,
            depth = tree.depths(),
            height = tree.heights()
        ))
    })
}

#[extendr]
fn rs_sums_below(tree: List, values: &[f64]) -> Robj {
    answer(|| Ok(convert::tree(&tree)?.sums_below(values)))
}

extendr_module! {
    mod tree;
    fn rs_is_tree;
    fn rs_tree_places;
    fn rs_sums_below;
}
