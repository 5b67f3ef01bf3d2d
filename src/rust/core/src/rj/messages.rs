//! One cached summary of a subtree for each inner node, all facing the branch in focus.
//!
//! The message at a port summarises everything behind it, without the port's own branch. So the
//! branch in focus may change its length for free, and moving the focus recomputes only the nodes
//! on the way. A regraft turns exactly the nodes between the old place and the new the wrong way
//! round, so that they too are recomputed without being marked.

use super::unrooted::{Port, Unrooted};

const STALE: Port = usize::MAX;

/// The branch that all messages are to face.
#[derive(Debug, Clone, Copy)]
pub struct Focus {
    pub port: Port,
    /// Whether the node at `port`, and the node across from it, have new neighbours.
    pub rewired: [bool; 2],
    /// Whether to keep what is overwritten, for [`Messages::roll_back`].
    pub trial: bool,
}

impl Focus {
    pub fn on(port: Port) -> Self {
        Self {
            port,
            rewired: [false; 2],
            trial: false,
        }
    }

    pub fn trial(port: Port) -> Self {
        Self {
            trial: true,
            ..Self::on(port)
        }
    }
}

#[derive(Debug, Default)]
pub struct Messages<B> {
    facing: Vec<Port>,
    buffers: Vec<B>,
    spare: Vec<B>,
    journal: Vec<(usize, Port, B)>,
    outdated: Vec<Port>,
}

impl<B: Default> Messages<B> {
    /// Forgets every message, and keeps the memory.
    pub fn reset(&mut self, n_tips: usize) {
        self.facing.clear();
        self.facing.resize(n_tips - 2, STALE);
        self.buffers.resize_with(n_tips - 2, B::default);
    }

    /// The message at an inner port that faces the focus.
    #[inline(always)]
    pub fn at(&self, tree: &Unrooted, port: Port) -> &B {
        debug_assert_eq!(self.facing[tree.node(port)], port);
        &self.buffers[tree.node(port)]
    }

    /// Turns every message to `focus`. `combine` makes a message from those at two ports.
    pub fn focus(
        &mut self,
        tree: &Unrooted,
        focus: Focus,
        mut combine: impl FnMut(&Self, [Port; 2], &mut B),
    ) {
        let is_outdated = |port| !tree.is_tip(port) && self.facing[tree.node(port)] != port;
        let ends = [focus.port, tree.across(focus.port)];
        for (port, rewired) in ends.into_iter().zip(focus.rewired) {
            if rewired || is_outdated(port) {
                self.outdated.push(port);
            }
        }
        let mut next = 0;
        while let Some(&port) = self.outdated.get(next) {
            let behind = tree.behind(port).into_iter();
            self.outdated.extend(behind.filter(|&p| is_outdated(p)));
            next += 1;
        }
        while let Some(port) = self.outdated.pop() {
            let node = tree.node(port);
            let mut buffer = std::mem::take(&mut self.buffers[node]);
            if focus.trial && self.journal.iter().all(|entry| entry.0 != node) {
                self.journal.push((node, self.facing[node], buffer));
                buffer = self.spare.pop().unwrap_or_default();
            }
            combine(self, tree.behind(port), &mut buffer);
            self.buffers[node] = buffer;
            self.facing[node] = port;
        }
    }

    /// Undoes a trial.
    pub fn roll_back(&mut self) {
        while let Some((node, port, buffer)) = self.journal.pop() {
            self.facing[node] = port;
            let tried = std::mem::replace(&mut self.buffers[node], buffer);
            self.spare.push(tried);
        }
    }
}
