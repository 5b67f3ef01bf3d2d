//! Fitch parsimony on bit sets, as a guide for proposals (Zhang, Huelsenbeck and Ronquist 2020).
//! It ranks a regraft some hundred times faster than the likelihood does.

use rand::seq::SliceRandom;
use rand::Rng;

use super::alignment::{Alignment, ANY_BASE};
use super::messages::{Focus, Messages};
use super::unrooted::{Port, Unrooted};
use crate::error::Result;
use crate::run::Run;
use crate::simd::{vectorised, Width};

const WORDS: usize = 8;

/// For each base, the variable sites (512 of them) whose Fitch set holds it.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Sets([[u64; WORDS]; 4]);

impl Sets {
    /// The sites at which the two sets share no base.
    #[inline(always)]
    fn disjoint(&self, other: &Sets) -> [u64; WORDS] {
        let mut sites = [u64::MAX; WORDS];
        for (a, b) in self.0.iter().zip(&other.0) {
            for w in 0..WORDS {
                sites[w] &= !(a[w] & b[w]);
            }
        }
        sites
    }

    #[inline(always)]
    fn merge(&self, other: &Sets) -> Sets {
        let disjoint = self.disjoint(other);
        let mut merged = *self;
        for (a, b) in merged.0.iter_mut().zip(&other.0) {
            for w in 0..WORDS {
                a[w] = (a[w] & b[w]) | (disjoint[w] & (a[w] | b[w]));
            }
        }
        merged
    }
}

#[inline(always)]
fn merge_into(a: &[Sets], b: &[Sets], out: &mut Vec<Sets>) {
    out.resize(a.len(), Sets::default());
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a.merge(b);
    }
}

/// The steps that it takes to attach `subtree` to the branch between `a` and `b`.
#[inline(always)]
fn attachment_cost(subtree: &[Sets], a: &[Sets], b: &[Sets]) -> u32 {
    let mut cost = 0;
    for ((subtree, a), b) in subtree.iter().zip(a).zip(b) {
        for word in a.merge(b).disjoint(subtree) {
            cost += word.count_ones();
        }
    }
    cost
}

/// The Fitch sets of the tips, and of the subtrees that face the focus.
struct Subtrees {
    tips: Vec<Vec<Sets>>,
    messages: Messages<Vec<Sets>>,
}

#[inline(always)]
fn sets_at<'a>(
    tips: &'a [Vec<Sets>],
    messages: &'a Messages<Vec<Sets>>,
    tree: &Unrooted,
    port: Port,
) -> &'a [Sets] {
    tips.get(port).unwrap_or_else(|| messages.at(tree, port))
}

impl Subtrees {
    #[inline(always)]
    fn at(&self, tree: &Unrooted, port: Port) -> &[Sets] {
        sets_at(&self.tips, &self.messages, tree, port)
    }
}

/// A branch that a subtree might go to.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// Its port that faces the start of the scan.
    pub port: Port,
    pub steps: u32,
    /// The index of the place before it, on the way from the start.
    pub after: usize,
}

pub struct Parsimony {
    width: Width,
    subtrees: Subtrees,
    /// While scanning: at each depth, the sets of all that lies back towards the start.
    trail: Vec<Vec<Sets>>,
    pending: Vec<(Port, Port, usize, usize)>,
    places: Vec<Place>,
}

impl Parsimony {
    pub fn new(alignment: &Alignment, width: Width) -> Self {
        let sets_of = |taxon: usize, sites: &[usize]| {
            let mut sets = Sets::default();
            for bit in 0..64 * WORDS {
                let bases = sites
                    .get(bit)
                    .map_or(ANY_BASE, |&s| alignment.column(s)[taxon]);
                for (base, words) in sets.0.iter_mut().enumerate() {
                    words[bit / 64] |= u64::from(bases >> base & 1) << (bit % 64);
                }
            }
            sets
        };
        let chunks = alignment.variable_sites().chunks(64 * WORDS);
        let tips = (0..alignment.n_taxa())
            .map(|taxon| chunks.clone().map(|sites| sets_of(taxon, sites)).collect());
        let mut parsimony = Self {
            width,
            subtrees: Subtrees {
                tips: tips.collect(),
                messages: Messages::default(),
            },
            trail: Vec::new(),
            pending: Vec::new(),
            places: Vec::new(),
        };
        parsimony.forget();
        parsimony
    }

    pub fn forget(&mut self) {
        self.subtrees.messages.reset(self.subtrees.tips.len());
    }

    pub fn focus(&mut self, tree: &Unrooted, focus: Focus) {
        let Subtrees { tips, messages } = &mut self.subtrees;
        messages.focus(tree, focus, |messages, ports, out| {
            let [a, b] = ports.map(|port| sets_at(tips, messages, tree, port));
            vectorised!(self.width, |_simd| merge_into(a, b, out));
        });
    }

    pub fn roll_back(&mut self) {
        self.subtrees.messages.roll_back();
    }

    /// Of the steps on the two branches behind `port`, which is in focus, the share of the first.
    pub fn share(&self, tree: &Unrooted, port: Port) -> f64 {
        let [a, b] = tree.behind(port).map(|port| self.subtrees.at(tree, port));
        let c = self.subtrees.at(tree, tree.across(port));
        let steps = vectorised!(self.width, |_simd| {
            [attachment_cost(a, b, c), attachment_cost(b, a, c)]
        });
        f64::from(steps[0] + 1) / f64::from(steps[0] + steps[1] + 2)
    }

    /// The steps that join the subtrees at `[a, b]` to each other, those at `[c, d]` likewise, and
    /// then the two pairs.
    pub fn quartet_steps(&self, tree: &Unrooted, ports: [Port; 4]) -> u32 {
        let [a, b, c, d] = ports.map(|port| self.subtrees.at(tree, port));
        vectorised!(self.width, |_simd| {
            let mut steps = 0;
            for i in 0..a.len() {
                let centre = a[i].merge(&b[i]).disjoint(&c[i].merge(&d[i]));
                for sites in [a[i].disjoint(&b[i]), c[i].disjoint(&d[i]), centre] {
                    for word in sites {
                        steps += word.count_ones();
                    }
                }
            }
            steps
        })
    }

    /// Which variable sites may change along the branch at `port`, one bit each.
    pub fn changes(&mut self, tree: &Unrooted, port: Port) -> Vec<u64> {
        self.focus(tree, Focus::on(port));
        let [a, b] = [port, tree.across(port)].map(|end| self.subtrees.at(tree, end));
        a.iter().zip(b).flat_map(|(a, b)| a.disjoint(b)).collect()
    }

    /// The cost of attaching `subtree` to the branch that would join `ends`, which comes first, and
    /// to each branch within `radius` of it.
    pub fn scan(
        &mut self,
        tree: &Unrooted,
        subtree: Port,
        ends: [Port; 2],
        radius: usize,
    ) -> &[Place] {
        let Self {
            subtrees,
            trail,
            pending,
            places,
            ..
        } = self;
        trail.resize_with(trail.len().max(radius + 1), Vec::new);
        places.clear();
        vectorised!(self.width, |_simd| {
            let subtree = subtrees.at(tree, subtree);
            for [far, near] in [ends, [ends[1], ends[0]]] {
                pending.push((far, near, 0, 0));
                while let Some((port, beside, depth, after)) = pending.pop() {
                    let (earlier, here) = trail.split_at_mut(depth);
                    let (here, beside) = (&mut here[0], subtrees.at(tree, beside));
                    merge_into(earlier.last().map_or(beside, |sets| sets), beside, here);
                    if depth > 0 || places.is_empty() {
                        let steps = attachment_cost(subtree, here, subtrees.at(tree, port));
                        places.push(Place { port, steps, after });
                    }
                    if depth < radius && !tree.is_tip(port) {
                        let [a, b] = tree.behind(port);
                        let this = if depth > 0 { places.len() - 1 } else { 0 };
                        pending.extend([(a, b, depth + 1, this), (b, a, depth + 1, this)]);
                    }
                }
            }
        });
        places
    }
}

/// A starting tree: each taxon, in random order, goes where it adds the fewest steps.
pub fn stepwise_addition(
    alignment: &Alignment,
    width: Width,
    rng: &mut impl Rng,
    run: &Run,
) -> Result<Unrooted> {
    let n_taxa = alignment.n_taxa();
    let mut parsimony = Parsimony::new(alignment, width);
    let mut order: Vec<usize> = (0..n_taxa).collect();
    order.shuffle(rng);
    let tips = &mut parsimony.subtrees.tips;
    *tips = order
        .iter()
        .map(|&t| std::mem::take(&mut tips[t]))
        .collect();

    let mut tree = Unrooted::sapling(n_taxa);
    let mut newest = 0;
    for tip in 2..n_taxa {
        run.check()?;
        let mut places = parsimony
            .scan(&tree, tip, [newest, tree.across(newest)], tip)
            .to_vec();
        places.shuffle(rng);
        let best = places
            .iter()
            .min_by_key(|place| place.steps)
            .map_or(0, |place| place.port);
        tree.grow(tip, best);
        newest = tip;
        parsimony.focus(&tree, Focus::on(tip));
    }

    let mut named = tree.clone();
    let name = |port| order.get(port).copied().unwrap_or(port);
    let mut port = 0;
    for _ in 0..tree.n_ports() {
        let steps: u32 = parsimony
            .changes(&tree, port)
            .iter()
            .map(|w| w.count_ones())
            .sum();
        let length = (f64::from(steps) + 0.5) / alignment.n_sites() as f64;
        named.join((name(port), name(tree.across(port)), length));
        port = tree.onward(port);
    }
    Ok(named)
}
