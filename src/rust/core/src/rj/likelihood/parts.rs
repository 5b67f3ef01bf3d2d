//! The parts of an alignment as blocks of sites, and the choice of parts for a pass.

use super::block::Block;
use super::repeats::BLOCK_PATTERNS;
use super::sites::Sites;
use crate::rj::alignment::Alignment;
use crate::rj::model::{Model, Parameters};
use crate::simd::Width;

/// Which columns a whole pass covers: the single sites of some parts, and perhaps the pairs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scope {
    pub parts: Parts,
    pub pairs: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    None,
    One(usize),
    All,
}

impl Scope {
    pub const ALL: Scope = Scope {
        parts: Parts::All,
        pairs: true,
    };

    pub const PAIRS: Scope = Scope {
        parts: Parts::None,
        pairs: true,
    };

    pub(super) fn covers(self, part: usize) -> bool {
        self.parts == Parts::All || self.parts == Parts::One(part)
    }
}

/// Cuts the patterns of each part into blocks of about one size.
pub fn site_blocks(
    alignment: &Alignment,
    model: Model,
    parameters: &Parameters,
    width: Width,
) -> Vec<Block<Sites>> {
    let mut blocks = Vec::new();
    for (index, part) in alignment.parts().iter().enumerate() {
        let (process, n) = (model.site_process(parameters, index), part.patterns.len());
        let n_blocks = n.div_ceil(BLOCK_PATTERNS);
        let start = |b: usize| part.patterns.start + b * n / n_blocks;
        let sites = |b| Sites::new(alignment, index, start(b)..start(b + 1), &process);
        blocks.extend((0..n_blocks).map(|b| Block::new(sites(b), width)));
    }
    blocks
}

pub fn set_processes(
    blocks: &mut [Block<Sites>],
    scope: Scope,
    model: Model,
    parameters: &Parameters,
) {
    for blocks in blocks.chunk_by_mut(|a, b| a.columns.part == b.columns.part) {
        let part = blocks[0].columns.part;
        if scope.covers(part) {
            let process = model.site_process(parameters, part);
            for block in blocks {
                block.columns.set_process(&process);
            }
        }
    }
}
