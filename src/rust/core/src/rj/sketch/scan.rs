//! The walk outwards from a pruned subtree, which scores the places where it could be grafted.

use super::kernels::{Columns, Quad, Station};
use super::subtrees::Subtrees;
use crate::rj::unrooted::{Port, Unrooted};
use crate::simd::Simd;

/// A branch of the tree that is left when a subtree is pruned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// Its port that faces the start of the scan.
    pub port: Port,
    /// The nodes between it and the start.
    pub distance: usize,
    /// The log-likelihood with the subtree at the best point of the branch, less that at the start.
    pub score: f64,
    /// That point, as the share of the branch that lies on the side of `port`.
    pub share: f64,
}

impl Place {
    /// From the log-likelihood in the middle of the branch, with its slope and curvature.
    #[inline(always)]
    fn new(port: Port, distance: usize, [value, slope, curvature]: [f64; 3]) -> Self {
        // As if one more change lay on either side.
        let curvature = curvature + 2.0;
        let lean = (slope / curvature).clamp(-0.9, 0.9);
        Self {
            port,
            distance,
            score: value + lean * (slope - 0.5 * curvature * lean),
            share: 0.5 - 0.5 * lean,
        }
    }
}

#[derive(Default)]
pub struct Scan {
    pub places: Vec<Place>,
    /// The pruned subtree's partial at the top of its branch.
    pruned: Vec<Quad>,
    /// One for each node on the way from the start.
    stations: Vec<Station>,
    /// A node that has been reached, which of its two branches to take, and their distance.
    pending: Vec<(Port, usize, usize)>,
}

impl Scan {
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        (columns, subtrees): (&Columns, &Subtrees),
        tree: &Unrooted,
        port: Port,
        depth: f64,
    ) {
        let (pruned, stations, pending) = (&mut self.pruned, &mut self.stations, &mut self.pending);
        let subtree = subtrees.at(tree, tree.across(port));
        columns.carry(simd, subtree, tree.length(port), pruned);
        let ends = tree.behind(port);
        let joined = tree.length(ends[0]) + tree.length(ends[1]);
        stations.resize_with(stations.len().max(2), Station::default);
        for (end, station) in stations[..2].iter_mut().enumerate() {
            let back = subtrees.at(tree, ends[1 - end]);
            columns.carry(simd, back, joined, &mut station.partial);
            columns.fit(simd, subtrees.at(tree, ends[end]), pruned, station);
        }
        let mut own = Place::new(
            ends[0],
            0,
            columns.between(simd, &stations[1], &stations[0]),
        );
        let at_start = std::mem::take(&mut own.score);
        self.places.clear();
        self.places.push(own);
        // The second end goes first, so that each walk overwrites only stations that have served.
        for end in [1, 0] {
            if !tree.is_tip(ends[end]) {
                pending.extend([(ends[end], 0, 1), (ends[end], 1, 1)]);
            }
            while let Some((from, side, distance)) = pending.pop() {
                let port = tree.behind(from)[side];
                stations.resize_with(stations.len().max(end + distance + 1), Station::default);
                let (earlier, later) = stations.split_at_mut(end + distance);
                let (near, far) = (&earlier[end + distance - 1], &mut later[0]);
                let back = [&near.partial[..], subtrees.at(tree, from)[1 - side]];
                columns.carry(simd, back, tree.length(port), &mut far.partial);
                columns.fit(simd, subtrees.at(tree, port), pruned, far);
                let mut place = Place::new(port, distance, columns.between(simd, near, far));
                place.score -= at_start;
                if place.score > -depth && !tree.is_tip(port) {
                    pending.extend([(port, 0, distance + 1), (port, 1, distance + 1)]);
                }
                self.places.push(place);
            }
        }
    }
}
