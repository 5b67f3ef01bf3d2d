//! Trees, apart from any method.

use coevrs_core::tree::newick;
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

/// For each tree its `title`, and its nodes in preorder, of which a broken tree has none.
#[extendr]
fn rs_parse_newick(text: &str) -> List {
    List::from_values(newick::parse(text).into_iter().map(|(title, nodes)| {
        let nodes = nodes.unwrap_or_default();
        let each = || nodes.iter();
        list!(
            title = title,
            parent = each()
                .map(|node| node.parent.map_or(0, |p| p as i32 + 1))
                .collect_robj(),
            is_tip = each().map(|node| node.is_tip).collect_robj(),
            label = each().map(|node| node.label.as_str()).collect::<Vec<_>>(),
            length = each()
                .map(|node| node.length.unwrap_or(f64::NAN))
                .collect_robj()
        )
    }))
}

extendr_module! {
    mod tree;
    fn rs_is_tree;
    fn rs_tree_places;
    fn rs_sums_below;
    fn rs_parse_newick;
}
