//! The walk outwards from a pruned subtree, which scores the places where it could be grafted.

use super::kernels::{Columns, Quad, Station, Trend};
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
    /// The log-likelihood with the subtree at the best point of the branch, and on a stem of the best
    /// length, less that at the start.
    pub score: f64,
    /// That point, as the share of the branch that lies on the side of `port`.
    pub share: f64,
    pub stem: f64,
    /// The length of the branch, with that of a few changes more.
    pub room: f64,
}

impl Place {
    /// `fit` holds in the middle of a branch of `length`, for the subtree's present `stem`.
    #[inline(always)]
    fn new(
        (port, distance): (Port, usize),
        fit: (f64, [Trend; 2]),
        [length, stem]: [f64; 2],
        columns: &Columns,
    ) -> Self {
        let (value, [mut sideways, mut outwards]) = fit;
        // As if two more changes lay on either branch.
        sideways.curvature += 2.0;
        outwards.curvature += 2.0 / (stem + columns.slack).powi(2);
        outwards.slope -= columns.branch_rate;
        let (lean, by_leaning) = sideways.climb([-0.9, 0.9]);
        let (growth, by_growing) = outwards.climb([-0.8 * stem, 2.0 * stem]);
        Self {
            port,
            distance,
            score: value + by_leaning + by_growing,
            share: 0.5 - 0.5 * lean,
            stem: stem + growth,
            room: length + 4.0 * columns.slack,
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
        let (subtree, stem) = (subtrees.at(tree, tree.across(port)), tree.length(port));
        columns.carry(simd, subtree, stem, pruned);
        columns.normalise(simd, pruned);
        let ends = tree.behind(port);
        let joined = tree.length(ends[0]) + tree.length(ends[1]);
        stations.resize_with(stations.len().max(2), Station::default);
        for (end, station) in stations[..2].iter_mut().enumerate() {
            let back = subtrees.at(tree, ends[1 - end]);
            columns.carry(simd, back, joined, &mut station.partial);
            columns.fit(simd, subtrees.at(tree, ends[end]), pruned, station);
        }
        let fit = columns.between(simd, [&stations[1], &stations[0]], joined);
        let mut own = Place::new((ends[0], 0), fit, [joined, stem], columns);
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
                let length = tree.length(port);
                columns.carry(simd, back, length, &mut far.partial);
                columns.fit(simd, subtrees.at(tree, port), pruned, far);
                let fit = columns.between(simd, [near, far], length);
                let mut place = Place::new((port, distance), fit, [length, stem], columns);
                place.score -= at_start;
                if place.score > -depth && !tree.is_tip(port) {
                    pending.extend([(port, 0, distance + 1), (port, 1, distance + 1)]);
                }
                self.places.push(place);
            }
        }
    }
}
