//! Site repeats (Kobert, Stamatakis and Flouri 2017): patterns that agree on a subtree's taxa share
//! one partial likelihood there. The classes depend on the set of taxa alone, so they are kept from
//! one tree to the next, and what is kept never changes a result.

use std::collections::HashMap;

use crate::rj::alignment::Bases;
use crate::tree::splits::tip_key;

/// The most site patterns in a block.
pub const BLOCK_PATTERNS: usize = 1024;
/// The most pairs of classes that two subtrees may offer; beyond it, few patterns would repeat.
const LARGEST_TABLE: usize = 1 << 16;
/// How many sets of taxa are remembered, for each taxon.
const SETS_PER_TAXON: usize = 8;
const UNSEEN: u16 = u16::MAX;
const _: () = assert!(BLOCK_PATTERNS + 8 < UNSEEN as usize);

/// Which patterns share the entries of a partial likelihood. By default, none do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Layout(usize);

#[derive(Default)]
pub struct Classes {
    /// The key of the subtree's taxa.
    taxa: u64,
    count: usize,
    /// The class of each pattern. At a tip, that is its set of bases.
    pub of: Vec<u16>,
    /// A pattern of each class.
    pub members: Vec<u16>,
}

pub struct Repeats {
    n_taxa: usize,
    /// The default layout, those of the tips, and those of larger subtrees.
    layouts: Vec<Classes>,
    known: HashMap<u64, Layout>,
    table: Vec<u16>,
}

impl Repeats {
    pub fn new(patterns: &[&[Bases]]) -> Self {
        let n_taxa = patterns[0].len();
        let tips = (0..n_taxa).map(|taxon| Classes {
            taxa: tip_key(taxon),
            count: 16,
            of: patterns.iter().map(|bases| bases[taxon].into()).collect(),
            members: Vec::new(),
        });
        Self {
            n_taxa,
            layouts: std::iter::once(Classes::default()).chain(tips).collect(),
            known: HashMap::new(),
            table: Vec::new(),
        }
    }

    /// Makes the default layout hold `patterns`, in this order.
    pub fn select(&mut self, patterns: Vec<u16>) {
        let mut of = vec![0; self.layouts[1].of.len()];
        for (column, &pattern) in patterns.iter().enumerate() {
            of[usize::from(pattern)] = column as u16;
        }
        self.layouts[0] = Classes {
            of,
            members: patterns,
            ..Classes::default()
        };
    }

    /// Bounds the memory. No layout but those of the tips may be in use.
    pub fn trim(&mut self) {
        if self.known.len() > SETS_PER_TAXON * self.n_taxa {
            self.known.clear();
            self.layouts.truncate(1 + self.n_taxa);
        }
    }

    #[inline(always)]
    pub fn tip(taxon: usize) -> Layout {
        Layout(1 + taxon)
    }

    #[inline(always)]
    pub fn classes(&self, layout: Layout) -> &Classes {
        &self.layouts[layout.0]
    }

    /// The layout of the subtree that joins two others.
    pub fn join(&mut self, a: Layout, b: Layout) -> Layout {
        let (first, second) = (&self.layouts[a.0], &self.layouts[b.0]);
        let n_pairs = first.count * second.count;
        // Before the look-up, so that the answer does not depend on what is known.
        if n_pairs == 0 || n_pairs > LARGEST_TABLE {
            return Layout::default();
        }
        let taxa = first.taxa ^ second.taxa;
        if let Some(&layout) = self.known.get(&taxa) {
            return layout;
        }
        self.table.clear();
        self.table.resize(n_pairs, UNSEEN);
        let mut members = Vec::new();
        let class_of = |(pattern, (&a, &b)): (usize, (&u16, &u16))| {
            let class = &mut self.table[usize::from(a) * second.count + usize::from(b)];
            if *class == UNSEEN {
                *class = members.len() as u16;
                members.push(pattern as u16);
            }
            *class
        };
        let pairs = first.of.iter().zip(&second.of);
        let of: Vec<u16> = pairs.enumerate().map(class_of).collect();
        let mut layout = Layout::default();
        if 8 * members.len() <= 5 * of.len() {
            layout = Layout(self.layouts.len());
            self.layouts.push(Classes {
                taxa,
                count: members.len(),
                of,
                members,
            });
        }
        self.known.insert(taxa, layout);
        layout
    }
}
