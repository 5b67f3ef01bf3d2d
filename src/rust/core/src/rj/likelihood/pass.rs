//! A whole pass of Felsenstein's pruning that keeps nothing: a few columns at a time go from the
//! tips to the root, so their partials never leave the processor's cache.

use super::columns::{Columns, Partial, Rows, SMALL};
use crate::rj::unrooted::{Port, Unrooted};
use crate::simd::{vectorised, Simd, Width};

/// The size of one partial of a batch of columns.
const BATCH_ROWS: usize = 128;

#[derive(Debug, Clone, Copy)]
enum Source {
    Tip(usize),
    Slot(usize),
}

/// The nodes in postorder, each with its two branches and the slot for its partial.
#[derive(Debug)]
pub struct Plan {
    steps: Vec<([Source; 2], usize)>,
    /// Two for each step.
    lengths: Vec<f64>,
    n_slots: usize,
}

impl Plan {
    pub fn new(tree: &Unrooted) -> Self {
        let mut preorder = Vec::with_capacity(tree.n_tips());
        let mut pending = vec![tree.across(0)];
        while let Some(port) = pending.pop() {
            if !tree.is_tip(port) {
                preorder.push(port);
                pending.extend(tree.behind(port));
            }
        }
        let mut plan = Self {
            steps: Vec::new(),
            lengths: Vec::new(),
            n_slots: 0,
        };
        let mut sources: Vec<Source> = (0..tree.n_ports()).map(Source::Tip).collect();
        let mut free = Vec::new();
        for &port in preorder.iter().rev() {
            let below = tree
                .behind(port)
                .map(|p: Port| (sources[p], tree.length(p)));
            sources[port] = plan.add_step(below, &mut free);
        }
        // The root is the inner end of the branch to tip 0.
        let last = [
            (Source::Tip(0), tree.length(0)),
            (sources[tree.across(0)], 0.0),
        ];
        plan.add_step(last, &mut free);
        plan
    }

    fn add_step(&mut self, below: [(Source, f64); 2], free: &mut Vec<usize>) -> Source {
        let slot = free.pop().unwrap_or(self.n_slots);
        self.n_slots = self.n_slots.max(slot + 1);
        self.steps.push((below.map(|branch| branch.0), slot));
        for (source, length) in below {
            self.lengths.push(length);
            if let Source::Slot(used) = source {
                free.push(used);
            }
        }
        Source::Slot(slot)
    }
}

/// The transition matrices of every branch of a [`Plan`].
#[derive(Debug, Default)]
pub struct Transitions(Rows);

impl Transitions {
    /// With every branch `stretch` times as long.
    pub fn fill<C: Columns>(&mut self, width: Width, columns: &C, plan: &Plan, stretch: f64) {
        self.0.resize(plan.lengths.len() * columns.matrix_rows());
        let matrices = self.0.chunks_exact_mut(columns.matrix_rows());
        for (out, length) in matrices.zip(&plan.lengths) {
            vectorised!(width, |simd| columns.transition(
                simd,
                length * stretch,
                out
            ));
        }
    }
}

#[derive(Debug, Default)]
pub struct Pass {
    slots: Vec<Rows>,
    ln_likelihoods: Vec<f64>,
}

impl Pass {
    /// The log-likelihood of each column, padding included.
    pub fn run<C: Columns>(
        &mut self,
        width: Width,
        columns: &C,
        plan: &Plan,
        transitions: &Transitions,
    ) -> &[f64] {
        self.slots.resize_with(plan.n_slots, Rows::default);
        self.ln_likelihoods.clear();
        self.ln_likelihoods.resize(columns.weights().len(), 0.0);
        let batch = BATCH_ROWS / columns.unit_rows();
        for (b, out) in self.ln_likelihoods.chunks_mut(batch * C::UNIT).enumerate() {
            let slots = &mut self.slots;
            vectorised!(width, |simd| {
                prune(simd, columns, (plan, transitions), b * batch, slots, out)
            });
        }
        &self.ln_likelihoods
    }
}

#[inline(always)]
fn prune<S: Simd, C: Columns>(
    simd: S,
    columns: &C,
    (plan, transitions): (&Plan, &Transitions),
    first: usize,
    slots: &mut [Rows],
    ln_likelihoods: &mut [f64],
) {
    for slot in slots.iter_mut() {
        slot.resize(ln_likelihoods.len() / C::UNIT * columns.unit_rows());
    }
    let matrices = transitions.0.chunks_exact(2 * columns.matrix_rows());
    let mut root = 0;
    for (&(sources, slot), matrices) in plan.steps.iter().zip(matrices) {
        let (before, rest) = slots.split_at_mut(slot);
        let (out, after) = rest.split_first_mut().expect("the plan counted its slots");
        let partial = |source| match source {
            Source::Tip(taxon) => Partial::Tip(taxon),
            Source::Slot(other) if other < slot => Partial::Inner(&before[other]),
            Source::Slot(other) => Partial::Inner(&after[other - slot - 1]),
        };
        let (left, right) = matrices.split_at(columns.matrix_rows());
        let below = [(partial(sources[0]), left), (partial(sources[1]), right)];
        if columns.combine(simd, first, below, out) < SMALL {
            columns.rescale(simd, out, |column, ln| ln_likelihoods[column] += ln);
        }
        root = slot;
    }
    let units = slots[root].chunks_exact(columns.unit_rows());
    for (unit, out) in units.zip(ln_likelihoods.chunks_exact_mut(C::UNIT)) {
        for (out, likelihood) in out.iter_mut().zip(columns.at_root(unit)) {
            *out += likelihood.ln();
        }
    }
}
