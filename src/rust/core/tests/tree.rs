use coevrs_core::error::Error;
use coevrs_core::rng::stream;
use coevrs_core::tree::{Edge, Tree};

fn tree(n_tips: usize, links: &[(usize, usize)]) -> Result<Tree, Error> {
    let edge = |&(parent, child)| Edge {
        parent,
        child,
        length: 1.0,
    };
    Tree::new(n_tips, links.iter().map(edge).collect())
}

#[test]
fn preorder_visits_every_node_after_its_parent() {
    for seed in 0..20 {
        let tree = Tree::random(30, 4, &mut stream(seed, 0), |_| 1.0);
        let mut seen = vec![false; tree.n_nodes()];
        seen[tree.root()] = true;
        for &e in tree.preorder() {
            let edge = tree.edges()[e];
            assert!(seen[edge.parent] && !seen[edge.child]);
            assert_eq!(tree.edge_above(edge.child), Some(e));
            seen[edge.child] = true;
        }
        assert!(seen.iter().all(|&s| s));
    }
}

#[test]
fn what_is_not_a_tree_is_refused() {
    assert!(tree(2, &[(2, 0), (2, 1)]).is_ok());
    let two_parents = [(2, 0), (2, 0)];
    let tip_with_child = [(2, 0), (0, 1)];
    let cycle = [(2, 0), (3, 4), (4, 3), (4, 1)];
    let out_of_range = [(2, 0), (2, 7)];
    for links in [&two_parents[..], &tip_with_child, &cycle, &out_of_range] {
        assert_eq!(tree(2, links).unwrap_err(), Error::NotATree);
    }
}
