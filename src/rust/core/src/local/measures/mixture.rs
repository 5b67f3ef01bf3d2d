//! Divides a state or trend module that is the union of two, on overlapping units.
//!
//! On a set of units, a member misses the state with chance q on each; or its labels come in an
//! order whose probability is proportional to q^inversions (Mallows's model). That gives each gene
//! a likelihood ratio against the background. Two sets of units are moved, one unit or cut at a
//! time, to fit a mixture of two such modules to the members.

use std::collections::HashMap;

use crate::local::context::Context;
use crate::local::evidence::{excess, ln_add};
use crate::local::module::shared;
use crate::local::module::Module;
use crate::local::observed::is_most;

const STATE_NOISES: [f64; 6] = [0.001, 0.01, 0.03, 0.06, 0.1, 0.2];
const TREND_NOISES: [f64; 8] = [0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75];
const MOST_MOVES: usize = 24;
/// The most sets of units that one move tries.
const MOST_TRIED: usize = 48;
/// The mixture is fitted to at most this many of the members.
const MOST_GENES: usize = 1000;
/// What the division must gain, in nats: in all, and for each member.
const LEAST_GAIN: f64 = 15.0;
const LEAST_GAIN_PER_GENE: f64 = 0.05;
/// Neither part may be a smaller share of the members.
const LEAST_SHARE: f64 = 0.1;

/// How one gene meets the pattern on a set of units.
struct Match {
    observed: usize,
    /// Misses of the state, or inversions.
    faults: f64,
    /// -log of the chance of just these labels, or of this order, in the background.
    surprise: f64,
}

struct Model<'a> {
    cx: Context<'a>,
    is_state: bool,
    variant: f64,
    /// The chance of the state on each unit, among the other genes.
    chances: Vec<f64>,
    genes: Vec<usize>,
    known: HashMap<Vec<usize>, Vec<Match>>,
}

impl Model<'_> {
    fn matches(&self, genes: &[usize], units: &[usize]) -> Vec<Match> {
        let units = self.cx.layout.downwards(units);
        let surprises: Vec<[f64; 2]> = (units.iter().map(|&unit| self.chances[unit]))
            .map(|chance| [-chance.ln(), -(1.0 - chance).ln()])
            .collect();
        let mut seen = Vec::new();
        let of_gene = |&gene: &usize| {
            let (mut faults, mut surprise) = (0.0, 0.0);
            seen.clear();
            for (&unit, surprises) in units.iter().zip(&surprises) {
                let label = self.cx.table.labels[[unit, gene]];
                if label.is_nan() {
                    continue;
                }
                if self.is_state {
                    faults += f64::from(label != self.variant);
                    surprise += surprises[usize::from(label != self.variant)];
                } else {
                    let halves = |&x: &f64| {
                        2 * u32::from((x - label) * self.variant > 0.0) + u32::from(x == label)
                    };
                    faults += f64::from(seen.iter().map(halves).sum::<u32>()) / 2.0;
                }
                seen.push(label);
            }
            Match {
                observed: seen.len(),
                faults,
                surprise,
            }
        };
        genes.iter().map(of_gene).collect()
    }

    /// Each gene's log likelihood ratio, on `n_units` units.
    fn ratios(&self, matches: &[Match], n_units: usize, q: f64) -> Vec<f64> {
        // By the number of labels: the log probability of no fault, over that of a given order.
        let mut faultless = vec![0.0];
        for k in 1..=n_units {
            let order = || k as f64 * (1.0 - q) / (1.0 - q.powi(k as i32));
            faultless.push(faultless[k - 1] + if self.is_state { 1.0 - q } else { order() }.ln());
        }
        let fault = if self.is_state { q / (1.0 - q) } else { q }.ln();
        (matches.iter())
            .map(|gene| faultless[gene.observed] + fault * gene.faults + gene.surprise)
            .collect()
    }

    fn member_ratios(&mut self, units: &[usize], q: f64) -> Vec<f64> {
        if !self.known.contains_key(units) {
            let matches = self.matches(&self.genes, units);
            self.known.insert(units.to_vec(), matches);
        }
        self.ratios(&self.known[units], units.len(), q)
    }

    /// `units` with one more, or cut at one.
    fn moves(&self, units: &[usize]) -> Vec<Vec<usize>> {
        let layout = self.cx.layout;
        let beside = if self.is_state {
            layout.frontier(units)
        } else {
            layout.path_ends(units)
        };
        let mut changed = [beside, units.to_vec()].concat();
        // A unit that divides the members has the state in some of them and not in others.
        changed.sort_by_cached_key(|&unit| {
            let (inside, observed) = in_state(self.cx, &self.genes, unit, self.variant);
            let beyond_chance = inside - observed * self.chances[unit];
            std::cmp::Reverse(beyond_chance.min(observed - inside) as i64)
        });
        changed.truncate(MOST_TRIED);
        let moved = |unit: usize| {
            let mut moved: Vec<usize> = units.iter().copied().filter(|&u| u != unit).collect();
            if moved.len() == units.len() {
                moved.push(unit);
            } else {
                moved = layout.components(&moved).into_iter().max_by_key(Vec::len)?;
            }
            moved.sort_unstable();
            (moved.len() >= self.cx.settings.min_units.max(2)).then_some(moved)
        };
        changed.into_iter().filter_map(moved).collect()
    }

    /// Climbs from `fit`, moving any of its sets of units, or its noise.
    fn climb(&mut self, mut fit: Fit) -> Fit {
        let noises: &[f64] = if self.is_state {
            &STATE_NOISES
        } else {
            &TREND_NOISES
        };
        for _ in 0..MOST_MOVES {
            let mut tried: Vec<_> = noises.iter().map(|&q| (fit.parts.clone(), q)).collect();
            for (i, part) in fit.parts.iter().enumerate() {
                for moved in self.moves(part) {
                    let mut parts = fit.parts.clone();
                    parts[i] = moved;
                    tried.push((parts, fit.noise));
                }
            }
            let fits = tried.into_iter().map(|(parts, q)| self.fit(parts, q));
            match fits.max_by(|a, b| a.evidence.total_cmp(&b.evidence)) {
                Some(best) if best.evidence > fit.evidence + 1.0 => fit = best,
                _ => break,
            }
        }
        fit
    }

    fn fit(&mut self, parts: Vec<Vec<usize>>, noise: f64) -> Fit {
        let ratios: Vec<Vec<f64>> = (parts.iter())
            .map(|units| self.member_ratios(units, noise))
            .collect();
        let (first, second) = (&ratios[0], &ratios[ratios.len() - 1]);
        let odds: Vec<f64> = std::iter::zip(first, second)
            .map(|(a, b)| (b - a).min(200.0).exp())
            .collect();
        let mut share = 0.5;
        for _ in 0..8 {
            let own = odds
                .iter()
                .map(|odds| share / (share + (1.0 - share) * odds));
            share = (own.sum::<f64>() / odds.len() as f64).clamp(1e-3, 1.0 - 1e-3);
        }
        let priors = [share.ln(), (1.0 - share).ln()];
        Fit {
            evidence: std::iter::zip(first, second)
                .map(|(a, b)| ln_add(a + priors[0], b + priors[1]))
                .sum(),
            parts,
            noise,
            share,
        }
    }

    /// The evidence for one module, which for a state may be weaker on some units than on others.
    fn undivided(&self, one: &Fit, two: &Fit) -> f64 {
        if !self.is_state {
            // One unit more for some members is no different from a noisier unit for all.
            let [a, b] = [&two.parts[0], &two.parts[1]];
            let differ = a.len() + b.len() - 2 * shared(a, b) >= 2;
            return if differ { one.evidence } else { f64::INFINITY };
        }
        let mut units = two.parts.concat();
        units.sort_unstable();
        units.dedup();
        let of_unit = |&unit: &usize| {
            let (inside, observed) = in_state(self.cx, &self.genes, unit, self.variant);
            excess(inside, observed * self.chances[unit], observed)
        };
        units.iter().map(of_unit).sum()
    }
}

/// How many of `genes` are in `state` on `unit`, and how many are observed.
fn in_state(cx: Context, genes: &[usize], unit: usize, state: f64) -> (f64, f64) {
    let labels = || genes.iter().map(|&gene| cx.table.labels[[unit, gene]]);
    (
        labels().filter(|&x| x == state).count() as f64,
        labels().filter(|x| !x.is_nan()).count() as f64,
    )
}

/// One module, or a mixture of two.
struct Fit {
    parts: Vec<Vec<usize>>,
    noise: f64,
    /// Of the members, in the first part.
    share: f64,
    evidence: f64,
}

/// If `module` is the union of two: the one with more units, and the other's genes.
pub fn divide(cx: Context, module: &Module, is_state: bool) -> Option<(Module, Vec<usize>)> {
    let chance = |unit: usize| {
        let row = &cx.table.rows[unit];
        let all = (row.bin_of(module.variant)).map_or(0, |bin| row.bins[bin].count) as f64;
        let (inside, observed) = in_state(cx, &module.genes, unit, module.variant);
        (all - inside + 0.5) / (row.observed as f64 - observed + 1.0)
    };
    let step = module.genes.len().div_ceil(MOST_GENES);
    let mut model = Model {
        cx,
        is_state,
        variant: module.variant,
        chances: (0..cx.layout.n_units()).map(chance).collect(),
        genes: module.genes.iter().copied().step_by(step).collect(),
        known: HashMap::new(),
    };
    let start = model.fit(vec![module.units.clone()], 0.2);
    let one = model.climb(start);
    let noise = if model.is_state { 0.01 } else { one.noise };
    let start = model.fit(vec![one.parts[0].clone(); 2], noise);
    let two = model.climb(start);
    let needed = LEAST_GAIN + LEAST_GAIN_PER_GENE * model.genes.len() as f64;
    let gain = two.evidence - model.undivided(&one, &two);
    if gain < needed || two.share.min(1.0 - two.share) < LEAST_SHARE {
        return None;
    }
    let mut parts = assign(&model, &two, module.genes.len());
    parts.sort_by_key(|part| std::cmp::Reverse(part.units.len()));
    let [part, other] = parts;
    (cx.is_large_enough(&part) && cx.is_large_enough(&other)).then_some((part, other.genes))
}

/// Gives each gene of the table to the likeliest of the two parts and the background.
fn assign(model: &Model, two: &Fit, n_members: usize) -> [Module; 2] {
    let everyone: Vec<usize> = (0..model.cx.table.n_genes()).collect();
    let others = (everyone.len() - n_members + 1) as f64;
    let odds = [(0, two.share), (1, 1.0 - two.share)].map(|(part, share)| {
        let units = &two.parts[part];
        let matches = model.matches(&everyone, units);
        let prior = (share * n_members as f64 / others).ln();
        let odds = |(ratio, gene): (f64, &Match)| match is_most(gene.observed, units.len()) {
            true => ratio + prior,
            false => f64::NEG_INFINITY,
        };
        let ratios = model.ratios(&matches, units.len(), two.noise).into_iter();
        ratios.zip(&matches).map(odds).collect::<Vec<f64>>()
    });
    [0, 1].map(|part| {
        let belongs = |&gene: &usize| odds[part][gene] > odds[1 - part][gene].max(0.0);
        let genes = everyone.iter().copied().filter(belongs).collect();
        Module::new(genes, two.parts[part].clone(), model.variant)
    })
}
