//! The likelihood of an alignment: `Π_unpaired L_i · Π_pairs L_ijφ`, by Felsenstein's pruning.
//!
//! Columns are cut into blocks whose size depends on the data alone, and the blocks are summed
//! in order, so the result is the same on any number of threads.

mod block;
mod columns;
mod pairs;
mod pass;
mod scorer;
mod sites;

use rayon::prelude::*;

use super::alignment::Alignment;
use super::messages::Focus;
use super::model::{Model, Pair, Parameters};
use super::unrooted::{Port, Unrooted};
use crate::simd::Width;
use block::{AnyBlock, Block};
use columns::Columns;
pub use columns::Slope;
use pairs::Pairs;
pub use pass::Plan;
pub use scorer::{Scorer, Scratch};
use sites::Sites;

/// The most site patterns in a block.
const BLOCK_PATTERNS: usize = 768;

/// Which columns a whole pass covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Sites,
    Pairs,
    All,
}

pub struct Likelihood<'a> {
    alignment: &'a Alignment,
    model: Model,
    width: Width,
    /// Whether the blocks go to several threads.
    parallel: bool,
    /// The unpaired patterns with their weights, as `sites` holds them.
    patterns: Vec<(usize, usize)>,
    sites: Vec<Block<Sites>>,
    /// One for each class of the pair model.
    pairs: Vec<Block<Pairs>>,
    /// The log-likelihood of the present tree, if a move has left it here.
    pub(super) known: Option<f64>,
}

impl<'a> Likelihood<'a> {
    pub fn new(alignment: &'a Alignment, model: Model, width: Width, parallel: bool) -> Self {
        Self {
            alignment,
            model,
            width,
            parallel,
            patterns: Vec::new(),
            sites: Vec::new(),
            pairs: Vec::new(),
            known: None,
        }
    }

    /// Sorts the sites into blocks, and forgets every cached partial.
    pub fn load(&mut self, parameters: &Parameters, pairs: &[Pair]) {
        self.known = None;
        self.load_sites(parameters, pairs);
        let n_taxa = self.alignment.n_taxa();
        for class in self.pairs.len()..self.model.n_classes() {
            let columns = Pairs::new(n_taxa, self.model.pair_process(parameters, class));
            self.pairs.push(Block::new(columns, self.width));
        }
        for block in &mut self.pairs {
            block.columns.clear();
            block.forget(n_taxa);
        }
        for pair in pairs {
            let block = &mut self.pairs[pair.profile.class()];
            block.columns.push(self.alignment, pair);
        }
        self.set_parameters(Part::All, parameters);
    }

    fn load_sites(&mut self, parameters: &Parameters, pairs: &[Pair]) {
        let alignment = self.alignment;
        let mut patterns: Vec<_> = (0..alignment.n_patterns()).map(|p| (p, 0)).collect();
        for site in 0..alignment.n_sites() {
            patterns[alignment.pattern_of(site)].1 += 1;
        }
        for site in pairs.iter().flat_map(|pair| pair.sites) {
            patterns[alignment.pattern_of(site)].1 -= 1;
        }
        patterns.retain(|pattern| pattern.1 > 0);
        patterns.sort_by_key(|pattern| pattern.1 == 1);
        if patterns != self.patterns {
            let process = self.model.site_process(parameters);
            let shares = cut(&patterns);
            self.sites.truncate(shares.len());
            for (b, share) in shares.enumerate() {
                let columns = Sites::new(alignment, share, process.clone());
                match self.sites.get_mut(b) {
                    Some(block) => block.columns = columns,
                    None => self.sites.push(Block::new(columns, self.width)),
                }
            }
            self.patterns = patterns;
        }
        for block in &mut self.sites {
            block.forget(alignment.n_taxa());
        }
    }

    /// Changes the processes of `part`. Only whole passes are right until the next [`Self::load`].
    pub fn set_parameters(&mut self, part: Part, parameters: &Parameters) {
        if part != Part::Pairs {
            let process = self.model.site_process(parameters);
            for block in &mut self.sites {
                block.columns.process.clone_from(&process);
            }
        }
        for (class, block) in self.pairs.iter_mut().enumerate() {
            if part != Part::Sites && block.columns.n_units() > 0 {
                block.columns.process = self.model.pair_process(parameters, class);
            }
        }
    }

    fn sum(
        &mut self,
        part: Part,
        task: impl Fn(&mut dyn AnyBlock) -> Slope + Send + Sync,
    ) -> Slope {
        let sites = self.sites.iter_mut().filter(|_| part != Part::Pairs);
        let pairs = self.pairs.iter_mut().filter(|_| part != Part::Sites);
        let pairs = pairs.filter(|block| block.columns.n_units() > 0);
        let blocks = (sites.map(|block| block as &mut dyn AnyBlock))
            .chain(pairs.map(|block| block as &mut dyn AnyBlock));
        if !self.parallel {
            return blocks.map(task).sum();
        }
        let blocks: Vec<_> = blocks.collect();
        let slopes: Vec<Slope> = blocks.into_par_iter().map(task).collect();
        slopes.into_iter().sum()
    }

    /// The log-likelihood of `part` by a whole pass, with every branch `stretch` times as long.
    pub fn total(&mut self, part: Part, plan: &Plan, stretch: f64) -> f64 {
        let total = self.sum(part, |block| Slope {
            value: block.total(plan, stretch),
            ..Slope::default()
        });
        total.value
    }

    pub(super) fn focus(&mut self, tree: &Unrooted, focus: Focus) {
        self.sum(Part::All, |block| {
            block.focus(tree, focus);
            Slope::default()
        });
    }

    /// Moves the focus, and gives the log-likelihood if the branch there had `length`.
    pub(super) fn curve(&mut self, tree: &Unrooted, focus: Focus, length: f64) -> Slope {
        self.sum(Part::All, |block| {
            block.focus(tree, focus);
            block.project(tree, focus.port);
            block.evaluate(length)
        })
    }

    /// Moves the focus to `port`, and gives the log-likelihood.
    pub(super) fn value(&mut self, tree: &Unrooted, port: Port) -> f64 {
        self.focus(tree, Focus::on(port));
        let known = self.known;
        known.unwrap_or_else(|| self.curve(tree, Focus::on(port), tree.length(port)).value)
    }

    /// Another point of the last [`Self::curve`].
    pub(super) fn along_curve(&mut self, length: f64) -> Slope {
        self.sum(Part::All, |block| block.evaluate(length))
    }

    pub(super) fn roll_back(&mut self) {
        self.sites.iter_mut().for_each(AnyBlock::roll_back);
        self.pairs.iter_mut().for_each(AnyBlock::roll_back);
    }
}

/// Cuts patterns into blocks of about one size.
fn cut<T>(patterns: &[T]) -> std::slice::Chunks<'_, T> {
    let n_blocks = patterns.len().div_ceil(BLOCK_PATTERNS).max(1);
    patterns.chunks(patterns.len().div_ceil(n_blocks).next_multiple_of(8).max(8))
}
