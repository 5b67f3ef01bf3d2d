//! The connected parts of a graph.

/// The nodes of each connected component in ascending order; the components by their first nodes.
pub fn components(n_nodes: usize, links: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    fn find(leaders: &mut [usize], mut node: usize) -> usize {
        while leaders[node] != node {
            leaders[node] = leaders[leaders[node]];
            node = leaders[node];
        }
        node
    }

    let mut leaders: Vec<usize> = (0..n_nodes).collect();
    for (a, b) in links {
        let (a, b) = (find(&mut leaders, a), find(&mut leaders, b));
        leaders[a.max(b)] = a.min(b);
    }
    let mut members = vec![Vec::new(); n_nodes];
    for node in 0..n_nodes {
        members[find(&mut leaders, node)].push(node);
    }
    members.retain(|members| !members.is_empty());
    members
}

/// The place in `groups` of each node.
pub fn membership(groups: &[Vec<usize>]) -> Vec<usize> {
    let mut places = vec![0; groups.iter().map(Vec::len).sum()];
    for (place, nodes) in groups.iter().enumerate() {
        nodes.iter().for_each(|&node| places[node] = place);
    }
    places
}
