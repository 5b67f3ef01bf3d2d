//! The sketch's partial likelihoods of the subtrees that face the focus.

use super::kernels::{Factors, Quad};
use crate::rj::messages::Messages;
use crate::rj::unrooted::{Port, Unrooted};

/// The partials of the tips. An inner node has those at the tops of its two branches.
pub struct Subtrees {
    pub tips: Tips,
    pub messages: Messages<[Vec<Quad>; 2]>,
}

pub struct Tips {
    pub partials: Vec<Vec<Quad>>,
    pub ones: Vec<Quad>,
}

#[inline(always)]
pub fn factors<'a>(
    tips: &'a Tips,
    messages: &'a Messages<[Vec<Quad>; 2]>,
    tree: &Unrooted,
    port: Port,
) -> Factors<'a> {
    if let Some(tip) = tips.partials.get(port) {
        return [tip, &tips.ones];
    }
    let [a, b] = messages.at(tree, port);
    [a, b]
}

impl Subtrees {
    #[inline(always)]
    pub fn at(&self, tree: &Unrooted, port: Port) -> Factors<'_> {
        factors(&self.tips, &self.messages, tree, port)
    }
}
