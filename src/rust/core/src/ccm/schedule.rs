//! The order in which the lane kernel visits the forks, chosen for the processor.
//!
//! Neighbours in the order rarely depend on each other, so their work overlaps. A large tree is cut
//! into segments that fit the cache: walking up a segment again is cheaper than fetching it back.

use super::traversal::{Below, Traversal};

/// A tree with more forks than this is cut into segments.
const MAX_UNCUT: usize = 4096;
const SEGMENT: usize = 512;
/// Forks are reordered within runs of this many, so that a parent finds its children in cache.
const WINDOW: usize = 64;

/// Where the likelihood below a branch comes from.
#[derive(Debug, Clone, Copy)]
pub enum Source {
    /// A slot of the profiles.
    Tip(u32),
    /// A fork of the same segment.
    Local(u32),
    /// A fork of an earlier segment, by its number among all exports.
    Export(u32),
}

#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub source: Source,
    pub length: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Segment {
    /// Children come before their parents.
    pub forks: Vec<[Link; 2]>,
    /// The forks whose parents are elsewhere: each one's place here, and its number.
    pub exports: Vec<(usize, usize)>,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    pub segments: Vec<Segment>,
    /// The root is the last export.
    pub n_exports: usize,
}

impl Schedule {
    pub fn new(tree: &Traversal) -> Self {
        let n = tree.forks.len();
        let size = if n <= MAX_UNCUT { n } else { SEGMENT };
        let mut heights = vec![0; n];
        for (f, fork) in tree.forks.iter().enumerate() {
            for branch in fork {
                match branch.below {
                    Below::Fork(child) if child / WINDOW == f / WINDOW => {
                        heights[f] = heights[f].max(heights[child] + 1);
                    }
                    _ => (),
                }
            }
        }
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&f| (f / WINDOW, heights[f]));

        let mut segments = vec![Segment::default(); n.div_ceil(size)];
        let mut places = vec![0; n];
        let mut n_exports = 0;
        let mut export = |segments: &mut [Segment], place: usize| {
            segments[place / size]
                .exports
                .push((place % size, n_exports));
            n_exports += 1;
            Source::Export(n_exports as u32 - 1)
        };
        for (place, &f) in order.iter().enumerate() {
            places[f] = place;
            let links = tree.forks[f].map(|branch| Link {
                length: branch.length,
                source: match branch.below {
                    Below::Tip(slot) => Source::Tip(slot as u32),
                    Below::Fork(child) if child / size == f / size => {
                        Source::Local((places[child] % size) as u32)
                    }
                    Below::Fork(child) => export(&mut segments, places[child]),
                },
            });
            segments[place / size].forks.push(links);
        }
        export(&mut segments, places[n - 1]);
        Self {
            segments,
            n_exports,
        }
    }
}
