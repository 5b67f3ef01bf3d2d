//! The Fitch sets that a tree keeps.

use super::sets::Sets;
use crate::rj::messages::Messages;
use crate::rj::unrooted::{Port, Unrooted};

/// The Fitch sets of the tips, and of the subtrees that face the focus.
pub struct Subtrees {
    pub tips: Vec<Vec<Sets>>,
    pub messages: Messages<Vec<Sets>>,
}

#[inline(always)]
pub fn sets_at<'a>(
    tips: &'a [Vec<Sets>],
    messages: &'a Messages<Vec<Sets>>,
    tree: &Unrooted,
    port: Port,
) -> &'a [Sets] {
    tips.get(port).unwrap_or_else(|| messages.at(tree, port))
}

impl Subtrees {
    #[inline(always)]
    pub fn at(&self, tree: &Unrooted, port: Port) -> &[Sets] {
        sets_at(&self.tips, &self.messages, tree, port)
    }
}
